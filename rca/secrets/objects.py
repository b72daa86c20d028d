"""Secrets in JSON data and in models, where a value's place tells what it is."""

import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from rca.secrets.text import MASK, NO_VALUE, SECRET_FLAG, is_secret_name, redact

M = TypeVar("M", bound=BaseModel)

_LAST_APPLIED = ("last-applied-configuration", "kapp.k14s.io/original")


def redact_object(obj: Any) -> Any:
    """A copy of JSON data, such as an API object or a list of them, with keys kept."""
    if isinstance(obj, str):
        return redact(obj)
    if isinstance(obj, list):
        return [
            MASK if _is_flag_value(before, item) else redact_object(item)
            for before, item in zip([None, *obj], obj, strict=False)
        ]
    if not isinstance(obj, dict):
        return obj
    # The items of a list from the API have no `kind`, but only a Secret has `type` beside `data`.
    is_secret = obj.get("kind") == "Secret" or ("metadata" in obj and "type" in obj)
    clean: dict[Any, Any] = {}
    for key, value in obj.items():
        name = obj.get("name") if key == "value" else key
        if is_secret and key in ("data", "stringData") and isinstance(value, dict):
            clean[key] = {entry: MASK if held else held for entry, held in value.items()}
        elif isinstance(value, str) and isinstance(name, str) and _holds_secret(name, value):
            clean[key] = MASK
        else:
            clean[key] = redact_object(value)
    return clean


def _holds_secret(name: str, value: str) -> bool:
    return name.endswith(_LAST_APPLIED) or (is_secret_name(name) and not NO_VALUE.fullmatch(value))


def _is_flag_value(flag: Any, value: Any) -> bool:
    both_text = isinstance(flag, str) and isinstance(value, str)
    return both_text and not value.startswith("-") and bool(SECRET_FLAG.fullmatch(flag))


def redacted(model: M, also: Collection[str] = ()) -> M:
    """The model with every string redacted, and the values in `also` removed wherever they are."""
    longest_first = sorted({*also, *(quote(v, safe="") for v in also)}, key=len, reverse=True)
    known = re.compile("|".join(map(re.escape, longest_first))) if also else None
    seen: dict[str, str] = {}

    def clean(text: str) -> str:
        if text not in seen:
            seen[text] = redact(known.sub(MASK, text) if known else text)
        return seen[text]

    result: M = _map_strings(model, clean)
    return result


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, BaseModel):
        fields = vars(value).items()
        changed = {n: new for n, old in fields if old and (new := _map_strings(old, change)) != old}
        return value.model_copy(update=changed) if changed else value
    if isinstance(value, dict):
        return {_map_strings(k, change): _map_strings(v, change) for k, v in value.items()}
    if isinstance(value, list):
        return [_map_strings(item, change) for item in value]
    if isinstance(value, tuple) and not all(isinstance(item, float) for item in value):
        return getattr(value, "_make", tuple)(_map_strings(item, change) for item in value)
    return value
