"""`rca changes` in a terminal: one line for each change, so that `grep` works on it."""

from collections.abc import Callable, Iterator
from datetime import tzinfo
from itertools import groupby

from rca.detect.changes.listing import ChangeList
from rca.report.text import one_line, printable


def lines(
    listed: ChangeList, zone: tzinfo | None, say: Callable[..., str], *, undo: bool
) -> Iterator[str]:
    start, end = (time.astimezone(zone) for time in (listed.window.start, listed.window.end))
    span = f"{start:%F %T}", f"{end:%F %T %Z}"
    yield say("Changes from {0} to {1}" if listed.changes else "No change from {0} to {1}", *span)
    clock = "%T" if start.date() == end.date() else "%F %T"
    width = max((len(change.namespace) for change in listed.changes), default=0)
    # The fields of one rollout share their way back, which is shown once, after the last.
    for way_back, changes in groupby(listed.changes, lambda c: c.undo or say(c.undo_advice)):
        for change in changes:
            time = change.time.astimezone(zone).strftime(clock) if change.time else ""
            who = f" ({one_line(change.who)})" if change.who else ""
            place = one_line(change.namespace).ljust(width)
            yield "  ".join(filter(None, (time, place, one_line(say(change.summary)) + who)))
        if undo and way_back:
            yield f"    {say('Undo:')} {printable(way_back)}"
    if listed.not_known:
        yield ""
        yield say("Not known:")
        yield from (f"  {one_line(say(text))}" for text in listed.not_known)
