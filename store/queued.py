"""Every kind of job, by name."""

from store.learners.tables import METERS, MODELS, SUGGESTIONS
from store.studies.tables import ASKS, QUESTIONS, RETRACTIONS, STUDIES, TURNS
from store.tournaments.packs import PACKS
from store.tournaments.tournaments import TOURNAMENTS
from store.tournaments.trials import TRIALS

KINDS = {
    each.name: each
    for each in (
        MODELS,
        METERS,
        SUGGESTIONS,
        STUDIES,
        QUESTIONS,
        ASKS,
        TURNS,
        RETRACTIONS,
        TOURNAMENTS,
        PACKS,
        TRIALS,
    )
}
