"""Node 02: the stated facts in an engineer's own description."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from rca.llm.consultation import Consultation
from rca.llm.question import Question, Section
from rca.llm.replies import Name, Shape
from rca.llm.text import clip
from rca.state import Incident, Target


class Stated(Shape):
    namespace: Name = ""
    pod: Name = ""
    node: Name = ""
    service: Name = ""
    drive: Name = ""
    since: Name = ""


async def read_facts(
    model: Consultation, incident: Incident, target: Target, now: datetime, zone: str
) -> tuple[Incident, Target]:
    text = clip(incident.description, 1500)
    reply = await model.ask(Question("facts", Stated, [Section("Description", [text])], 2500, 150))
    offered = {field: value for field, value in reply if value}
    stated = {field: value for field, value in offered.items() if _quoted(value, text)}
    since = stated.pop("since", "")
    # Live, these names go into queries.
    found = {f: value for f, value in stated.items() if re.fullmatch(r"[\w./:-]+", value, re.A)}
    began = _time(since, now.astimezone(ZoneInfo(zone) if zone else None)) if since else None
    model.drop(len(offered) - len(found) - bool(began))
    return (
        incident.model_copy(update={"timestamp": incident.timestamp or began}),
        target.model_copy(update={f: v for f, v in found.items() if not getattr(target, f)}),
    )


def _quoted(value: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", text, re.A))


def _time(words: str, now: datetime) -> datetime | None:
    """The latest time before now that the words can mean."""
    import dateparser

    words = re.sub(r"(?i)^((since|at|around|about|from|for|in|over) )+", "", words)
    words = re.sub(r"(?i)^the (?:last|past) (\d.*)", r"\1 ago", words)
    local = dateparser.parse(
        words, settings={"RELATIVE_BASE": now.replace(tzinfo=None), "PREFER_DATES_FROM": "past"}
    )
    if not local or words.isdigit():  # "since 10" could be an hour, a day or a month
        return None
    time: datetime = local if local.tzinfo else local.replace(tzinfo=now.tzinfo)
    return time if time <= now else None
