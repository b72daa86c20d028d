"""What removing secrets costs, and what it changes, on the logs and objects of snapshots.

python -m benchmarks.redaction [SET]
"""

import argparse
import copy
import time

from rca.secrets import redact, redact_object
from rca.sources.files.reading import open_source
from rca.state.raw import Scope
from testbed.datasets import questions


def seconds(work, items):
    start = time.process_time()
    return [work(item) for item in items], time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="cluster-lab-dev")
    lines, objects = [], []
    for question in {q.path: q for q in questions(parser.parse_args().set)}.values():
        document, path = question.input()
        raw = open_source(path, document).collect(Scope(incident=document.incident))
        lines += (line.text for line in raw.logs)
        objects += (i for kind in raw.objects.values() for items in kind.values() for i in items)
    clean, spent = seconds(redact, lines)
    changed = sum(before != after for before, after in zip(lines, clean, strict=True))
    print(f"{len(lines):,} lines: {spent / len(lines) * 1e6:.0f} µs each, {changed:,} changed")
    ratio = seconds(redact_object, objects)[1] / seconds(copy.deepcopy, objects)[1]
    print(f"{len(objects):,} objects: {ratio:.1f} times the cost of copying them")


if __name__ == "__main__":
    main()
