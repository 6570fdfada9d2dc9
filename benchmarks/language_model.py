"""How a real language model does in a person's seat, on a cluster, with nobody to fall back on."""

from collections import Counter

import click

from benchmarks.harness import Report, fresh_cluster
from hch.tasks import TASKS, instance
from service.learners import reports
from store.studies.tables import STEPS, TURNS
from tests.studies.lab import Lab
from tests.support.waiting import wait_for

TURN_CAP = 12
PLAIN = {
    "What is the capital of France?": "Paris",
    "What is 2 plus 3?": "5",
    "What colour is snow?": "white",
    "What is the capital of (Japan)?": "Tokyo",
    "Repeat the word (apple).": "apple",
}


def outcome(lab: Lab, question_id: str) -> str | None:
    question = lab.question(question_id)
    if question.status == "answered":
        return "right" if question.correct else "wrong"
    if question.status != "running":
        return question.status
    return "passed to a person" if lab.find(TURNS, question=question_id, state="open") else None


@click.command()
@click.argument("url")
@click.argument("model")
@click.option("--quick", is_flag=True, help="Only the plain questions.")
def main(url: str, model: str, quick: bool) -> None:
    """URL is the base of an OpenAI-compatible API, and MODEL a name that it knows."""
    posed = [] if quick else [instance(task, 4) for task in TASKS]
    sets = {"plain questions": PLAIN, "tasks at size 4": {each.question: each.answer for each in posed}}
    learner = {
        "kind": "language-model",
        "llm_url": url,
        "llm_model": model,
        "llm_timeout": 300,
        "audit_rate": 0,
    }
    with fresh_cluster() as cluster, Report(model) as report:
        for name, questions in sets.items():
            lab, outcomes = Lab(cluster.context, learner=learner, turn_cap=TURN_CAP), Counter[str]()
            for text, known in questions.items():
                asked = lab.ask(text, known=known)
                outcomes[wait_for(lambda lab=lab, asked=asked: outcome(lab, asked), 1800)] += 1
            meter = reports.report(cluster.context, lab.id).meter
            report.add(name, ", ".join(f"{count} {what}" for what, count in outcomes.items()))
            valid = len(lab.find(STEPS, source="learner"))
            report.add("  calls", f"{meter['calls']}, {meter['faults']} failed; {valid} valid actions")


if __name__ == "__main__":
    main()
