"""Who may use which route. A route that declares no rule is refused to everyone.

A program sends `Authorization: Bearer TOKEN`. A browser keeps its tokens in the session cookie, and they are
checked on every request, so revoking one signs it out. One browser can be signed in as several people, one
for each window: `?as=SUBJECT` chooses among them, and otherwise the latest that fits the route counts.
"""

import hmac
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import current_app, g, request, session
from werkzeug.exceptions import Unauthorized

from dashboard import current
from store import tokens
from store.errors import Forbidden
from store.tokens import Identity, Role

MAX_TOKENS_IN_A_BROWSER = 16
CONFIGURED_ADMIN = Identity(Role.ADMIN, "PARLEY_ADMIN_TOKEN")

View = TypeVar("View", bound=Callable[..., Any])


@dataclass(frozen=True)
class Rule:
    roles: frozenset[Role]  # Empty for a public route.
    scope: str | None = None

    def admits(self, identity: Identity) -> bool:
        if identity.role not in self.roles:
            return False
        in_scope = self.scope is None or identity.scope == (request.view_args or {})[self.scope]
        return in_scope or identity.role is Role.ADMIN


PUBLIC = Rule(frozenset())


def allow(role: Role, *others: Role, scope: str | None = None) -> Callable[[View], View]:
    """Open a route to these roles. `scope` names the URL variable that must be their study or tournament."""

    def declare(view: View) -> View:
        vars(view)["rule"] = Rule(frozenset((role, *others)), scope)
        return view

    return declare


def public(view: View) -> View:
    """Open a route to anyone."""
    vars(view)["rule"] = PUBLIC
    return view


def rule_of(endpoint: str) -> Rule | None:
    if endpoint == "static":
        return PUBLIC
    return getattr(current_app.view_functions[endpoint], "rule", None)


def bearer_token() -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def identify(token: str) -> Identity | None:
    context = current.context()
    configured = context.settings.admin_token
    if configured and hmac.compare_digest(token.encode(errors="replace"), configured.encode()):
        return CONFIGURED_ADMIN
    return tokens.identify(context.db, token)


def sign_in(token: str) -> None:
    """Keep a token in this browser."""
    others = [kept for kept in session.get("tokens", []) if kept != token]
    session["tokens"] = [token, *others][:MAX_TOKENS_IN_A_BROWSER]
    session.permanent = True


def signed_in() -> Iterator[Identity]:
    """Everyone that this request can act as, the latest first."""
    bearer = bearer_token()
    held = session.get("tokens", []) if bearer is None else [bearer]
    return filter(None, map(identify, held))


def authenticate() -> None:
    """Find who is asking. Refusing comes later, so that the rate limit sees refused requests too."""
    rule = rule_of(request.endpoint) if request.endpoint else None
    g.identity, g.known = None, False
    for identity in signed_in() if rule and rule.roles else ():
        g.known = True
        chosen = identity.role is Role.ADMIN or request.args.get("as", identity.subject) == identity.subject
        if rule and rule.admits(identity) and chosen:
            g.identity = identity
            return


def authorise() -> None:
    if request.endpoint is None:
        return  # No such route; Flask says so.
    rule = rule_of(request.endpoint)
    if rule is None:
        raise Forbidden("This route declares no access rule, so nobody may use it.")
    if rule.roles and g.identity is None:
        who = " or ".join(sorted(rule.roles)) + (" of this study or tournament" if rule.scope else "")
        if g.known:
            raise Forbidden(f"Only the {who} may do this. Open the link that you were given to sign in.")
        raise Unauthorized(
            f"This needs a valid {who} token: sign in, or send it as Authorization: Bearer TOKEN."
        )
