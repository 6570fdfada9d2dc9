"""All the tasks that the imitator was developed on."""

from tests.imitation.chatty_tasks import CHATTY
from tests.imitation.paired_tasks import PAIRED
from tests.imitation.selective_tasks import SELECTIVE
from tests.imitation.varied_tasks import VARIED
from tests.imitation.worded_tasks import TASKS

KNOWN = TASKS | PAIRED | VARIED | CHATTY | SELECTIVE
