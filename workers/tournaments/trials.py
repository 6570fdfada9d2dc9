"""Plays a practice or a replay in the sandbox, with a trace."""

from scheme.tournament.rules import Rules
from store.database import Database
from store.jobs import Lease
from store.tournaments import rosters, trials
from store.tournaments.trials import Trial
from workers.sandbox import shared_sandbox
from workers.tournaments.leases import kept_alive


def play(db: Database, lease: Lease) -> None:
    trial = Trial.from_document(lease.document)
    rules, matches = Rules(trial.fuel, trial.seed), []
    with kept_alive(lease):
        for name, source in trial.opponents:
            texts = [trial.text, *(rosters.sources(db, [source]) if source else [trial.text])]
            matches.append(
                shared_sandbox().trace(texts, [trial.name, name], rules, trial.repetition, trial.first)
            )
    trials.record_matches(lease, matches)
