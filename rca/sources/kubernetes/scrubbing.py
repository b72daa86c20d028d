"""Secret values from pod specs and ConfigMaps, which a log line may echo in any form."""

import re
from collections.abc import Callable, Collection
from functools import partial

from rca.secrets import MASK, known_secrets
from rca.state.raw import LogLine, Objects


def scrubber(secrets: Collection[str]) -> Callable[[str], str]:
    longest_first = sorted(secrets, key=len, reverse=True)
    return (
        partial(re.compile("|".join(map(re.escape, longest_first))).sub, MASK) if secrets else str
    )


def scrubbed(lines: list[LogLine], objects: Objects) -> list[LogLine]:
    scrub = scrubber(known_secrets(objects))
    return [line._replace(text=scrub(line.text)) for line in lines]
