"""What a view works with: the cluster's context, and who is asking."""

from flask import current_app, g

from service.context import Context
from store.tokens import Identity


def context() -> Context:
    found: Context = current_app.extensions["parley"]
    return found


def identity() -> Identity:
    """Only for routes whose rule names a role."""
    found: Identity = g.identity
    return found
