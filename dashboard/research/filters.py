"""The filters that the researcher's templates use."""

from flask import Blueprint

from workers.research.wording import clipped, counted, percent


def install(blueprint: Blueprint) -> None:
    for each in (clipped, counted, percent):
        blueprint.add_app_template_filter(each)
