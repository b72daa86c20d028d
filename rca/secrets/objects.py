"""Secrets in JSON data and in models, where a value's place tells what it is."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel

from rca.secrets.commands import secret_arguments
from rca.secrets.config_maps import pared_data, without_accounts
from rca.secrets.known import scrubber
from rca.secrets.names import Secrecy, holds_secret, secrecy
from rca.secrets.text import redact
from rca.secrets.values import MASK

M = TypeVar("M", bound=BaseModel)

_LAST_APPLIED = ("last-applied-configuration", "kapp.k14s.io/original")
_SHORT = 200  # characters


def redact_object(obj: Any, name: str = "", *, pare: bool = False) -> Any:
    """A copy of JSON data, such as an API object or a list of them, with keys kept.

    `name` is that of the field which holds it. With `pare`, a ConfigMap keeps only what diagnosis
    reads.
    """
    if isinstance(obj, str):
        if name.endswith(_LAST_APPLIED):
            return _applied(obj, pare)
        return _short(obj, name) if len(obj) < _SHORT else _text(obj, name)
    if isinstance(obj, list):
        return _list(obj, name, pare)
    if not isinstance(obj, dict):
        is_number = isinstance(obj, int) and not isinstance(obj, bool)
        return MASK if is_number and obj > 999 and secrecy(name) is Secrecy.CERTAIN else obj
    # The items of a list from the API have no `kind`, but only a Secret has `type` beside `data`.
    is_secret = obj.get("kind") == "Secret" or ("metadata" in obj and "type" in obj)
    clean: dict[Any, Any] = {}
    for key, value in obj.items():
        label = (obj.get("name") or obj.get("key")) if key == "value" else key
        hidden = key == "binaryData" or (is_secret and key in ("data", "stringData"))
        if hidden and isinstance(value, dict):
            clean[key] = {entry: MASK if held else held for entry, held in value.items()}
        else:
            clean[key] = redact_object(value, label if isinstance(label, str) else "", pare=pare)
    if obj.get("kind") == "ConfigMap" and isinstance(clean.get("data"), dict):
        data = without_accounts(clean["data"])
        clean["data"] = pared_data(data) if pare else data
    return clean


def _text(text: str, name: str) -> str:
    return MASK if holds_secret(name, text) else redact(text, name)


_short = lru_cache(8192)(_text)  # objects repeat their labels, images and states


def _list(items: list[Any], name: str, pare: bool) -> list[Any]:
    clean = [redact_object(item, name, pare=pare) for item in items]
    if len(items) > 1 and all(isinstance(item, str) for item in items):
        for place, skipped in secret_arguments(items):
            clean[place] = items[place][:skipped] + MASK
    return clean


def _applied(text: str, pare: bool) -> str:
    """The object as it was last applied, which tells what an edit by hand changed."""
    try:
        applied = orjson.loads(text)
    except orjson.JSONDecodeError:
        return MASK
    return (
        orjson.dumps(redact_object(applied, pare=pare)).decode()
        if isinstance(applied, dict)
        else MASK
    )


def redacted(model: M, also: Collection[str] = ()) -> M:
    """The model with every string redacted, and the values in `also` removed wherever they are."""
    scrub = scrubber(also)
    seen: dict[str, str] = {}

    def clean(text: str) -> str:
        if text not in seen:
            seen[text] = redact(scrub(text))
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
