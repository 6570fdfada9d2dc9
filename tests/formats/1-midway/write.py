"""Writes the sample beside it. It runs only in a checkout of d5247ed: `python write.py FOLDER`.

Each study is left in mid-work by that release's own engine, and the messages still on their way are kept.
"""

import json
import os
import sys
import tempfile
from contextlib import closing, nullcontext, suppress
from pathlib import Path

from broker_config.settings import Settings
from parley.cluster import opened
from store import backups
from store.studies.records import NewQuestion
from tests.formats.sample import script
from tests.studies.lab import Lab, sum_of, summing
from tests.support import ledger
from tests.support.post import deliver
from workers.studies import claims, questions, retraction, running, studies


class Killed(BaseException):
    pass


def misreading_3(transcript):
    return "reply 30" if transcript[-1] == "3" else summing(transcript)


def submit_only(lab, name="ann", policy=summing):
    claim = lab.claim(name)
    claims.submit(lab.context, lab.person(name), claim.id, policy(claim.transcript))


def held(lab):
    asked = lab.ask(sum_of(1, 2, 3, 4))
    lab.work(summing, "ann", "bob", "cy", most=7)
    claim = lab.claim("di")
    claims.renew(lab.context, lab.person("di"), claim.id, "half typed")
    return {"answers": {asked: "10"}, "held": [lab.person("di"), claim.id]}


def merged(lab):
    new = [NewQuestion(sum_of(number)) for number in range(40)]
    asked = questions.add(lab.context, lab.id, new)
    lab.run()
    submit_only(lab)
    deliver(lab.context, most=1)
    return {"answers": {each: str(number) for number, each in enumerate(asked)}}


def unsettled(lab):
    asked = lab.ask(sum_of(1, 2))
    submit_only(lab)
    return {"answers": {asked: "3"}}


def unpublished(turns):
    def leave(lab):
        def die(*_):
            raise Killed

        asked = lab.ask(sum_of(1, 2))
        lab.work(summing, most=turns)
        submit_only(lab)
        publish, running._publish = running._publish, die
        with suppress(Killed):
            lab.run()
        running._publish = publish
        return {"answers": {asked: "3"}}

    return leave


def retracting(jobs):
    def leave(lab):
        asked = lab.ask(sum_of(1, 2, 3))
        lab.work(misreading_3)
        retraction.retract(lab.context, lab.id, entry=lab.entry("reply 30"))
        deliver(lab.context, most=jobs)
        return {"answers": {asked: "6"}}

    return leave


def composition(lab):
    asked = lab.ask("count 2")
    lab.work(script, "ann", "bob", "cy", most=7)
    return {"answers": {asked: "done"}, "counts": True}


def capped(lab):
    asked = lab.ask(sum_of(1, 2, 3))
    lab.work(summing)
    return {"answers": {asked: "6"}, "capped": asked}


def paused(lab):
    asked = lab.ask(sum_of(1, 2))
    claim = lab.claim()
    studies.pause(lab.context, lab.id)
    lab.submit("ann", claim, summing(claim.transcript))
    return {"answers": {asked: "3"}, "paused": True}


STUDIES = {
    "held claims": (held, {"answers_per_turn": 3}),
    "merged turn": (merged, {}),
    "answer not yet settled": (unsettled, {"memo": False}),
    "outbox with a turn": (unpublished(0), {}),
    "outbox with children": (unpublished(1), {}),
    "outbox with an entry": (unpublished(1), {"agent": "HCH(Memoizer(Human))"}),
    "retraction asked for": (retracting(0), {}),
    "retraction half done": (retracting(1), {}),
    "retraction revising": (retracting(4), {"agent": "memoizer_ALBA(Human, 1)"}),
    "composition": (composition, {"agent": "amplify(Ensemble(3))"}),
    "capped": (capped, {"turn_cap": 4}),
    "paused": (paused, {}),
}

if __name__ == "__main__":
    folder, facts, messages = Path(sys.argv[1]), {}, []
    with tempfile.TemporaryDirectory() as data:
        os.environ["PARLEY_DATA"] = data
        with opened(Settings()) as cluster, closing(ledger.open_context(cluster.context.settings)) as context:
            for name, (leave, settings) in STUDIES.items():
                lab = Lab(context, **settings)
                facts[name] = {"study": lab.id, **leave(lab)}
                messages += context.bus.waiting
                context.bus.waiting.clear()
            backups.write(context.db, folder / "backup.zip", nullcontext())
    (folder / "facts.json").write_text(json.dumps({"studies": facts, "messages": messages}) + "\n")
