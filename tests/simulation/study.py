"""A seeded study in a faulty world: scripted people, one of whom lies, and a researcher who interferes."""

from contextlib import suppress
from functools import partial

from service.participants import claims, people
from service.studies import memo, questions, retraction, studies
from store.errors import Conflict, Forbidden, NotFound
from store.orphans.packs import SWEEPS
from store.studies.deletions import DELETIONS
from store.studies.records import NewQuestion
from store.studies.tables import ASKS, PARTICIPANTS, QUESTIONS, RETRACTIONS, STUDIES, TURNS
from store.studies.turns import as_turn
from store.withdrawals.records import WITHDRAWALS
from tests.simulation.curator import Curator
from tests.simulation.world import PAST_ANY_LEASE, Faults
from tests.studies.lab import Lab, sum_of, summing
from workers.studies import hooks

PLAIN, LEVELS = "HCH(Human)", "memoizer_ALBA(Human, 1)"
LIAR, LIE = "liar", "reply 99"
HONEST = ("ann", "bob", "cy")
JOBS = (STUDIES, QUESTIONS, ASKS, TURNS, RETRACTIONS, DELETIONS, SWEEPS, WITHDRAWALS)
MAX_FAULTY_STEPS = 250
MAX_CALM_ROUNDS = 30


def parrot(run, transcript, turn):
    """A learner that repeats what people did, so that with the memo off its guesses rest on entries."""
    for entry in memo.taught(run.context, run.study.id):
        if entry.transcript == tuple(transcript):
            return hooks.Guess(entry.action, "parrot", rests_on=(entry.id,))
    return None


class SimulatedStudy:
    """A study with random settings, whose people and researcher act in a simulated world.

    `asked` maps each question to its numbers. `acknowledged` maps a claim to its person and command.
    """

    def __init__(self, world):
        self.world, self.context, rng = world, world.context, world.rng
        self.settings = {
            "agent": rng.choice([PLAIN, PLAIN, PLAIN, "HCH(Memoizer(Human))", LEVELS]),
            "answers_per_turn": rng.choice([1, 1, 1, 2, 3]),
            "memo": world.chance(0.8),
            "routing": rng.choice(["people", "people", "learner"]),
            "assignment": rng.choice(["anyone", "anyone", "same_person"]),
            "turn_cap": rng.choice([4, 1000, 1000, 1000]),
            "lease_seconds": 20,
            "task_per_ask": world.chance(0.2),
            "stop_early": world.chance(0.3),
            "extra_answers_on_tie": rng.choice([0, 0, 1]),
            "repeats": 1 + world.chance(0.1),
        }
        self.lab = Lab(self.context, **self.settings)
        self.lab.run = lambda: None
        self.names = [LIAR] * world.chance(0.7) + list(HONEST)
        self.ids = {name: self.lab.person(name) for name in self.names}
        self.asked, self.sums, self.acknowledged, self.cancelled = {}, {}, {}, set()
        self._unsent, self._requests, self._overfull = {}, {}, []
        self._moves = self._plan()
        self.curator = Curator(self)

    def play(self):
        world, rng = self.world, self.world.rng
        world.faults = Faults(
            drop=rng.choice([0, 0.1]),
            repeat=rng.choice([0, 0.2]),
            overtake=rng.choice([0.05, 0.3]),
            freeze=rng.choice([0, 0.01]),
            kill=rng.choice([0, 0.01, 0.03]),
            linger=rng.choice([0.3, 0.5, 0.8]),
        )
        self._ask()
        for _ in range(MAX_FAULTY_STEPS):
            if not self._faulty_step():
                break
        world.faults = Faults(overtake=0.1)
        self._calm_down()

    def new_questions(self, count):
        rng = self.world.rng
        sums = [rng.choices([1, 2], k=rng.choice([2, 2, 2, 3])) for _ in range(count)]
        self.sums |= {sum_of(*each): each for each in sums}
        return [NewQuestion(sum_of(*each), known=str(sum(each))) for each in sums]

    def overfull(self):
        """Lists the turns that have ever had too many people. Each invalidation may call for one more
        answer."""
        most = self.settings["answers_per_turn"] + self.settings["extra_answers_on_tie"]
        with self.world.unharmed():
            turns = self.lab.find(TURNS)
        self._overfull += [t for t in turns if len(t["answers"] + t["holds"]) > most + len(t["fallen"])]
        return self._overfull

    def _plan(self):
        """Lists what the researcher will do, in order. A move that is killed is made again."""
        pairs = [
            [self._ask],
            [partial(studies.pause, self.context, self.lab.id), self._resume],
            [lambda: self.lab.change(answers_per_turn=1)],
            [lambda: self.lab.change(memo=not self.settings["memo"])],
            [partial(memo.empty, self.context, self.lab.id)],
            [self._cancel_question],
            [self._cancel_half] * (self.settings["agent"] != LEVELS),
            [self._retract_an_entry],
        ]
        moves = [move for pair in self.world.rng.sample(pairs, 2) for move in pair]
        if LIAR in self.names:
            moves.insert(self.world.rng.randint(0, len(moves)), self._retract_the_liar)
        return moves

    def _faulty_step(self):
        world = self.world
        if self._moves and world.chance(0.06):
            self._request("researcher", self._move)
        for who, moves in self.curator.moves.items():
            if moves and world.chance(0.06):
                self._request(who, partial(self.curator.move, who))
        if world.chance(0.03):
            world.thaw()
        if not world.busy() or world.chance(0.1):
            if self.lab.find(TURNS, state="open"):
                name = LIAR if LIAR in self.names and world.chance(0.3) else world.rng.choice(self.names)
                self._request(name, partial(self._take_turn, name))
            elif not world.busy() and world.lingering:
                world.move_on()
            elif not world.busy() and not self._outstanding():
                if who := next((who for who, moves in self.curator.moves.items() if moves), None):
                    self._request(who, partial(self.curator.move, who))
                elif not self._moves:
                    return False
                self._request("researcher", self._move)
            if not world.busy() or world.chance(0.1):
                world.pass_time(world.rng.choice([3, PAST_ANY_LEASE]))
        world.step()
        return True

    def _calm_down(self):
        world = self.world
        while world.frozen or world.lingering:
            world.thaw()
            world.move_on()
        self._drain()
        while self._moves:
            self._move()
        self.curator.finish()
        self.settle()

    def settle(self):
        """Let people and workers go on until nothing is left to do."""
        world = self.world
        for _ in range(MAX_CALM_ROUNDS):
            self._drain()
            worked = True
            while worked:
                worked = [name for name in self.names if self._take_turn(name)]
                self._drain()
            if not self._unblock() and not self._outstanding() and not self.lab.find(TURNS, state="open"):
                return
            world.pass_time(PAST_ANY_LEASE)

    def _drain(self):
        for _ in range(5000):
            if not self.world.busy():
                return
            self.world.step()
        raise AssertionError("The jobs go round for ever.")

    def _outstanding(self):
        return any(self.context.db[each].find_one({"job.due": {"$exists": True}}) for each in JOBS)

    def _unblock(self):
        """Does what the dashboard advises: raises caps, retries failed jobs, and adds people for stranded
        turns."""
        if any(self._lacks_people(as_turn(each)) for each in self.lab.find(TURNS, state="open")):
            self.names.append(name := f"newcomer {len(self.names)}")
            self.ids[name] = self.lab.person(name)
        capped = self.lab.find(QUESTIONS, status="capped")
        for question in capped:
            questions.raise_cap(self.context, question["_id"], 1000)
        failed = [each for jobs in JOBS for each in jobs.failed(self.context.db)]
        for question in self.lab.find(QUESTIONS) if failed else ():
            questions.retry(self.context, question["_id"])
        return capped or [jobs.retry(self.context.db) for jobs in JOBS if failed]

    def _lacks_people(self, turn):
        spent = turn.kept_from() | {each.participant for each in turn.answers}
        spent |= {each["_id"] for each in self.lab.find(PARTICIPANTS, withdrawn={"$exists": True})}
        return (turn.kept_from() or turn.extra or self.curator.leaving) and all(
            self.ids[name] in spent for name in self.names if name != LIAR
        )

    def _request(self, who, function):
        """Starts a request for somebody, unless they already have one in flight."""
        if who not in self._requests or self._requests[who].dead:
            self._requests[who] = self.world.start(who, function)

    def _take_turn(self, name):
        """Claims and answers one turn. An answer that got no response is sent again, as the work page
        does."""
        with suppress(Forbidden), self.curator.allowing_for_deletion():
            if name not in self._unsent and (claim := self.lab.claim(name)):
                self.overfull()
                self._unsent[name] = (claim.id, LIE if name == LIAR else summing(claim.transcript))
                if self.world.chance(self.world.faults.overtake):
                    return True
            if name in self._unsent:
                claim_id, command = self._unsent[name]
                with suppress(Conflict):
                    claims.submit(self.context, self.ids[name], claim_id, command)
                    self.acknowledged[claim_id] = (self.ids[name], command)
                return self._unsent.pop(name)
        return None

    def _move(self):
        if self._moves:
            with self.curator.allowing_for_deletion():
                self._moves[0]()
            del self._moves[0]

    def _ask(self):
        """Adds new questions. This is never killed, since asking again would add different questions."""
        new = self.new_questions(self.world.rng.choice([1, 1, 2]))
        with self.world.unharmed():
            for question_id in questions.add(self.context, self.lab.id, new):
                self.asked[question_id] = self.sums[self.lab.question(question_id).text]

    def _resume(self):
        studies.resume(self.context, self.lab.id)

    def _cancel_question(self):
        with suppress(Conflict):
            questions.cancel(self.context, question_id := next(iter(self.asked)))
            self.cancelled.add(question_id)

    def _cancel_half(self):
        with suppress(Conflict):
            for ask in self.lab.find(ASKS, depth=1, index=1, result={"$exists": False})[:1]:
                questions.cancel_ask(self.context, ask["_id"])

    def _retract_an_entry(self):
        with suppress(NotFound):
            for turn in self.lab.find(TURNS, entry={"$exists": True})[-1:]:
                retraction.retract(self.context, self.lab.id, entry=turn["entry"])

    def _retract_the_liar(self):
        people.block(self.context, self.ids[LIAR])
        retraction.retract(self.context, self.lab.id, participant=self.ids[LIAR])
