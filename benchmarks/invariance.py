"""Check that verdicts follow from mechanism, and that a cluster reads as healthy before its fault.

python -m benchmarks.invariance FOLDER --labels FILE
"""

import argparse
import json
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path

from benchmarks.score import cases_in
from testbed.direct import investigate
from testbed.disguise import cut_off, disguise

MARGIN = 20  # seconds before a slowdown first shows, since its metrics are averages


def outcome(state, rename=str):
    best = state.hypotheses[0] if state.rca.verdict == "identified" else None
    return state.rca.verdict, best and (best.cause, rename(best.entity.name))


def before_fault(state, label):
    """A moment before the fault: by its label, or else before a slowdown first showed."""
    if "fault_start" in label:
        return datetime.fromisoformat(label["fault_start"]).timestamp()
    began = [item.timestamp for item in state.metrics if item.signal.endswith("latency_origin")]
    return min(began).timestamp() - MARGIN if began else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path, required=True)
    parser.add_argument("--only", default="", help="only fault types that contain this text")
    args = parser.parse_args()
    labels = json.loads(args.labels.read_text(encoding="utf-8"))
    labels = {id_: label for id_, label in labels.items() if args.only in label["cause"]}
    tried, passed = Counter(), Counter()

    def check(name, id_, got, wanted):
        tried[name] += 1
        passed[name] += got == wanted
        if got != wanted:
            print(f"{id_}, {name}: {got}, not {wanted}")

    for id_, folder in cases_in(args.folder, labels).items():
        state = investigate(folder)
        with tempfile.TemporaryDirectory() as scratch:
            disguised, early = Path(scratch, "disguised"), Path(scratch, "early")
            rename = disguise(folder, disguised)
            check("same in disguise", id_, outcome(investigate(disguised)), outcome(state, rename))
            if moment := before_fault(state, labels[id_]):
                cut_off(folder, early, moment)
                verdict = investigate(early).rca.verdict
                check("healthy before the fault", id_, verdict, "no_fault_found")
    for name, count in tried.items():
        print(f"{name}: {passed[name]} of {count}")


if __name__ == "__main__":
    main()
