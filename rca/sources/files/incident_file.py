"""An incident in the shape of the state, as people really type it."""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import ValidationError

from rca.errors import InputError
from rca.secrets import redact, redact_object
from rca.sources.files.times import TIME, Clock
from rca.state import SCHEMA_VERSION, Environment, Evidence, Incident, Model, State, Target
from rca.state.document import Document

M = TypeVar("M", bound=Model)

MAX_ITEMS = 100_000  # in one list
MAX_UNKNOWN_KEYS, MAX_NOTED_KEYS = 1000, 20

_LISTS = {"events": "event", "logs": "log", "metrics": "metric"}
_SECTIONS = ("incident", "environment", "target", "evidence", *_LISTS)
# At the top level, these are misplaced, and passing over one would change the result.
_BELONGS_UNDER = {
    **dict.fromkeys(("id", "timestamp", "scenario"), "incident"),
    **dict.fromkeys(("namespace", "pod", "node", "service", "drive"), "target"),
}
_SYNONYMS = {"message": "raw", "time": "timestamp", "summary": "description"}
# A citation is only an id, so evidence with one of these would be taken for the claim of that id.
_RESERVED_ID = re.compile(r"(SYM|RAG|HYP|CAUSE|ACTION)-\d{3,}")
_QUANTITY = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?) ?(%|[A-Za-zµ/]{1,12})?")
_COMMA_NUMBER = re.compile(r"[+-]?\d[\d. ]*,[\d.,]+ ?(?:%|[A-Za-zµ/]{1,12})?")


def to_document(data: Any, name: str, zone: str = "") -> Document:
    """Check and redact one incident, as `rca.parsing.parse_written` gives it."""
    return _Reader(name, Clock(zone)).document(data)


class _Reader:
    def __init__(self, name: str, clock: Clock) -> None:
        self._name = name
        self._clock = clock
        self._ignored: dict[str, None] = {}

    def document(self, data: Any) -> Document:
        top = self._fields(data, "", {*State.model_fields, "evidence"})
        if not isinstance(data, dict) or not any(
            _folded(k) in map(_folded, _SECTIONS) for k in data
        ):
            raise self._error("", f"not an incident or an alert: no {', '.join(_SECTIONS[:4])}")
        if str(top.get("schema_version", SCHEMA_VERSION)) != str(SCHEMA_VERSION):
            raise self._error("schema_version", f"this release reads version {SCHEMA_VERSION}")
        items = self._evidence(top)
        # Judged items are summaries: read as raw data, they blame other entities than they did.
        if "schema_version" in top and any(item.subject for item in items):
            raise self._error("", "a result, not an incident; give the input that it came from")
        document = Document(
            incident=self._incident(top.get("incident")),
            environment=self._section(Environment, top.get("environment"), "environment"),
            target=self._section(Target, top.get("target"), "target"),
            **{key: [item for item in items if item.type == kind] for key, kind in _LISTS.items()},
        )
        document.notes = list(self._clock.notes)
        if self._ignored:
            keys = ", ".join(list(self._ignored)[:MAX_NOTED_KEYS])
            document.notes.append(
                f"These keys of the incident are unknown and were not read: {keys}."
            )
        return Document.model_validate(redact_object(document.model_dump(exclude_defaults=True)))

    def _incident(self, data: Any) -> Incident:
        incident = self._section(Incident, data, "incident")
        if not incident.timestamp and (stated := TIME.search(incident.description)):
            with suppress(ValueError):  # in free text, what is not clearly a time states none
                incident.timestamp = self._clock.read(stated[0])
        return incident

    def _evidence(self, top: dict[str, Any]) -> list[Evidence]:
        items, places = [], dict[str, str]()
        for place, kind, data in self._listed(top):
            items.append(item := self._item(data, place, kind))
            if found := _RESERVED_ID.fullmatch(item.id):
                cause = f"{found[1]} ids are for the report's own use; name it like EV-001"
                raise self._error(f"{place}.id", cause)
            if item.id and places.setdefault(item.id, place) != place:
                raise self._error(f"{place}.id", f"{item.id!r} is also the id of {places[item.id]}")
        return items

    def _listed(self, top: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
        """Each item with its place in the file, and the type that its list implies."""
        lists = [(key, kind, top.get(key)) for key, kind in _LISTS.items()]
        if isinstance(nested := top.get("evidence"), list):
            lists.append(("evidence", "", nested))
        else:
            nested = self._fields(nested, "evidence", _LISTS, strict=True)
            lists += [(f"evidence.{key}", kind, nested.get(key)) for key, kind in _LISTS.items()]
        for place, kind, items in lists:
            if not isinstance(items, list | None):
                raise self._error(place, "expected a list")
            if len(items or ()) > MAX_ITEMS:
                raise self._error(place, f"more than {MAX_ITEMS:,} items; give them as a snapshot")
            yield from ((f"{place}[{n}]", kind, item) for n, item in enumerate(items or ()) if item)

    def _item(self, data: Any, place: str, kind: str) -> Evidence:
        data = {"raw": data} if isinstance(data, str) else data
        fields = self._fields(data, place, Evidence.model_fields)
        if not fields.keys() & {"name", "raw", "value", "summary"}:
            raise self._error(place, "says nothing: give it `raw`, or `name` and `value`")
        if kind := str(fields.get("type", kind)).lower():
            fields["type"] = _LISTS.get(kind, kind)
        if "reliability" in fields:
            fields["reliability"] = str(fields["reliability"]).upper()
        if isinstance(value := fields.get("value"), dict | list):
            raise self._error(f"{place}.value", "expected one number or text")
        if kind.startswith("metric") and isinstance(value, str):
            fields |= self._measurement(value, fields.get("unit", ""), place)
        return self._validated(Evidence, fields, place)

    def _measurement(self, text: str, unit: Any, place: str) -> dict[str, Any]:
        if text.lower().lstrip("+-") in ("nan", "inf", "infinity"):
            return {"value": None}
        if _COMMA_NUMBER.fullmatch(text[:64]):
            raise self._error(f"{place}.value", "a comma is ambiguous; write it like 1234.5")
        if len(text) > 64 or not (match := _QUANTITY.fullmatch(text)):
            return {}
        number = float(match[1])
        return {"value": number if math.isfinite(number) else None, "unit": match[2] or unit}

    def _section(self, model: type[M], data: Any, place: str) -> M:
        return self._validated(model, self._fields(data, place, model.model_fields), place)

    def _validated(self, model: type[M], fields: dict[str, Any], place: str) -> M:
        for key in fields.keys() & {"timestamp", "last_seen"}:
            try:
                fields[key] = self._clock.read(str(fields[key]))
            except ValueError as error:
                raise self._error(f"{place}.{key}", str(error)) from None
        try:
            return model.model_validate(fields)
        except ValidationError as error:
            cause = str(InputError.from_validation("", error))
            raise InputError(f"{self._name}: {place}.{cause}") from None

    def _fields(
        self, data: Any, place: str, known: Collection[str], strict: bool = False
    ) -> dict[str, Any]:
        """The known keys in any spelling, without blanks. No other key is dropped in silence."""
        if not isinstance(data, dict | None):
            raise self._error(place, "expected a mapping of keys to values")
        spellings = _spellings(tuple(known))
        fields: dict[str, Any] = {}
        for key, value in (data or {}).items():
            if isinstance(value, str):
                value = value.strip()
            if value in (None, "", [], {}):
                continue
            where = f"{place}.{key[:60]}".lstrip(".")
            if (field := spellings.get(_folded(key))) is None:
                self._unknown(key, where, tuple(known), strict)
            elif field in fields:
                raise self._error(where, f"{field} is given twice")
            else:
                fields[field] = value
        return fields

    def _unknown(self, key: str, where: str, known: tuple[str, ...], strict: bool) -> None:
        if meant := _likely_meant(key[:60].lower(), known):
            raise self._error(where, f"unknown key; did you mean {meant}?")
        if strict:
            raise self._error(where, f"unknown key; use {', '.join(known)}")
        if where in _BELONGS_UNDER:
            raise self._error(where, f"belongs under {_BELONGS_UNDER[where]}")
        if _folded(key) in _LISTS:
            raise self._error(where, "belongs at the top level or under evidence")
        if len(self._ignored) == MAX_UNKNOWN_KEYS:
            raise self._error(where, f"more than {MAX_UNKNOWN_KEYS:,} keys are unknown")
        self._ignored[re.sub(r"\[\d+\]", "[]", where)] = None

    def _error(self, place: str, cause: str) -> InputError:
        detail = " ".join(redact(part) for part in f"{place}: {cause}".removeprefix(": ").split())
        return InputError(f"{self._name}: {detail}")


@lru_cache(maxsize=256)
def _folded(key: str) -> str:
    """`alertName`, `Alert Name` and `alert_name` are one key."""
    return re.sub(r"[\s_@-]", "", key).lower()


@lru_cache
def _spellings(known: tuple[str, ...]) -> dict[str, str]:
    synonyms = {word: field for word, field in _SYNONYMS.items() if field in known}
    return synonyms | {_folded(field): field for field in known}


@lru_cache(maxsize=256)
def _likely_meant(key: str, known: tuple[str, ...]) -> str:
    return next(iter(get_close_matches(key, known, n=1, cutoff=0.8)), "")
