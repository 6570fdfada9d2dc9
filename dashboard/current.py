"""What a view works with: the cluster's context, and who is asking."""

from flask import current_app, g

from store.tokens import Identity
from workers.context import Context


def context() -> Context:
    found: Context = current_app.extensions["parley"]
    return found


def identity() -> Identity:
    """Only for routes whose rule names a role."""
    found: Identity = g.identity
    return found
