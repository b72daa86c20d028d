"""Load snapshots into real servers, and compare the answer from there with that from the folder.

    python -m benchmarks.live_parity cluster-lab-dev
    python -m benchmarks.live_parity SNAPSHOT...

Each question is put three ways: to its folder, live, and to what `rca snapshot` saves.
"""

import argparse
import asyncio
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from rca.catalog import load_catalog
from rca.runs.workers import Input
from rca.settings.sources import SourcesSettings
from rca.sources.capture import capture
from rca.sources.files.normalize import normalize
from rca.sources.files.reading import read_input
from rca.sources.prometheus import metrics
from rca.sources.saving import save_snapshot
from testbed.datasets import SETS, questions
from testbed.direct import investigate_async
from testbed.kubernetes import kubernetes
from testbed.live import conclusion, investigate_live, serving
from testbed.opensearch import opensearch_server
from testbed.temporal import DevServer


def documents_by_snapshot(names, only):
    found = defaultdict(dict)
    for name in names:
        if name not in SETS:
            (found[Path(name)][Path(name).name],) = read_input(Path(name))
            continue
        for question in questions(name):
            if not only or any(text in f"{question.id} {question.path.name}" for text in only):
                found[question.path][question.id] = question.input().document
    return found


async def three_ways(temporal, path, document, sources, folder):
    alert = document.model_copy(deep=True)
    alert.incident, alert.environment, alert.target = normalize(
        alert.incident, alert.environment, alert.target
    )
    live, _ = await investigate_live(temporal, alert, sources)
    save_snapshot(folder, alert, capture(alert, SourcesSettings(**sources), load_catalog()))
    return {
        "folder": await investigate_async(Input(document, path)),
        "live": live,
        "saved": await investigate_async(folder),
    }


async def compare(snapshots, folder):
    same = {"live": 0, "saved": 0}
    with kubernetes(folder / "kubernetes") as cluster, opensearch_server() as opensearch:
        async with DevServer(folder) as temporal:
            for number, (path, documents) in enumerate(snapshots.items()):
                own, first = folder / str(number), next(iter(documents.values()))
                with serving(own / "prometheus", first, path, cluster, opensearch) as served:
                    for id_, document in documents.items():
                        states = await three_ways(
                            temporal, path, document, served.sources, own / id_
                        )
                        for way, state in states.items():
                            (own / f"{id_}.{way}.json").write_text(state.model_dump_json())
                        expected = conclusion(states["folder"])
                        for way in same:
                            same[way] += (found := conclusion(states[way])) == expected
                            if found != expected:
                                print(f"{id_}: {expected}, but {way} {found}", flush=True)
    asked = sum(map(len, snapshots.values()))
    for way, count in same.items():
        print(f"{way}: the same verdict, confidence, cause and entity in {count} of {asked}")
    return int(min(same.values()) < asked)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="SET_OR_SNAPSHOT")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="in a question's id or folder")
    parser.add_argument("--reduced", action="store_true", help="never fetch raw samples")
    parser.add_argument("--out", type=Path, help="keep the states and snapshots in this new folder")
    args = parser.parse_args()
    if args.reduced:
        metrics.MOST_RAW_SAMPLES = 0
    with tempfile.TemporaryDirectory() as folder:
        snapshots = documents_by_snapshot(args.names, args.only)
        return asyncio.run(compare(snapshots, args.out or Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
