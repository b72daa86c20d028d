"""Programs from conda-forge, installed into the user's cache on first use."""

import asyncio
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from rca.errors import RcaError


def install(*specs: str, cache_dir: Path | None = None) -> Path:
    """The prefix that holds these packages, such as `temporalio-cli>=1.7`, and what they need."""
    cache = cache_dir or user_cache_path("rca-agent")
    prefix = cache / "programs" / re.sub(r"[^\w.-]+", "_", "_".join(specs))
    complete = prefix / ".complete"
    if complete.exists():
        return prefix

    from filelock import FileLock

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if not complete.exists():
            if prefix.exists():  # left by an install that was killed
                shutil.rmtree(prefix)
            # In a thread, because the caller's may already be running an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _install(specs, prefix, cache / "conda")).result()
            complete.touch()
    return prefix


async def _install(specs: tuple[str, ...], prefix: Path, cache: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())
        raise RcaError(f"cannot install {', '.join(specs)} from conda-forge: {cause}") from error
