"""A storm against `rca serve`, with Temporal, the server and the workers as real processes.

    python -m benchmarks.webhook [--outage]

Five incidents' alerts are sent one to a request, then all again. Requests leave on a fixed
schedule and are timed from it, so a slow reply cannot hide the wait of those behind it.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from testbed.alerts import storm, webhook
from testbed.command import ROOT
from testbed.servers import free_port, running
from testbed.serving import Api, inbox, until
from testbed.temporal import DevServer

SETTINGS = """
data_dir = "{name}"
temporal.address = "{temporal}"
sources.kubernetes.enabled = false
knowledge.embedding.model = "none"
server = {{ port = {port}, token = "benchmark", slack_url = "{slack}" }}
"""
HEAD = (
    b"POST /alerts HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer benchmark\r\n"
    b"Content-Type: application/json\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
)


async def post(port: int, alert: dict) -> int:
    """On a bare socket: an HTTP library would use as much of the machine as the server does."""
    body = json.dumps(webhook(alert)).encode()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        writer.write(HEAD % len(body) + body)
        return int((await reader.read()).split()[1])


async def send_all(port: int, alerts: list[dict], rate: float) -> tuple[list[float], Counter]:
    """Each alert's wait for its first answer. After a 503 it is sent again."""
    statuses: Counter[int] = Counter()

    async def send(alert: dict, due: float) -> float:
        waited = None
        while True:
            status = await post(port, alert)
            statuses[status] += 1
            waited = waited or time.perf_counter() - due
            if status != 503:
                return waited
            await asyncio.sleep(2)

    began, sending = time.perf_counter(), []
    for n, alert in enumerate(alerts):
        due = began + n / rate
        await asyncio.sleep(due - time.perf_counter())
        sending.append(asyncio.create_task(send(alert, due)))
    return await asyncio.gather(*sending), statuses


def cpu_seconds() -> Counter:
    """By command. On few cores this says more than latency does when other programs run."""
    used: Counter[str] = Counter()
    for child in psutil.Process().children():
        program, _, command, *_ = child.cmdline()
        name = "Temporal" if program.endswith("temporal") else command
        used[name] += sum(child.cpu_times()[:2])
    return used


async def outage(temporal: DevServer, after: float) -> None:
    await asyncio.sleep(after)
    temporal.kill()
    await asyncio.sleep(5)
    await temporal.start()


async def measure(args: argparse.Namespace, folder: Path) -> bool:
    alerts, port = storm(args.alerts), free_port()
    async with DevServer(folder) as temporal, Api(f"http://127.0.0.1:{port}", "benchmark") as api:
        with ExitStack() as stack:
            slack = stack.enter_context(inbox())
            for n, command in enumerate(["serve", *["worker"] * args.workers]):
                config, log = folder / f"{n}.toml", folder / f"{n}.log"
                place = {"temporal": temporal.address, "port": port, "slack": slack.url}
                config.write_text(SETTINGS.format(name=n, **place))
                line = [sys.executable, ROOT / "starter.py", command, "--config", config]
                stack.enter_context(
                    running(line, log, lambda log=log: "serving" in log.read_text())
                )
            await until(api.is_up)

            middle = len(alerts) / args.rate / 2
            stopping = asyncio.create_task(outage(temporal, middle)) if args.outage else None
            for kind in ("new", "repeated"):
                before = cpu_seconds()
                waits, statuses = await send_all(port, alerts, args.rate)
                cuts = statistics.quantiles([wait * 1000 for wait in waits], n=100)
                print(
                    f"{kind:>8} alerts: median {cuts[49]:.1f} ms, 99th percentile "
                    f"{cuts[98]:.1f} ms, worst {max(waits) * 1000:.0f} ms; {dict(statuses)}"
                )
                used = (cpu_seconds() - before).items()
                print(" " * 17 + "CPU: " + ", ".join(f"{name} {s:.1f} s" for name, s in used))
            if stopping:
                await stopping
            found = [await api.ended(entry["id"]) for entry in await api.read()]
            await until(lambda: len(slack.received) >= len(found))
            await asyncio.sleep(2)  # for any message too many

    done = sum(each["status"] == "done" for each in found)
    held = {alert["fingerprint"] for each in found for alert in each["alerts"]}
    evidence = sum(e["count"] for each in found if each["state"] for e in each["state"]["events"])
    lost = sum(alert["fingerprint"] not in held for alert in alerts)
    print(
        f"{len(found)} investigations, {done} done; {len(slack.received)} messages; "
        f"{evidence} of {len(alerts)} alerts in the evidence, {lost} lost"
    )
    return (len(found), done, len(slack.received), lost) == (5, 5, 5, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--alerts", type=int, default=1000)
    parser.add_argument("--rate", type=float, default=50, help="requests a second")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--outage", action="store_true", help="kill Temporal for 5 s, mid-storm")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not asyncio.run(measure(parser.parse_args(), Path(folder))))


if __name__ == "__main__":
    main()
