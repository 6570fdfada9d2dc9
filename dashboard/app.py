"""Builds the Flask app."""

from importlib.metadata import version

from apiflask import APIFlask
from werkzeug.utils import find_modules, import_string

from dashboard import bodies, downloads, errors, layout, openapi, protection
from service.context import Context
from store.migrations import read_stamp


def create_app(context: Context) -> APIFlask:
    app = APIFlask("dashboard", title="Parley", version=version("parley"), docs_path=None, spec_path=None)
    app.extensions["parley"] = context
    app.json = bodies.StrictJSON(app)
    app.request_class = bodies.ExplainingRequest
    app.config.update(MAX_CONTENT_LENGTH=bodies.MAX_BODY_BYTES, MAX_FORM_MEMORY_SIZE=bodies.MAX_BODY_BYTES)
    protection.install(app, context.settings, read_stamp(context.db))
    errors.install(app)
    layout.install(app)
    openapi.install(app)
    app.after_request(downloads.mark_for_spreadsheets)
    for module in find_modules("dashboard.views"):
        app.register_blueprint(import_string(f"{module}:blueprint"))
    return app
