"""The labelled data sets in `../shared/data`: how to ask each question, and how to grade it."""

import json
import runpy
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from rca.runs.workers import Input
from rca.sources.files.question import target_of
from rca.sources.files.reading import parse_documents, read_input
from rca.state import State
from testbed.scoring import is_right

SHARED = Path(__file__).parents[2] / "shared"
WITH_QUESTIONS = ("cluster-lab-dev", "trials", "public-reports", "real-captures", "nezha-dev")
WITH_LABELS = ("cloud-opsbench-dev", "minio-lab-dev")
SETS = (*WITH_QUESTIONS, *WITH_LABELS)


@dataclass(frozen=True)
class Question:
    id: str
    path: Path
    asked: dict  # perhaps an `incident`, an `about` or an `at`, to put in place of the input's own
    healthy: bool
    truth: str
    grade: Callable[[State], str]  # "right", or the way in which the answer is not

    def input(self):
        if "incident" in self.asked:
            (document,) = parse_documents(json.dumps(self.asked["incident"]).encode(), self.id)
        else:
            (document,) = read_input(self.path)
        if "about" in self.asked:
            document.target = target_of(self.asked["about"])
        if "at" in self.asked:
            document.incident.timestamp = datetime.fromisoformat(self.asked["at"])
        return Input(document, self.path)


def questions(name):
    """Those of a shared set, or of any folder with a `questions.json`."""
    if name in WITH_LABELS:
        labels = json.loads((SHARED / "data" / f"{name}.labels.json").read_bytes())
        folder = unpacked(name) / "dev"
        return [_labelled(id_, folder / id_, label) for id_, label in sorted(labels.items())]
    folder = unpacked(name) / name if name in WITH_QUESTIONS else Path(name)
    listed = json.loads((folder / "questions.json").read_bytes())
    return [_asked(id_, folder, asked) for id_, asked in sorted(listed.items())]


def unpacked(name):
    archive = SHARED / "data" / f"{name}.tar.xz"
    folder = user_cache_path("rca-agent-tests", ensure_exists=True) / (
        f"{name}-{archive.stat().st_size}"
    )
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tarfile.open(archive) as tar:
                tar.extractall(f"{folder}.partial", filter="data")
            Path(f"{folder}.partial").rename(folder)
    return folder


def _asked(id_, folder, asked):
    truth = asked["truth"]
    cause = truth.get("cause") or truth["state"]
    healthy = truth["state"] == "healthy"
    return Question(id_, folder / asked["input"], asked, healthy, cause, partial(_by_rule, truth))


def _labelled(id_, path, label):
    cause = f"{label['cause']} {label.get('entity') or ''}"
    return Question(id_, path, {}, label["cause"] == "healthy", cause, partial(_by_label, label))


@cache
def _rule():
    return runpy.run_path(str(SHARED / "tools" / "score.py"))["grade"]


def _by_rule(truth, state):
    return _rule()(state.model_dump(mode="json", include={"rca", "hypotheses"}), truth)


def _by_label(label, state):
    if is_right(state, label):
        return "right"
    if state.rca.verdict == "inconclusive":
        return "unsure"
    if state.rca.verdict == "no_fault_found":
        return "false all-clear"
    return "false alarm" if label["cause"] == "healthy" else "wrong"
