"""Logs. Here they are only found: `snapshot_logs` streams them once the objects are known."""

import re
from pathlib import PurePosixPath

from rca.sources.files.content import Content
from rca.sources.files.envelopes import envelope_of, record_in
from rca.sources.files.gathered import Format, Gathered, LogFile
from rca.sources.files.snapshot_logs import START
from rca.sources.files.writers import pod_log_at
from rca.text.stamps import stamp_in

_LOG_NAME = re.compile(
    r"(?i)(?:^|[-._])logs?(?:[-.]\d[\d.-]*|\.txt)?$|\.out$|^(?:messages|syslog)\b"
)
# What the collectors say of their own work. Their errors are not the cluster's.
_COLLECTORS_OWN = re.compile(
    r"cilium-sysdump\.log|hubble-observe-.*\.log|(?:must-)?gather(?:-debug)?\.logs?|.*-logs-errors\.log"
)
_PAGE = re.compile(r"(?i)<(?:!doctype|html|head|table)")  # collectors also save events as a page
_LEVEL = re.compile(r"^.{0,40}?(?:\b(?:INFO|WARN|WARNING|ERROR|DEBUG|FATAL)\b|\blevel=\w)")
_RECORD_KEYS = {"msg", "message", "log", "MESSAGE", "level", "severity", "event", "auditID"}
_RECORD_KEYS |= {"@timestamp", "timestamp", "time", "ts", "__REALTIME_TIMESTAMP"}


def is_collectors_own(content: Content) -> bool:
    """Or is an older capture that must-gather found on the cluster, and would mix with its own."""
    path = content.path
    return bool(_COLLECTORS_OWN.fullmatch(path.name)) or "insights-data" in path.parts


def may_be_a_log(path: PurePosixPath) -> bool:
    """Also one that cannot be read, such as journald's own file or `app.log.zst`."""
    return bool(_LOG_NAME.search(path.name)) or bool({".log", ".journal"} & set(path.suffixes))


def is_json_log(content: Content) -> bool:
    keys = record_in(content.head.partition("\n")[0]).keys()
    return bool(keys & _RECORD_KEYS) and not keys & {"metadata", "alerts", "incident", "evidence"}


def has_level(line: str) -> bool:
    return bool(_LEVEL.match(line))


def has_log_lines(content: Content) -> bool:
    lines = [line for line in content.first_lines if line[0] not in " \t"]
    if content.is_binary or not lines or _PAGE.match(lines[0]):
        return False
    if START.match(lines[0]) or envelope_of(lines):
        return True
    stamped = sum(bool(stamp_in(line)) for line in lines)
    return stamped * 4 >= len(lines) or sum(map(has_level, lines)) * 2 > len(lines)


def read(content: Content, gathered: Gathered) -> None:
    stamps = (stamp_in(line) for line in content.first_lines[:1] + content.first_lines[-1:])
    dated = max((stamp.seconds for stamp in stamps if stamp and stamp.dated), default=None)
    gathered.log_files.append(LogFile(content.file, dated))


POD_LOG = Format("a pod's log", lambda content: pod_log_at(content.path), read)
JSON_LOG = Format("a JSON-lines log", is_json_log, read)
STAMPED_LOG = Format("a log", has_log_lines, read)
ANY_LOG = Format(
    "a log",
    lambda c: not c.is_binary and (c.file.alone or may_be_a_log(c.path)),
    read,
)
