"""A pasted chat or ticket. Its prose describes the incident; the lines it quotes are evidence."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from rca.sources.files import incident_file
from rca.sources.files.content import Content, plain
from rca.sources.files.envelopes import envelope_of
from rca.sources.files.formats.logs import has_level, has_log_lines, may_be_a_log
from rca.sources.files.gathered import Format
from rca.sources.files.times import TIME, Clock
from rca.state.document import Document
from rca.state.raw import LogStream
from rca.text.stamps import DAY, Stamps, stamp_in

MAX_BYTES = 262_144  # a longer text is a log, whatever it sounds like
MAX_DESCRIPTION, MAX_QUOTES = 4000, 500

_CLOCK = r"(?:(?:오전|오후) )?\d\d?:\d\d(?: ?[AP]M)?"
_SPEAKER = r"(?:[A-Z가-힣][\w.-]*(?: [A-Z가-힣][\w.-]*){1,2}|[^\W\d][\w.-]*)"
# How Slack, Teams, KakaoTalk and IRC say who wrote a message, and when.
_HEADER = re.compile(
    rf"{_SPEAKER} +\[?{_CLOCK}\]?$|\[{_SPEAKER}\] \[{_CLOCK}\] ?|\[{_CLOCK}\] <?{_SPEAKER}[:>] "
    rf"|\d{{4}}[년.] \d\d?[월.] \d\d?[일.] {_CLOCK}, {_SPEAKER} : "
)
_PROSE = re.compile(
    r"(?m)[가-힣](?:요|니다|니까|네|죠)[.?!\s]*$|^(?:Summary|Description|Subject|제목|현상|내용) ?:"
    r"|\b(?:[Ww]e|[Oo]ur|I|I'm|[Aa]nyone|[Cc]ustomers|[Uu]sers) "
    r"(?:are|have|see|get|keep|can|seeing|report)"
)
_NAMED_AS_WORDS = re.compile(r"(?i)chat|ticket|slack|teams|kakao|issue|대화|티켓|장애")
_HANGUL = re.compile(r"[가-힣ㄱ-ㅣ]+")
_QUOTED = re.compile(r'`([^`]+)`|“([^”]+)”|(?:^|(?<=[ :]))"([^"]+ [^"]+ [^"]+)"(?!:)')
_INTRODUCED = re.compile(
    r"\b(?:says?|shows?|logs?|logged|prints?|getting|seeing|with|this|has): +(.+)"
)
_PROGRAM_WROTE = re.compile(
    r"[\w.$]*(?:Error|Exception)\b.*: "
    r"|(?:error|panic|fatal|Caused by):|\S+ \(\S+\): |\S+(?: \S+)?: .+: "
    r"|dial (?:tcp|udp) |rpc error: "
)
_COMMAND = re.compile(r"(?:\$ |kubectl |helm |mc |cilium |hubble |sudo )")
_LOG_SOURCE = r"(?:dmesg|journal(?:ctl)?|kernel|syslog|커널)"
_NAME = r"[a-z][a-z0-9.-]*[a-z0-9]"
_ON_HOST = re.compile(
    rf"({_NAME})(?:'s|의| 노드의?)? {_LOG_SOURCE}|{_LOG_SOURCE} (?:on|of|from) ({_NAME})"
)
_OF_WORKLOAD = re.compile(
    rf"({_NAME})(?:'s|의| 파드의?| pod)? ?(?:로그|logs?\b)|logs? (?:of|from) ({_NAME})"
)
_NO_NAMES = {"the", "its", "our", "my", "in", "and", "pod", "node", "error", "this", "these", "but"}
_AGO = re.compile(
    r"(?:(?P<hours>\d{1,3}|한|두|세) ?시간 ?)?(?:(?P<minutes>\d{1,4}) ?분)? ?"
    r"(?:쯤|정도|여)? ?(?:전|째)"
    r"|(?P<count>\d{1,4}|an?) ?(?P<unit>m|mins?|minutes?|h|hrs?|hours?) ago"
    r"|(?:last|past) (?P<last>\d{1,4}|an?) ?(?P<last_unit>m|mins?|minutes?|h|hrs?|hours?)\b"
)
_COUNTS = {"한": 1, "두": 2, "세": 3, "a": 1, "an": 1}
_SINCE = re.compile(
    r"(?:(?P<half>오전|오후|새벽) ?)?(?<![\d:])(?P<hour>\d\d?)(?::|시 ?)(?P<minute>\d\d?)?"
    r"분? ?(?:쯤|경)?부터"
    r"|(?:since|started at) (?:about |around )?(?P<h>\d\d?):(?P<m>\d\d) ?"
    r"(?P<ampm>[AaPp][Mm])?(?![:\d]| ?UTC)"
)


def recognises(content: Content) -> bool:
    path = content.path
    if content.file.size > MAX_BYTES or not content.is_near_the_top or content.is_binary:
        return False
    if any(map(_HEADER.match, content.first_lines[:5])):
        return True
    if content.file.alone or _NAMED_AS_WORDS.search(path.name):
        opens_in_prose = _PROSE.search("\n".join(content.first_lines[:3])) and not _is_logged(
            content.first_lines[0]
        )
        is_log = may_be_a_log(path) or has_log_lines(content)
        return bool(opens_in_prose or (_PROSE.search(content.head) and not is_log))
    return False


def to_document(text: str, name: str, now: datetime, zone: str = "") -> Document:
    """`now` is when the words were written, which "ten minutes ago" counts from."""
    text, clock = plain(text), Clock(zone)
    now = now.astimezone(clock.zone).replace(microsecond=0)
    prose: list[str] = []
    quotes = list(_quotes(text, prose))[:MAX_QUOTES]
    incident: dict[str, Any] = {"description": text.strip()[:MAX_DESCRIPTION]}
    if not TIME.search(said := "\n".join(prose)) and (began := _onset(said, now)):
        incident["timestamp"] = began.isoformat()
    stamps = Stamps(now.timestamp() + DAY, local=clock.zone)
    logs = [_item(quote, writer, stamps) for quote, writer in quotes]
    return incident_file.to_document({"incident": incident, "logs": logs}, name, zone)


def _quotes(text: str, prose: list[str]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each quoted line, with the writer last named before it. The other lines go to `prose`."""
    fenced, writer = False, ("", "")
    for line in text.splitlines():
        if header := _HEADER.match(line := line.strip().removeprefix("> ")):
            line, writer = line[header.end() :], ("", "")
        if line.count("```") == 1 or line in ("{code}", "{noformat}"):
            fenced = not fenced
            continue
        if fenced or _is_logged(line):
            quoted = [line]
        else:
            prose.append(line)
            writer = _writer(line) or writer
            quoted = _inline(line.replace("```", "`"))
        yield from ((quote, writer) for quote in quoted if quote and not _COMMAND.match(quote))


def _is_logged(line: str) -> bool:
    opening = _HANGUL.split(line, 1)[0]
    if opening != line and _PROSE.search(line) and not stamp_in(opening):
        return False
    return bool(
        (stamp_in(opening) and not re.match(r"[A-Za-z]+ [a-z]+ ", opening))
        or has_level(opening[:12])
        or _PROGRAM_WROTE.match(opening)
        or envelope_of([line])
    )


def _inline(line: str) -> list[str]:
    if quoted := ["".join(groups) for groups in _QUOTED.findall(line)]:
        return [quote for quote in quoted if " " in quote]
    if _HANGUL.search(line):  # in a Korean sentence, a run of English is a quotation
        return [run.strip(" ,:") for run in _HANGUL.split(line) if len(run.split()) >= 3]
    return _INTRODUCED.findall(line)


def _writer(line: str) -> tuple[str, str] | None:
    """The name of the host or the workload whose log the line speaks of, and the program."""
    for pattern, program in ((_ON_HOST, "kernel"), (_OF_WORKLOAD, "")):
        for names in pattern.findall(line):
            if (name := "".join(names)) not in _NO_NAMES:
                return name, program
    return None


def _item(quote: str, writer: tuple[str, str], stamps: Stamps) -> dict[str, Any]:
    entity, program = writer
    (time,) = stamps.times([quote])
    if envelope := envelope_of([quote]):
        for entry in envelope([quote], LogStream()):
            entity = entry.stream.pod or entry.stream.node or entity
            quote, program = entry.text or quote, entry.stream.container
    stamp = None if time is None else str(time)
    return {"raw": quote, "entity": entity, "name": program, "timestamp": stamp, "source": "quoted"}


def _onset(prose: str, now: datetime) -> datetime | None:
    """From "10분 전부터", "2 hours ago", "오후 3시 20분부터" or "since 15:20"."""
    for ago in _AGO.finditer(prose):
        if count := ago["count"] or ago["last"]:
            in_hours = (ago["unit"] or ago["last_unit"]).startswith("h")
            return now - timedelta(minutes=_count(count) * (60 if in_hours else 1))
        if ago["hours"] or ago["minutes"]:
            return now - timedelta(hours=_count(ago["hours"]), minutes=_count(ago["minutes"]))
    if since := _SINCE.search(prose):
        hour, minute = int(since["hour"] or since["h"]), _count(since["minute"] or since["m"])
        if half := since["half"] or since["ampm"]:
            hour = hour % 12 + (12 if half.lower() in ("오후", "pm") else 0)
        if hour < 24 and minute < 60:
            began = now.replace(hour=hour, minute=minute, second=0)
            return began if began <= now else began - timedelta(days=1)
    return None


def _count(said: str | None) -> int:
    return _COUNTS.get(said or "") or int(said or 0)


FORMAT = Format("a chat or a ticket", recognises, lambda content, gathered: None)
