"""What `investigate` and `demo` share: check the flags, start the server, and run the inputs."""

import argparse
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from rca.catalog.locale import language_code
from rca.errors import InputError
from rca.runs import embedded
from rca.runs.workers import Input
from rca.settings import Settings
from rca.settings.load import given_flags

# These reach a worker elsewhere, or matter only here. It reads all other settings for itself.
_TRAVELLING = ("temporal.", "timezone", "llm.model", "language", "llm.mask_names")


async def run_all(
    inputs: Sequence[Input], args: argparse.Namespace, settings: Settings, **options: Any
) -> int:
    """The exit status: that of the worst outcome. `options` are those of `options_from`."""
    _check_flags(args, settings)
    with nullcontext() if settings.temporal.address else embedded.running(settings) as server:
        # Temporal's SDK takes about as long to import as the server does to start.
        from rca.cli.session import run_on
        from rca.runs.request import options_from

        return await run_on(server, inputs, options_from(settings, **options), args, settings)


def _check_flags(args: argparse.Namespace, settings: Settings) -> None:
    if not settings.temporal.address:
        settings.llm.require_url()
    flags = given_flags(vars(args))
    if "language" in flags and not (language_code(settings.language) or settings.llm.model):
        raise InputError(f"--language {settings.language} needs --model: the rules write en and ko")
    ignored = [name for name in flags if not name.startswith(_TRAVELLING)]
    if ignored and settings.temporal.address:
        raise InputError(
            f"the workers on {settings.temporal.address} use their own {ignored[0]}; set it there"
        )
