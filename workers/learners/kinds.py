"""The learners that a study's turns can be routed to."""

from importlib.metadata import entry_points

from hch.imitation.learning import Learner, Model
from hch.imitation.model import RuleModel
from store.learners.settings import ENTRY_POINTS, IMITATOR


class Chosen(Learner):
    """The imitator, or the model that an installed package offers under this name."""

    def new_model(self) -> Model:
        if self.name == IMITATOR:
            return RuleModel()
        for entry_point in entry_points(group=ENTRY_POINTS, name=self.name):
            model: Model = entry_point.load()()
            return model
        raise LookupError(f"The learner {self.name} is not installed on this worker's machine.")
