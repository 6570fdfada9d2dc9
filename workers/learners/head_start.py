"""Starts imported questions in bulk when their first turn is a language model's.

Such a question would take a task just to reach its first call. Here its root ask is stored with no job,
and already waits for that call. The ask first runs when the reply is there, and starts as any ask does.

The study's job does this, and marks the questions as begun last. So if it dies, its next run does the rest.
"""

from functools import lru_cache

from hch.agent import Agent
from hch.effects import Call, CountTurn
from hch.expressions import parts_of
from hch.leaves import Generate, LanguageModel
from hch.recursion import HCH
from service.context import Context
from store.database import Document
from store.jobs import Lease
from store.learners import exchanges
from store.studies import asks, questions, values
from store.studies.asks import StoredAsk
from store.studies.questions import Progress
from store.studies.records import Study
from store.studies.run_context import RunContext
from store.writes import read
from workers.learners import language_model
from workers.studies.questions import first_root
from workers.studies.run import Run, Slice

AT_ONCE = 64


def start(context: Context, lease: Lease, study: Study) -> bool:
    """Start those of a study's next questions that begin with a call. True if all of a full batch did."""
    db = context.db
    if not any(_is_all_model(each.agent) for each in study.settings.by_condition.values()):
        return False
    roots, calls = [], []
    for question in questions.unstarted(db, study.id, AT_ONCE):
        if _is_all_model(question["agent"]) and (root := first_root(db, question)):
            progress = read(Progress, question)
            work = Slice(context, lease, RunContext(root, progress, study.under(progress.condition)))
            if call := _first_call(work, read(StoredAsk, root)):
                roots.append(root)
                calls.append(call)
    if roots:
        asks.add(db, roots)
        exchanges.wait_for_each(db, calls)
        questions.mark_started(db, roots)
    return len(roots) >= AT_ONCE


@lru_cache(maxsize=256)
def _is_all_model(expression: str) -> bool:
    return {type(each) for each in parts_of(expression, Agent)} <= {LanguageModel, HCH}


def _first_call(work: Slice, root: StoredAsk) -> Document | None:
    """Give the exchange that a root ask will need first, if it needs nothing else before that."""
    run = Run(work, root, call := Call(*values.load(work.context.db, str(root.call))))
    effects = call.agent.step(call.observation, call.turn)
    effect = next((each for each in effects if not isinstance(each, CountTurn)), None)
    if not isinstance(effect, Generate):
        return None
    order = language_model.order_for(run, effect.transcript, effect.turn, effect.options.name)
    return order.exchange(run.db, language_model.payer(run))
