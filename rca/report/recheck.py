"""A recheck as lines of text, for the terminal and for a channel."""

from collections.abc import Callable, Iterator

from rca.report.text import one_line
from rca.state.recheck import Recheck

HEADLINES = {
    "recovered": "Recovered",
    "still_failing": "Still failing",
    "unknown": "Recovery could not be confirmed",
}
_OUTCOMES = {
    "gone": "Gone",
    "better": "Better",
    "same": "The same",
    "worse": "Worse",
    "new": "New",
    "unknown": "Not measured",
}


def lines(result: Recheck, say: Callable[..., str]) -> Iterator[str]:
    for check in result.symptoms:
        line = f"{say(_OUTCOMES[check.outcome])}: {one_line(say(check.description))}"
        if check.outcome != "new":
            line += f" ({say('before: {0}; now: {1}', say(check.before), say(check.after))})"
        yield line
    if result.detail:
        yield one_line(say(result.detail))
