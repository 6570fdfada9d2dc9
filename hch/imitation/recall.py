"""What to do on a transcript that has been taught already, perhaps more than once and not always alike."""

from collections.abc import Hashable, Mapping, Sequence

from hch.imitation.audits import PROVED
from hch.imitation.learning import Guess
from hch.imitation.reader import Reader

MAX_HEARD = 5
MAX_CHARACTERS = 2000


def recall(actions: Mapping[str, str], inferred: Guess | None, reader: Reader) -> Guess:
    """`actions` are by lesson, the oldest first. It is sure if the last two agree, or one leads by two.

    Where a sure rule agrees, the rule's words are used, and what the rule has proved counts too.
    """
    heard = list(actions.values())[-MAX_HEARD:]
    gists = [_gist(each, reader) for each in heard]
    settled = len(set(gists[-2:])) == 1
    usual = gists[-1] if settled else max(reversed(gists), key=gists.count)
    agreeing = [action for action, gist in zip(heard, gists, strict=True) if gist == usual]
    against = len(heard) - len(agreeing)
    sure, proved = settled or len(agreeing) >= against + 2, max(0, len(actions) - 1 - 2 * against)
    action = max(reversed(agreeing), key=agreeing.count)
    if (
        sure
        and inferred
        and _gist(inferred.action, reader) == usual
        and _echoes(inferred.action, agreeing, reader)
    ):
        lessons = tuple(dict.fromkeys([*actions, *inferred.lessons]))
        return Guess(
            inferred.action, 1.0, inferred.explanation, lessons, {PROVED: inferred.details[PROVED] + 1}
        )
    why = "An example had this very transcript, and this action."
    return Guess(action, 1.0 if sure else 0.5, why, tuple(actions), {PROVED: proved})


def _echoes(action: str, heard: Sequence[str], reader: Reader) -> bool:
    """A reply that has no values, and is no yes or no, is all in its words."""
    line = reader.lines(action)[0]
    if line.values or line.says_yes_or_no or not line.answers:
        return True
    return any(reader.lines(each)[0].keys == line.keys for each in heard)


def _gist(action: str, reader: Reader) -> Hashable:
    """What two actions cannot differ in and mean the same."""
    if len(action) > MAX_CHARACTERS:
        return action
    return tuple(
        (line.verb, line.answers and line.denies, *sorted(each.text for each in line.values))
        for line in reader.lines(action)
    )
