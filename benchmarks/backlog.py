"""Many incidents posted at once to `rca serve` on its embedded server, against a lone one.

    python -m benchmarks.backlog [--incidents 150] [--source CHECKOUT]

The last tenth are critical. A result counts when the generic webhook has it. `--source` runs the
server from another checkout, to compare two versions.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from testbed.command import ROOT, Command
from testbed.servers import free_port
from testbed.serving import Api, inbox, until


def incident(name: str, severity: str = "warning") -> dict:
    return {"incident": {"id": name, "scenario": "slow_drive", "severity": severity}}


async def arrivals(api: Api, hook, incidents: list[dict]) -> dict[str, float]:
    """For each incident, the seconds from the request to its result."""
    hook.received.clear()
    began, seen = time.perf_counter(), {}
    posting = asyncio.create_task(api.post("/incidents", json=incidents))
    while len(seen) < len(incidents):
        if posting.done():
            posting.result().raise_for_status()
        for body in hook.bodies("/")[len(seen) :]:
            seen[body["id"]] = time.perf_counter() - began
        await asyncio.sleep(0.01)
    return seen


def cpu_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


async def measure(args: argparse.Namespace, home: Path) -> None:
    port, count = free_port(), args.incidents
    severities = ["critical" if n >= count * 0.9 else "warning" for n in range(count)]
    with inbox() as hook:
        variables = {
            "RCA_SERVER__WEBHOOK_URL": hook.url,
            "RCA_SOURCES__KUBERNETES__ENABLED": "false",
            "RCA_KNOWLEDGE__EMBEDDING__MODEL": "none",
        }
        with Command(home, **variables) as rca:
            server = rca.start("serve", "--port", port, script=args.source / "starter.py")
            logs = asyncio.create_task(asyncio.to_thread(server.stderr.read))  # or the pipe fills
            async with Api(f"http://127.0.0.1:{port}") as api:
                await until(api.is_up)
                alone = [await arrivals(api, hook, [incident(f"lone-{n}")]) for n in range(6)]
                lone = statistics.median(max(each.values()) for each in alone[1:])
                before, storm = cpu_seconds(), {"environment": {"cluster": "storm"}}
                many = [incident(f"{s}-{n}", s) | storm for n, s in enumerate(severities)]
                times = await arrivals(api, hook, many)
                used = cpu_seconds() - before
            server.terminate()
            await logs
    first, *_, last = ordered = sorted(times.values())
    critical = max(seconds for name, seconds in times.items() if name.startswith("critical"))
    print(f"alone: {lone:.2f} s; CPU for {count}: {used:.0f} s")
    marks = {"first": first, "every critical": critical, "half": ordered[count // 2], "last": last}
    for name, seconds in marks.items():
        print(f"{name:>15}: {seconds:6.1f} s, {seconds / lone:5.1f} times a lone run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--incidents", type=int, default=150)
    parser.add_argument("--source", type=Path, default=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
