"""The state of the cluster, for people and for programs."""

from apiflask import APIBlueprint
from flask import render_template
from flask.typing import ResponseReturnValue

from broker_config.queues import Queue
from dashboard import current
from dashboard.access import allow, public
from store.tokens import Role
from workers import health

blueprint = APIBlueprint("overview", __name__, enable_openapi=False)


@blueprint.get("/healthz")
@public
def healthz() -> ResponseReturnValue:
    problems = health.check(current.context()).problems
    return {"ok": not problems, "problems": problems}, 503 if problems else 200


@blueprint.get("/")
@allow(Role.ADMIN)
def overview() -> str:
    return render_template("overview.html", health=health.check(current.context()), queues=list(Queue))
