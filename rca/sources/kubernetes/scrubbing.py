"""Secret values from pod specs, which a log line may echo in a form that no pattern knows."""

import re
from collections.abc import Callable, Collection
from functools import partial

from rca.secrets import MASK, known_secrets
from rca.state.raw import LogLine, Object


def scrubber(secrets: Collection[str]) -> Callable[[str], str]:
    longest_first = sorted(secrets, key=len, reverse=True)
    return (
        partial(re.compile("|".join(map(re.escape, longest_first))).sub, MASK) if secrets else str
    )


def scrubbed(lines: list[LogLine], pods: dict[str, list[Object]]) -> list[LogLine]:
    scrub = scrubber(known_secrets({"pods": pods}))
    return [line._replace(text=scrub(line.text)) for line in lines]
