"""Rewrite a snapshot so that nothing but its mechanism is left, or cut it off at a moment."""

import json
import random
import re
from datetime import UTC, datetime, timedelta

from rca.catalog import load_catalog

SHIFT = timedelta(days=403, hours=5, minutes=17)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_NANOSECONDS = re.compile(r'(?<=UnixNano":")\d+')
_MICROSECOND = timedelta(microseconds=1)
_NAMED = ("nodes", "namespaces", "deployments", "statefulsets", "daemonsets", "services")
_FIXED = re.compile(r"kube.*|default")  # Kubernetes' own names are part of how it works


def disguise(folder, into, seed=0):
    """Replace every name, shift every time, blank the alert and shuffle each list.

    Returns the function that renames text, for the label.
    """
    rng = random.Random(seed)
    names = {name: _word(rng) for name in sorted(_names(folder))}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "$^"
    api_group = r"/v\d|\.k8s\.io"  # a namespace may be called `batch` or `storage`
    pattern = re.compile(rf"(?<![A-Za-z0-9])({longest_first})(?![A-Za-z0-9]|{api_group})")

    def rename(text):
        return pattern.sub(lambda found: names[found[1]], text)

    def change(path, text):
        text = _TIME.sub(_shifted, rename(text))
        if path.suffix == ".jsonl":
            return _NANOSECONDS.sub(lambda at: str(int(at[0]) + SHIFT // _MICROSECOND * 1000), text)
        if path.suffix != ".json":
            return text
        data = json.loads(text)
        if path.name == "incident.json":
            data["incident"] |= {"alert_name": "", "scenario": "", "source": ""}
            rng.shuffle(data.get("environment", {}).get("service_dependencies", []))
        elif path.name == "metrics.json":
            rng.shuffle(data["data"]["result"])
            for series in data["data"]["result"]:
                series["values"] = [[t + SHIFT.total_seconds(), v] for t, v in series["values"]]
        else:
            rng.shuffle(data.get("items") or [])
        return json.dumps(data)

    _copy(folder, into, change, rename)
    return rename


def cut_off(folder, into, moment):
    """Keep only what had happened by `moment`, in Unix seconds, and move the incident there."""
    stamp = datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%S")

    def change(path, text):
        if path.suffix != ".json":
            lines = text.splitlines(keepends=True)
            return "".join(line for line in lines if not _TIME.match(line) or line < stamp)
        data = json.loads(text)
        if path.name == "incident.json":
            data["incident"]["timestamp"] = f"{stamp}Z"
            data["events"] = [e for e in data.get("events", []) if e["timestamp"] < stamp]
        elif path.name == "metrics.json":
            for series in data["data"]["result"]:
                series["values"] = [sample for sample in series["values"] if sample[0] <= moment]
        elif path.name == "events.json":
            data["items"] = [e for e in data["items"] if (e.get("lastTimestamp") or "") < stamp]
        return json.dumps(data)

    _copy(folder, into, change, str)


def _copy(folder, into, change, rename):
    for path in folder.rglob("*.*"):
        if path.is_file():
            copy = into / rename(str(path.relative_to(folder)))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(change(path, path.read_text("utf-8", "replace")), "utf-8")


def _names(folder):
    names = set()
    for path in folder.rglob("*.json"):
        if path.stem in _NAMED:
            names |= {item["metadata"]["name"] for item in json.loads(path.read_bytes())["items"]}
        elif path.name == "metrics.json":
            result = json.loads(path.read_bytes())["data"]["result"]
            names |= {one["metric"]["node"] for one in result if "node" in one["metric"]}
    # A program's name is also in its image, its metrics and its errors, which a user cannot rename.
    programs = "|".join(program.names for program in load_catalog().programs.values())
    return {name for name in names if not _FIXED.fullmatch(name) and not re.search(programs, name)}


def _word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))


def _shifted(found):
    moment = datetime.fromisoformat(found[0])
    return found[0] if moment.year < 2000 else (moment + SHIFT).isoformat()
