"""Load snapshots into real servers, and compare the verdict from there with that from the folder.

    python -m benchmarks.live_parity SNAPSHOT...

Each is investigated three ways: from its folder, live, and from what `rca snapshot` saves.
"""

import argparse
import asyncio
import sys
import tempfile
from pathlib import Path

from rca.catalog import load_catalog
from rca.settings.sources import SourcesSettings
from rca.sources.capture import capture
from rca.sources.files.reading import read_input
from rca.sources.prometheus import metrics
from rca.sources.saving import save_snapshot
from testbed.direct import investigate_async
from testbed.kubernetes import kubernetes
from testbed.live import conclusion, investigate_live, serving
from testbed.opensearch import opensearch_server
from testbed.temporal import DevServer


async def compare(paths, folder):
    same = {"live": 0, "saved": 0}
    with kubernetes(folder / "kubernetes") as cluster, opensearch_server() as opensearch:
        async with DevServer(folder) as temporal:
            for number, path in enumerate(paths):
                (document,) = read_input(path)
                own = folder / str(number)
                with serving(own / "prometheus", document, path, cluster, opensearch) as served:
                    live, _ = await investigate_live(temporal, served.alert, served.sources)
                    parts = capture(served.alert, SourcesSettings(**served.sources), load_catalog())
                save_snapshot(own / "saved", served.alert, parts)
                expected = conclusion(await investigate_async(path))
                found = {"live": live, "saved": await investigate_async(own / "saved")}
                for way, state in found.items():
                    same[way] += conclusion(state) == expected
                    if conclusion(state) != expected:
                        print(f"{path.name}: {expected}, but {way} {conclusion(state)}", flush=True)
    for way, count in same.items():
        print(f"{way}: the same verdict, cause and entity in {count} of {len(paths)}")
    return int(min(same.values()) < len(paths))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="SNAPSHOT")
    parser.add_argument("--reduced", action="store_true", help="never fetch raw samples")
    args = parser.parse_args()
    if args.reduced:
        metrics.MOST_RAW_SAMPLES = 0
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(compare(args.paths, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
