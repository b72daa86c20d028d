"""The `rca` command. It also runs as `python starter.py`."""

import sys
from typing import Any

from rca import cli


def workers(*args: Any, **kwargs: Any) -> Any:
    from worker import make_worker  # here, so that a command with no worker starts quickly

    return make_worker(*args, **kwargs)


def main() -> None:
    sys.exit(cli.main(workers))


if __name__ == "__main__":
    main()
