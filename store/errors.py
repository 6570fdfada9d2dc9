"""Errors meant for a user. Each message names the cause and, where there is one, the remedy."""


class ParleyError(Exception):
    """Shown as it is: on stderr by a command, and with `status` over HTTP."""

    status = 400


class Refused(ParleyError):
    """The input is wrong, or past a limit."""


class Forbidden(ParleyError):
    """Whoever asks may not do this."""

    status = 403


class NotFound(ParleyError):
    status = 404


class Conflict(ParleyError):
    """The input is fine, but does not fit the state that things are in."""

    status = 409


class Unavailable(ParleyError):
    """A server that Parley needs is away. The same request may work later."""

    status = 503
