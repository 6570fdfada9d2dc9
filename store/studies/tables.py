"""The collections of studies, and the fields of their documents.

Fields in (brackets) may be absent. "Dumped" fields hold JSON that `store.studies.values.load` reads. Fields
that are not listed are the engine's own.
"""

from pymongo import IndexModel

from store.database import Table
from store.jobs import Jobs

STAGED_SECONDS = 30 * 86_400


def _where_present(field: str, *keys: str, unique: bool = False) -> IndexModel:
    return IndexModel(
        list(keys or [field]), unique=unique, partialFilterExpression={field: {"$exists": True}}
    )


STUDIES = Jobs("studies", queue="asks")
"""settings, created, paused, memo (a number that goes up when the memo is emptied), (strikes: a number that
goes up after entries are struck)."""

QUESTIONS = Jobs(
    "questions",
    IndexModel(["study", "created", "number"]),
    IndexModel(["status", "study"]),
    IndexModel(["study", "status", "correct"]),
    IndexModel("created"),
    _where_present("unstarted", "study", "unstarted", "created", "number"),
    queue="asks",
)
"""study, created, number (its row in an import), text, known, context, label, agent, budget, turn_cap, and of
the current revision: revision (from 1), status (running, answered, capped, cancelled, failed), answer,
correct (None with no known answer), reason (why it stopped), turns, finished.

earlier: [{revision, status, answer, correct, turns, finished, retraction}], the revisions before it.
"""

STAGED = Table("staged", IndexModel("batch"), IndexModel("created", expireAfterSeconds=STAGED_SECONDS))
"""Questions of an import that is not yet whole."""

ASKS = Jobs(
    "asks",
    IndexModel(["question", "revision", "depth"]),
    IndexModel(["parent", "fork", "index"]),
    _where_present("turn"),
    _where_present("parked", "question", "parked"),
    _where_present("job.due", "question", "job.queue"),
    queue="asks",
    subject="question",
)
"""A node of a question's tree. The root's id is `asks.root_id(question, revision)`.

study, question, revision, parent (None at the root), fork (the `position` in the parent at which it was
asked), index (among those asked together), depth, created, text, cancellable, turns (its own), (turn: the
turn that it waits for), (reply, finished), (cancelled: True), (failure). It is cancelled if marked so,
else answered if it has a reply, else running. `text` and `reply` are outlines, cut at 2,000 characters; the
whole reply is the first item of (result, dumped).
"""

STEPS = Table(
    "steps",
    IndexModel(["ask", "position"]),
    IndexModel("entries"),
    IndexModel(["question", "revision"]),
)
"""One action in an ask, and who or what gave it.

study, question, revision, ask, position (orders steps and forks within the ask), at, place, kind (the
form's), observation, action, source (person, memo, learner, agent), authors (participants, for person and
memo), entries (the memo entry that it is, or those that a learner's guess rests on), by (the model's version,
or the kind of agent), explanation, (repeated: True if copied from an earlier revision).
"""

TURNS = Jobs(
    "turns",
    IndexModel(["study", "opened"], partialFilterExpression={"open": True}),
    IndexModel(["study", "takers", "opened"], partialFilterExpression={"open": True}),
    IndexModel(["keepers", "opened"], partialFilterExpression={"open": True}),
    _where_present("holds.participant", unique=True),
    _where_present("holds.until"),
    _where_present("answers.participant"),
    _where_present("entry"),
    _where_present("settled", "study", "settled"),
    _where_present("basis.ask"),
    _where_present("fallen.entry"),
    _where_present("fallen.retraction"),
    queue="humans",
    subject="question",
)
"""A transcript that needs an action. Once it is settled, it is a memo entry.

study, memo (the study's `memo` number, or None if no other ask may use it), place, kind, opening and screen
(the first and last observations, cut at 2,000 characters), transcript and form (dumped), question, ask and
agent (whom it was opened for), open, (opened), holds: [{claim, participant, until}], answers: [{claim,
participant, action}], (gold: the accepted commands, on one person's copy of a gold turn).

While it is settled: entry (the id that steps and retractions name), action, authors, settled, uses (how
often it saved a turn), (basis: {ask, start, end}, the positions that it rests on if an agent gave it).
fallen: [{entry, action, authors, retraction}], what it was settled as before retractions.

So a study's memo is {study, memo: the study's number, settled: {$exists: true}}.
"""

CLAIMS = Table(
    "claims",
    IndexModel(["participant", "started"]),
    IndexModel(["study", "started"]),
    IndexModel("agent"),
    IndexModel("turn"),
    _where_present("flag", "study", "flag"),
)
"""One person's time on one turn.

study, participant, turn, question (None for gold), agent, gold, started, seconds, outcome (held, answered,
late, expired, skipped, flagged, withdrawn), draft, mistakes, (ended), (action), (flag: unanswerable or
abusive), (note), (correct, for gold), (agreed, once a turn with several answers is settled), (retraction).
"""

PARTICIPANTS = Table("participants", IndexModel(["study", "present_until"]))
"""study, name, joined, blocked, present_until. The id is random, and so serves as a pseudonym."""

GOLD = Table("gold", IndexModel("study"))
"""study, transcript, accepted."""

RETRACTIONS = Jobs("retractions", IndexModel(["study", "created"]), queue="asks", subject="study")
"""study, created, entry or participant (the other is None), (finished)."""

TALLIES = Table("tallies", IndexModel(["study", "minute"], unique=True))
"""study, minute, and how many steps each source gave in it: (person), (memo), (learner), (agent)."""

VALUES = Table("values")
"""Agents, messages and transcripts by digest: json."""
