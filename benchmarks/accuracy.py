"""Score every labelled data set, with no model, and print one table.

    python -m benchmarks.accuracy [SET...] [--misses]

A SET is one of those in ../shared/data, or a folder with a questions.json.
"""

import argparse
import os
import tempfile
from pathlib import Path

from rca.errors import RcaError
from testbed.datasets import SETS, questions
from testbed.direct import investigate

COLUMNS = ("Set", "Faults right", "Healthy right", "False alarms", "False all-clears", "HIGH wrong")


def answers(asked, args):
    """Each question with its grade, and whether a cause was named at HIGH."""
    for question in asked:
        try:
            state = investigate(question.input())
        except RcaError as error:
            grade, high, said = "no result", False, str(error)
        else:
            grade, said = question.grade(state), f"{state.confidence.level}: {state.rca.root_cause}"
            high = state.rca.verdict == "identified" and state.confidence.level == "HIGH"
            if args.out:
                (args.out / f"{question.id}.json").write_text(state.model_dump_json(indent=1))
        if args.answers or (args.misses and grade != "right"):
            print(f"{question.id} [{grade}] {said}")
            if grade != "right":
                print(f"    truth: {question.truth}")
        yield question, grade, high


def row(name, graded):
    faults = [grade for question, grade, _ in graded if not question.healthy]
    healthy = [grade for question, grade, _ in graded if question.healthy]
    high = [grade for _, grade, is_high in graded if is_high]
    return (
        name,
        f"{faults.count('right')} of {len(faults)}",
        f"{healthy.count('right')} of {len(healthy)}",
        healthy.count("false alarm"),
        faults.count("false all-clear"),
        f"{len(high) - high.count('right')} of {len(high)}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    parser.add_argument("--only", default="", help="questions whose id or truth has this text")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth question")
    parser.add_argument("--misses", action="store_true", help="print each answer that is not right")
    parser.add_argument("--answers", action="store_true", help="print every answer")
    parser.add_argument("--out", type=Path, help="save each state in this folder")
    args = parser.parse_args()
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
    rows = [COLUMNS, ("---",) * len(COLUMNS)]
    with tempfile.TemporaryDirectory() as home:  # so that the user's own runbooks play no part
        os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home)
        for name in args.sets:
            asked = [q for q in questions(name) if args.only in f"{q.id} {q.truth}"]
            rows.append(row(Path(name).name, list(answers(asked[:: args.every], args))))
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    main()
