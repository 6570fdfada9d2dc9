"""The filters that the researcher's templates use."""

from flask import Blueprint

from service.research.wording import clipped, counted, gist, percent


def install(blueprint: Blueprint) -> None:
    for each in (clipped, counted, gist, percent):
        blueprint.add_app_template_filter(each)
