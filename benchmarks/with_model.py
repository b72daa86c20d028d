"""Score labelled sets with a model and without, and count what the model costs.

    python -m benchmarks.with_model SET... --model NAME [--model-url URL]

A SET is as for benchmarks.accuracy, or a folder of incident files beside FOLDER.labels.json. With
no URL, NAME is a SmolLM2 repository, and llama.cpp serves it.
"""

import argparse
import asyncio
import json
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.metered import Run, forward_to, metered, print_cost
from rca.llm.faults import InvalidReply
from rca.llm.hypotheses import Proposals
from rca.llm.replies import parse_reply
from rca.programs import install
from rca.state import Entity, Hypothesis
from testbed.chat import SILENCE
from testbed.datasets import Question, questions
from testbed.direct import investigate
from testbed.llama import llama_server, model_file
from testbed.scoring import is_right

COLUMNS = (
    *("Set", "Faults right, rules alone", "With the model", "Stated by it, and the verdict"),
    *("Spoiled", "Healthy given a cause"),
)
_STARTING = threading.Lock()  # reading many inputs at once only makes each of them slow


class Result(NamedTuple):
    question: Question
    alone: str  # the grade without the model
    grade: str
    stated: bool  # the model's first choice was the true cause, whatever the checks made of it
    run: Run


def questions_of(name):
    labels = Path(f"{name}.labels.json")
    if not labels.exists():
        return questions(name)

    def grade(label, state):
        return "right" if is_right(state, label) else "wrong"

    return [
        Question(id_, Path(name, label["file"]), {}, False, label["cause"], partial(grade, label))
        for id_, label in json.loads(labels.read_bytes()).items()
    ]


def first_choices(run):
    for call in (call for call in run.calls if call.topic == "hypotheses"):
        try:
            yield from parse_reply(call.said, Proposals).hypotheses[:1]
        except InvalidReply:
            continue


def as_verdict(state, proposal):
    entity = Entity(kind="", name=proposal.entity.rpartition("/")[2])
    best = Hypothesis(description=proposal.description, layer=proposal.layer, entity=entity)
    rca = state.rca.model_copy(update={"verdict": "identified", "root_cause": best.description})
    return state.model_copy(update={"rca": rca, "hypotheses": [best]})


def ask(question, url, args):
    def answer(asked):
        return SILENCE[asked.topic] if asked.topic in args.skip else forward_to(url)(asked)

    with _STARTING:
        alone = question.grade(investigate(question.input()))
    run = asyncio.run(metered(question.input(), answer, args.model, args.context))
    state, grade = run.state, question.grade(run.state)
    stated = any(question.grade(as_verdict(state, p)) == "right" for p in first_choices(run))
    if args.out:
        (args.out / f"{question.id}.json").write_text(state.model_dump_json(indent=1))
    if grade != "right":
        print(f"{question.id} [{grade}; alone {alone}] {state.rca.root_cause}")
        print(f"    truth: {question.truth}")
        for proposal in first_choices(run):
            print(f"    model: {proposal.entity}: {proposal.description}", flush=True)
    return Result(question, alone, grade, stated, run)


def row(name, results):
    faults = [result for result in results if not result.question.healthy]
    healthy = [result.grade for result in results if result.question.healthy]
    stated = [result.grade for result in faults if result.stated]
    return (
        name,
        f"{sum(result.alone == 'right' for result in faults)} of {len(faults)}",
        f"{sum(result.grade == 'right' for result in faults)} of {len(faults)}",
        f"{stated.count('right')} of {len(stated)}",
        sum(result.alone == "right" != result.grade for result in results),
        f"{healthy.count('false alarm')} of {len(healthy)}",
    )


def score(url, args):
    sets = [
        [q for q in questions_of(name) if args.only in q.id][:: args.every] for name in args.sets
    ]
    with ThreadPoolExecutor(args.at_once) as pool:
        pending = [pool.map(partial(ask, url=url, args=args), asked) for asked in sets]
        results = list(map(list, pending))
    rows = [row(Path(name).name, its) for name, its in zip(args.sets, results, strict=True)]
    everything = [result for its in results for result in its]
    for cells in (COLUMNS, ("---",) * len(COLUMNS), *rows, row("All", everything)):
        print("| " + " | ".join(map(str, cells)) + " |")
    runs = [result.run for result in everything if result.run.calls]
    more = [run for run in runs if any(not lookup.brief for lookup in run.state.llm.lookups)]
    print_cost("called the model", runs)
    print_cost("had the model ask for more", more)


@contextmanager
def served(repository, folder):
    with llama_server(install("llama.cpp"), model_file(repository), folder / "llama.log") as url:
        yield url


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("sets", nargs="+", metavar="SET")
    add("--model", required=True)
    add("--model-url")
    add("--context", type=int, default=8192, help="tokens that the model's context holds")
    add("--at-once", type=int, default=1, metavar="N", help="questions open at the same time")
    add("--only", default="", help="questions whose id has this text")
    add("--every", type=int, default=1, metavar="N", help="take every Nth question")
    add("--skip", nargs="*", default=[], choices=SILENCE, help="count these calls, but send none")
    add("--out", type=Path, help="save each state in this folder")
    args = parser.parse_args()
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:  # so that the user's own runbooks play no part
        server = nullcontext(args.model_url) if args.model_url else served(args.model, Path(home))
        with server as url:
            os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home)
            score(url, args)


if __name__ == "__main__":
    main()
