"""What can go wrong in a conversation."""


class Mistake(ValueError):
    """Text that cannot stand as a message or an action. It says where and why."""


class TooManyMistakes(RuntimeError):
    """A script or a learner kept making mistakes on one turn, and no person is there to take over."""


class TurnCapReached(RuntimeError):
    """A question has used all the turns that it was allowed."""
