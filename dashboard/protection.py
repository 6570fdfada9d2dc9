"""What every request passes through, in order: identity, rate limit, access rule, CSRF check."""

from datetime import timedelta

from flask import Flask, Response, g, request
from flask_limiter import Limiter
from flask_talisman import Talisman
from flask_wtf import CSRFProtect
from werkzeug.middleware.proxy_fix import ProxyFix

from broker_config.settings import Settings
from dashboard import access
from store.migrations import Stamp
from store.tokens import SIGNED_IN_DAYS, Role

IDENTITY_RATE = "12000/minute"
STRANGER_RATE = "6000/minute"  # For each address, which a whole class or office may share.

_POLICY = {
    "default-src": "'self'",
    "img-src": "'self' data:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
    "form-action": "'self'",
}


def _rate_key() -> str:
    return (
        f"{g.identity.role}:{g.identity.subject}" if g.get("identity") else f"address:{request.remote_addr}"
    )


def _is_admin() -> bool:
    return bool(g.get("identity")) and g.identity.role is Role.ADMIN


# A route adds a tighter limit of its own with `@limiter.limit("30/minute")`.
limiter = Limiter(
    _rate_key,
    application_limits=[lambda: IDENTITY_RATE if g.get("identity") else STRANGER_RATE],
    application_limits_exempt_when=_is_admin,
    in_memory_fallback_enabled=True,
    swallow_errors=True,
    headers_enabled=False,
)
_csrf = CSRFProtect()


def install(app: Flask, settings: Settings, stamp: Stamp) -> None:
    secure = settings.public_url.startswith("https://")
    app.secret_key = stamp.cookie_key
    app.config.update(
        SESSION_COOKIE_NAME=f"parley-{stamp.name}",  # Cookies ignore ports, and clusters may share a host.
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=SIGNED_IN_DAYS),
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,
        RATELIMIT_STORAGE_URI=settings.broker_url,
        RATELIMIT_STORAGE_OPTIONS={"socket_timeout": 1, "socket_connect_timeout": 1},
    )
    if settings.behind_proxy == "1":
        app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1)  # type: ignore[method-assign]
    Talisman(
        app,
        force_https=False,
        session_cookie_secure=secure,
        content_security_policy=_POLICY,
        referrer_policy="same-origin",
        strict_transport_security_include_subdomains=False,
    )
    app.config["SESSION_COOKIE_SECURE"] = secure
    _csrf.init_app(app)
    app.before_request(access.authenticate)
    limiter.init_app(app)
    app.before_request(access.authorise)
    app.before_request(_check_csrf)
    app.url_defaults(access.keep_entrant)
    app.after_request(_keep_out_of_caches)


def _check_csrf() -> None:
    """Another site cannot send a bearer token, and a public API route does not act on the cookie."""
    cookieless = access.bearer_token() is not None or (
        g.identity is None and request.path.startswith("/api/")
    )
    if request.endpoint and not cookieless:
        _csrf.protect()


def _keep_out_of_caches(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "no-store")
    return response
