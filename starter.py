"""The `rca` command. It also runs as `python starter.py`."""

import gc
import sys
from typing import TYPE_CHECKING

from rca import cli

if TYPE_CHECKING:
    from rca.runs.workers import Workers
    from rca.settings import Settings


def make_workers(settings: "Settings") -> "Workers":
    import worker  # here, so that a command with no worker starts quickly

    return worker.Workers(settings)


def main() -> None:
    status = cli.main(make_workers)
    gc.freeze()  # else, at exit, Python searches all that was imported for garbage
    sys.exit(status)


if __name__ == "__main__":
    main()
