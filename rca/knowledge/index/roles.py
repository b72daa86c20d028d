"""What a section is for, going by its heading, in English or Korean."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import Literal, get_args

from rca.state import ActionType

Role = Literal["symptom", "cause", "configuration", "background"] | ActionType

SEPARATOR = " > "  # between the headings of a section's path

_HEADINGS: dict[Role, str] = {
    "symptom": r"symptoms?|signs|meaning|problem|issue|description|summary|overview|alerts?|errors?"
    r"|what (?:you see|happened|it looks like)|detection"
    r"|증상|현상|알람|알림|경보|의미|개요|요약|문제|설명",
    "cause": r"causes?|why(?: it happens)?|reasons?|explanation|원인",
    "verification": r"diagnos\w+|check(?:s|ing)?|verif\w+|confirm\w*|investigat\w+|triage"
    r"|troubleshoot\w*|debug\w*|진단|확인|점검|분석",
    "mitigation": r"mitigat\w+|resol\w+|fix(?:es|ing)?|solutions?|remed\w+|workarounds?|recover\w*"
    r"|repair|actions?|steps|procedure|response|what to do|조치|해결|복구|대응|완화|절차",
    "prevention": r"prevent\w*|follow[- ]?ups?|lessons(?: learned)?|action items|예방|재발 ?방지",
    "configuration": r"configuration|settings|parameters|설정|구성",
    "background": r"impact|background|context|references?|see also|timeline|notes?|영향|배경|참고",
}
# Anchored: "DNS resolution fails" names a problem, though it holds the word "resolution".
_BEFORE = (
    r"(?:(?:root|likely|possible|probable|known|common|immediate|quick|permanent|temporary|next"
    r"|recommended|corrective|the|how to|steps to|근본|장애|긴급|임시|주요) ?)*"
)
_AFTER = (
    r"(?: ?(?:steps|it|this|actions?|procedure|messages?|analysis"
    r"|방법|방안|절차|사항|분석|내용|내역|결과))?"
)
_REST = r"(?:\s*(?:[:(/&,]|and |및 ).*)?"
_PATTERNS = {
    # "Problem: drives vanish" names a problem of its own, so a symptom's heading stands alone.
    role: re.compile(
        rf"[\W\d]*{_BEFORE}(?:{words}){_AFTER}{'' if role == 'symptom' else _REST}\W*",
        re.IGNORECASE,
    )
    for role, words in _HEADINGS.items()
}
_ALERTS = re.compile(r"[\W\d]*(?:alerts?|알람|알림|경보)\W*", re.IGNORECASE)
# Under one of these, each heading is a problem of its own.
_LIST_OF_PROBLEMS = re.compile(
    r"[\W\d]*(?:known |common )?(?:troubleshooting|errors|issues|problems|alerts)\W*", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def heading_role(heading: str) -> Role | None:
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(heading)), None)


def section_role(section: str) -> Role | None:
    """That of the innermost heading which has one."""
    return next(filter(None, map(heading_role, reversed(_headings(section)))), None)


def is_alerts_heading(section: str) -> bool:
    return bool(_ALERTS.fullmatch(section.split(SEPARATOR)[-1]))


def action_type(section: str) -> ActionType | None:
    role = section_role(section)
    return next((kind for kind in get_args(ActionType) if kind == role), None)


def topic(section: str) -> str:
    """The problem that a section belongs to, in a document that covers several; else empty."""
    return SEPARATOR.join(takewhile(lambda h: not heading_role(h), _headings(section)))


def _headings(section: str) -> list[str]:
    *outer, last = section.split(SEPARATOR)
    return [*(heading for heading in outer if not _LIST_OF_PROBLEMS.fullmatch(heading)), last]
