"""A live investigation of a large site, against the bare queries that it makes.

    python -m benchmarks.live_scale

The bare queries are each distinct request of the run, sent again with its reply left unparsed:
the three sources at once, four requests at a time to each, none waiting for another's answer.
"""

import argparse
import asyncio
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from unittest.mock import patch

from urllib3 import HTTPConnectionPool, PoolManager

from benchmarks import large_site as site
from rca.sources.attempt import PARALLEL_REQUESTS
from rca.state import Incident, Target
from rca.state.document import Document
from testbed.kubernetes import kubernetes
from testbed.live import conclusion, fluent_bit, index_documents, investigate_live
from testbed.opensearch import opensearch_server
from testbed.prometheus import prometheus
from testbed.servers import HTTP
from testbed.temporal import DevServer


@contextmanager
def large_site(folder):
    """Yield a file that names the servers and the time of the incident."""
    now = time.time()
    with (
        kubernetes(folder / "kubernetes") as cluster,
        opensearch_server("-Xms1g -Xmx1g") as logs,
        prometheus(folder / "prometheus", series=site.series(now)) as metrics,
        cluster.holding(site.objects(now)),
    ):
        # The bare queries repeat the run's, and must not be answered from a cache.
        uncached = {"requests.cache.enable": False, "queries.cache.enabled": False}
        HTTP.put(f"{logs}/logs", json={"settings": {"index": uncached}}).raise_for_status()
        index_documents(logs, "logs", map(fluent_bit, site.lines(now)))
        sources = {
            "kubernetes": {"kubeconfig": str(cluster.reader())},
            "prometheus": {"url": metrics},
            "opensearch": {"url": logs},
        }
        described = {"now": now, "sources": sources, "ca_file": str(cluster.ca_file)}
        (folder / "site.json").write_text(json.dumps(described))
        yield folder / "site.json"


@contextmanager
def recorded():
    """The distinct requests made in the block, by server."""
    found, send = defaultdict(dict), HTTPConnectionPool.urlopen

    def spy(pool, method, url, body=None, headers=None, **options):
        address = f"{pool.scheme}://{pool.host}:{pool.port}{url}"
        reply = send(pool, method, url, body, headers, **options)
        found[pool.port][method, url, body] = (method, address, body, headers, reply.status)
        return reply

    with patch.object(HTTPConnectionPool, "urlopen", spy):
        yield found


def replay(requests, ca_file):
    client = PoolManager(maxsize=PARALLEL_REQUESTS, ca_certs=ca_file)

    def send(method, url, body, headers, status):
        assert client.urlopen(method, url, body=body, headers=headers).status == status, url

    began = time.perf_counter()
    with ExitStack() as stack:
        pools = {
            port: stack.enter_context(ThreadPoolExecutor(PARALLEL_REQUESTS)) for port in requests
        }
        sent = [pools[port].submit(send, *r) for port in requests for r in requests[port].values()]
    for future in sent:
        future.result()
    return time.perf_counter() - began


async def measure(described, runs):
    moment = datetime.fromtimestamp(described["now"], UTC)
    alert = Document(
        incident=Incident(id="large", timestamp=moment, alert_name="S3ServiceDegraded"),
        target=Target(namespace=site.NAMESPACE, service="minio"),
    )
    whole, bare = [], []
    with tempfile.TemporaryDirectory() as folder:
        async with DevServer(Path(folder)) as temporal:
            for _ in range(runs + 1):  # the first warms the servers and the imports
                with recorded() as requests:
                    state, handle = await investigate_live(temporal, alert, described["sources"])
                whole.append(
                    (state.workflow.completed_at - state.workflow.started_at).total_seconds()
                )
                bare.append(await asyncio.to_thread(replay, requests, described["ca_file"]))
            history = await handle.fetch_history()
    found = any(site.RARE in item.raw for item in state.logs)
    whole, bare = median(whole[1:]), median(bare[1:])
    print(f"conclusion      {', '.join(conclusion(state))}")
    print(f"the rare line   {'found' if found else 'MISSED'}")
    print(f"gaps            {[gap.detail for gap in state.coverage.gaps] or 'none'}")
    print(f"read            {state.coverage.read}")
    print(f"investigation   {whole:.2f} s (median of {runs})")
    print(f"bare queries    {bare:.2f} s ({sum(map(len, requests.values()))} requests)")
    print(f"ratio           {whole / bare:.2f}")
    print(f"peak memory     {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    print(f"largest payload {max(event.ByteSize() for event in history.events) / 1024:.0f} KB")
    return int(not found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--site", type=Path, help="measure the running site that this file names")
    args = parser.parse_args()
    if args.site:
        return asyncio.run(measure(json.loads(args.site.read_text()), args.runs))
    print("Loading the servers, which takes a few minutes", flush=True)
    with tempfile.TemporaryDirectory() as folder, large_site(Path(folder)) as described:
        # In a process of its own, so that making the data does not count as its memory.
        own = ["-m", "benchmarks.live_scale", f"--site={described}", f"--runs={args.runs}"]
        return subprocess.run([sys.executable, *own]).returncode


if __name__ == "__main__":
    sys.exit(main())
