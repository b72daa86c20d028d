"""The `rca` command. It also runs as `python starter.py`."""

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
    sys.exit(cli.main(make_workers))


if __name__ == "__main__":
    main()
