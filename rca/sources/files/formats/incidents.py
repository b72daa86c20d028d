"""Incident files and alert bodies. They state the question, so `survey` reads them beforehand."""

import re

from rca.sources.files.content import Content
from rca.sources.files.gathered import Format

DATA_SUFFIXES = (".json", ".yaml", ".yml")

_IN_YAML = re.compile(r"(?im)^(?:- )?(?:incident|alerts):\s*(?:$|[{\[#])").search
_IN_JSON = re.compile(r'(?i)[\s\[]*\{\s*"(?:incident|alerts|receiver)"\s*:').match
_SECTION = re.compile(
    r'(?im)\A\s*(?:\{\s*(?:"|$)|\[\s*[{\]])'
    r"|^(?:- )?(?:environment|target|evidence|events|logs|metrics):\s*(?:$|[{\[#])"
)


def recognises(content: Content) -> bool:
    path = content.path
    if path.stem.lower() == "incident" and path.suffix.lower() in DATA_SUFFIXES:
        return '"apiVersion"' not in content.head[:200] and "apiVersion:" not in content.head[:200]
    stated = _IN_JSON if content.is_json else _IN_YAML
    return content.is_near_the_top and bool(stated(content.head))


def may_be_one(content: Content) -> bool:
    """A lone file of data in no other format is taken for one, so that its faults are named."""
    if not content.file.alone:
        return False
    is_data = content.path.suffix.lower() in DATA_SUFFIXES or _SECTION.search(content.head)
    return bool(is_data or not content.head.strip())


FORMAT = Format("an incident", recognises, lambda content, gathered: None)
PRESUMED = FORMAT._replace(recognises=may_be_one)
