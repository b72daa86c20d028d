"""Score a folder of cases against their labels, by fault type.

python -m benchmarks.score FOLDER --labels FILE
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from rca.state import State
from testbed.direct import investigate
from testbed.scoring import fault_type, is_right


def through_command(cases):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "starter", "investigate", *map(str, cases), "--out", out]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        for path in sorted(Path(out).glob("*/state.json")):
            yield State.model_validate_json(path.read_bytes())


def cases_in(folder, labels):
    """The path of each labelled case that the folder holds, by incident id."""
    paths = {id_: folder / label.get("file", id_) for id_, label in labels.items()}
    return {id_: path for id_, path in paths.items() if path.exists()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path, required=True)
    parser.add_argument("--direct", action="store_true", help="run the nodes without Temporal")
    parser.add_argument("--only", default="", help="only fault types that contain this text")
    parser.add_argument("--misses", action="store_true", help="describe each wrong result")
    args = parser.parse_args()

    labels = json.loads(args.labels.read_text(encoding="utf-8"))
    labels = {id_: label for id_, label in labels.items() if args.only in fault_type(label)}
    cases = cases_in(args.folder, labels)
    states = map(investigate, cases.values()) if args.direct else through_command(cases.values())
    total = Counter(fault_type(labels[id_]) for id_ in cases)
    right, high, high_right, several = Counter(), Counter(), Counter(), Counter()
    for state in states:
        label = labels[state.incident.id]
        kind, correct = fault_type(label), is_right(state, label)
        right[kind] += correct
        high[kind] += state.confidence.level == "HIGH"
        high_right[kind] += correct and state.confidence.level == "HIGH"
        several[kind] += len(state.rca.hypothesis_ids) > 1
        if args.misses and not correct:
            print(f"{state.incident.id} is {kind} {label['entity']}")
            print(f"    {state.confidence.level}: {state.rca.root_cause}")

    columns = (total, right, high, high_right, several)
    print(f"{'fault type':40} cases right  HIGH right at HIGH  several causes")
    rows = {kind: [column[kind] for column in columns] for kind in sorted(total)}
    for kind, row in (rows | {"all": [column.total() for column in columns]}).items():
        print("{:40} {:5} {:5} {:5} {:13} {:15}".format(kind, *row))


if __name__ == "__main__":
    main()
