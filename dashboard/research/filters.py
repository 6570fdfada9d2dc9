"""The filters that the researcher's templates use."""

from flask import Blueprint
from markupsafe import Markup, escape

from hch.grading.claims import key_of
from hch.grading.plain import plain
from hch.messages import unescape
from service.research.wording import clipped, counted, gist, megabytes, percent
from service.studies.openings import has_escapes


def screen(text: str, escaped: bool = True) -> str:
    """Without its escapes. Its pointers are marked, so that none is taken for the text `#1`."""
    return Markup(unescape(text, _marked, escape)) if escaped else text


def _marked(pointer: str) -> str:
    return f"<code>{pointer}</code>" if pointer.startswith("#") else pointer


def result(known: str) -> str:
    """What a worked solution comes to. Any other key stays as it is."""
    whole = plain(known)
    return known if (key := key_of(whole)) == whole else key


def install(blueprint: Blueprint) -> None:
    for each in (clipped, counted, gist, megabytes, percent, screen, unescape, has_escapes, result):
        blueprint.add_app_template_filter(each)
