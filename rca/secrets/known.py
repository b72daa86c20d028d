"""The secret values that a cluster's objects hold, which a log may echo with no name."""

import base64
import binascii
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache, partial
from itertools import filterfalse
from typing import Any
from urllib.parse import quote

from rca.secrets.commands import secret_arguments
from rca.secrets.config_maps import holds_accounts
from rca.secrets.names import holds_secret
from rca.secrets.text import stated_spans
from rca.secrets.values import MASK, NO_VALUE

_HYPHENATED_NAME = re.compile(r"[a-z]+(?:[-/][a-z]+\d?)+")
# For each kind, the way to its pod's spec.
_POD_SPECS = {
    "pods": ("spec",),
    **dict.fromkeys(
        ("deployments", "statefulsets", "daemonsets", "replicasets", "jobs"),
        ("spec", "template", "spec"),
    ),
    "cronjobs": ("spec", "jobTemplate", "spec", "template", "spec"),
    "controllerrevisions": ("data", "spec", "template", "spec"),
}


def scrubber(secrets: Collection[str]) -> Callable[[str], str]:
    """A function that removes these values, also as a URL, JSON or Base64 would spell them."""
    spellings = {
        spelling
        for value in secrets
        for spelling in (
            value,
            quote(value, safe="", errors="replace"),
            json.dumps(value, ensure_ascii=False)[1:-1],
            base64.b64encode(value.encode(errors="replace")).decode().rstrip("="),
        )
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    return (
        partial(re.compile("|".join(map(re.escape, longest_first))).sub, MASK) if secrets else str
    )


def known_secrets(objects: Mapping[str, Mapping[str, list[Any]]]) -> set[str]:
    """The values for `redacted` to remove.

    A value that could be an ordinary word or part of a name is left out: removing `postgres`
    everywhere would wreck the evidence, and the gaps would give the password away.
    """
    values: set[str] = set()
    names: list[str] = []
    for kind, by_namespace in objects.items():
        for namespace, items in by_namespace.items() if kind != "events" else ():
            for item in items:
                names += namespace, str(item.get("metadata", {}).get("name"))
                if kind == "secrets":
                    values.update(_secret_data(item))
                elif kind == "configmaps":
                    for key, text in (item.get("data") or {}).items():
                        values.update(_in_setting(key, text) if isinstance(text, str) else ())
                elif kind in _POD_SPECS:
                    values.update(_container_secrets(_at(item, *_POD_SPECS[kind])))
    all_names = " ".join(names)
    return {value for value in values if _is_distinctive(value) and value not in all_names}


def _secret_data(secret: dict[str, Any]) -> Iterator[str]:
    """A Secret also holds hosts, ports and user names, which explain faults and are kept."""
    for key, encoded in (secret.get("data") or {}).items():
        try:
            value = base64.b64decode(encoded, validate=True).decode().strip()
        except (binascii.Error, ValueError, TypeError):
            continue  # binary or already redacted, so no log line can echo it
        if holds_secret(key, value) or re.fullmatch(r"(?=.*\d)(?=.*[A-Z])[^\s:/]{12,}", value[:64]):
            yield from (value, encoded)


def _at(data: Any, *path: str) -> dict[str, Any]:
    for step in path:
        data = data.get(step) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _container_secrets(pod: dict[str, Any]) -> Iterator[str]:
    for container in (*(pod.get("containers") or ()), *(pod.get("initContainers") or ())):
        probes = (container.get(f"{kind}Probe") for kind in ("liveness", "readiness", "startup"))
        handlers = [*filter(None, probes), *_at(container, "lifecycle").values()]
        headers = (
            h for handler in handlers for h in _at(handler, "httpGet").get("httpHeaders") or ()
        )
        for setting in (*(container.get("env") or ()), *headers):
            if isinstance(value := setting.get("value"), str):
                yield from _in_setting(setting.get("name") or "", value)
        commands = [_at(handler, "exec").get("command") or () for handler in handlers]
        commands.append((*(container.get("command") or ()), *(container.get("args") or ())))
        for command in filter(None, commands):
            yield from _in_command(tuple(map(str, command)))


@lru_cache(4096)  # every replica and revision repeats its workload's settings
def _in_setting(name: str, text: str) -> tuple[str, ...]:
    """The whole value, or the secrets inside a file, an address or a line of options."""
    found = [text[start:end] for start, end in stated_spans(text)]
    if "\n" not in text.strip() and holds_secret(name, text):
        found += text.strip(), text.strip().rpartition(" ")[2]  # without `Bearer`
    if holds_accounts(name, text):
        found += (
            re.split(r"[\s:=,]+", line.strip())[-1].strip("\"'") for line in text.splitlines()
        )
    return tuple(found)


@lru_cache(1024)
def _in_command(words: tuple[str, ...]) -> tuple[str, ...]:
    found = [words[place][skipped:] for place, skipped in secret_arguments(words)]
    found += (word[start:end] for word in words for start, end in stated_spans(word))
    # `--secret web-cert` names a Secret, and "web-cert not found" explains a fault.
    return tuple(filterfalse(_HYPHENATED_NAME.fullmatch, found))


def _is_distinctive(value: str) -> bool:
    ordinary = re.fullmatch(r"[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[\d.]{1,11}|/[a-z][\w./-]*", value)
    return 6 <= len(value) <= 512 and not ordinary and not NO_VALUE.fullmatch(value)
