"""Score a set of slowdowns and failing requests again, with its telemetry altered.

    python -m benchmarks.telemetry [SET] [--as FORM...] [--every N] [--misses]

The forms show what the answers depend on: traces, the case style of metric names, their units,
and the number of samples.
"""

import argparse
import dataclasses
import json
import os
import shutil
import tempfile
from pathlib import Path

from rca.detect.naming import Names
from rca.detect.traces import Traces
from rca.kube.graph import Graph
from rca.sources.files.otlp import read_spans
from testbed.datasets import questions
from testbed.direct import investigate

COLUMNS = ("Form", "Culprit first", "Named as the cause", "Another named", "Healthy: cause named")
COLUMNS += ("Healthy: no fault", "HIGH wrong")
SCALED = {"_seconds": ("_milliseconds", 1000), "_percent": ("_ratio", 0.01), "_m": ("_cores", 1e-3)}


def edited(path, edit):
    data = json.loads(path.read_bytes())
    edit(data)
    path.unlink()  # it is a link to the data set's own file
    path.write_text(json.dumps(data))


def each_series(folder, edit):
    edited(folder / "metrics.json", lambda reply: [edit(one) for one in reply["data"]["result"]])


def no_traces(folder):
    shutil.rmtree(folder / "traces", ignore_errors=True)


def camel_case(folder):
    def rename(series):
        series["metric"]["__name__"] = series["metric"]["__name__"].title().replace("_", "")

    each_series(folder, rename)


def other_units(folder):
    def scale(series):
        name = series["metric"]["__name__"]
        for unit, (other, factor) in SCALED.items():
            if name.endswith(unit):
                series["metric"]["__name__"] = name.removesuffix(unit) + other
                series["values"] = [[t, str(float(v) * factor)] for t, v in series["values"]]

    each_series(folder, scale)


def five_samples(folder):
    """Metrics alone, five minutes apart: two samples from before the last four, then three."""
    graph = Graph()
    for path in folder.glob("traces/*"):
        with path.open("rb") as content:
            Traces(read_spans(content, path.name, "")[0], Names(graph))
    calls = [[graph.entities[key].name for key in (e.source, e.target)] for e in graph.edges]
    for part in filter(Path.is_dir, folder.iterdir()):
        shutil.rmtree(part)

    def state_calls(document):
        document["environment"] = {"service_dependencies": [{"from": a, "to": b} for a, b in calls]}
        document["incident"]["timestamp"] = "2030-01-01T00:00:00Z"

    def thin(series):
        kept = series["values"][:-4][-2:] + series["values"][-3:]
        series["values"] = [[1893456000 - 300 * (4 - i), v] for i, (_, v) in enumerate(kept)]

    edited(folder / "incident.json", state_calls)
    each_series(folder, thin)


FORMS = {
    "recorded": lambda folder: None,
    "no-traces": no_traces,
    "camel-case": camel_case,
    "other-units": other_units,
    "five-samples": five_samples,
}


def answer(question, form):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, question.id)
        shutil.copytree(question.path, folder, copy_function=_linked)
        FORMS[form](folder)
        return investigate(dataclasses.replace(question, path=folder).input())


def _linked(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def row(form, asked, misses):
    faults, healthy, first, high = [], [], 0, []
    for question in asked:
        state = answer(question, form)
        grade = question.grade(state)
        (healthy if question.healthy else faults).append(grade)
        if not question.healthy and state.rca.verdict == "inconclusive":
            as_named = state.model_copy(deep=True)
            as_named.rca.verdict = "identified"
            first += question.grade(as_named) == "right"
        if state.rca.verdict == "identified" and state.confidence.level == "HIGH":
            high.append(grade)
        if misses and grade != "right":
            print(f"{question.id} ({question.truth}) [{grade}] {state.rca.root_cause}")
    return (
        form,
        f"{first + faults.count('right')} of {len(faults)}",
        faults.count("right"),
        faults.count("wrong"),
        f"{healthy.count('false alarm')} of {len(healthy)}",
        healthy.count("right"),
        f"{len(high) - high.count('right')} of {len(high)}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", nargs="?", default="nezha-dev")
    parser.add_argument("--as", dest="forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth question")
    parser.add_argument("--misses", action="store_true", help="print each answer that is not right")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:  # so that the user's own runbooks play no part
        os.environ.update(XDG_DATA_HOME=home, XDG_CONFIG_HOME=home)
        asked = questions(args.set)[:: args.every]
        rows = [row(form, asked, args.misses) for form in args.forms]
    for cells in (COLUMNS, ("---",) * len(COLUMNS), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    main()
