"""The secret values that a cluster's objects hold, which a log may echo with no name."""

import base64
import binascii
import re
from collections.abc import Iterator, Mapping
from itertools import filterfalse
from typing import Any

from rca.secrets.text import MASK, NO_VALUE, is_secret_name, redact

_HYPHENATED_NAME = re.compile(r"[a-z]+(?:[-/][a-z]+\d?)+")
_WITH_CONTAINERS = ("pods", "deployments", "statefulsets", "daemonsets", "replicasets", "jobs")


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
                    values.update(
                        v for k, v in (item.get("data") or {}).items() if is_secret_name(k)
                    )
                elif kind in _WITH_CONTAINERS:
                    values.update(_container_secrets(item))
    all_names = " ".join(names)
    return {value for value in values if _is_distinctive(value) and value not in all_names}


def _secret_data(secret: dict[str, Any]) -> Iterator[str]:
    """A Secret also holds hosts, ports and user names, which explain faults and are kept."""
    for key, encoded in (secret.get("data") or {}).items():
        try:
            value = base64.b64decode(encoded, validate=True).decode().strip()
        except (binascii.Error, ValueError, TypeError):
            continue  # binary or already redacted, so no log line can echo it
        if is_secret_name(key) or re.fullmatch(r"(?=.*\d)(?=.*[A-Z])[^\s:/]{12,}", value[:64]):
            yield from (value, encoded)


def _container_secrets(item: dict[str, Any]) -> Iterator[str]:
    spec = item.get("spec") or {}
    pod = (spec.get("template") or {}).get("spec") or spec
    for container in (*(pod.get("containers") or ()), *(pod.get("initContainers") or ())):
        for variable in container.get("env") or ():
            value = variable.get("value")
            if isinstance(value, str):
                yield from [value] if is_secret_name(variable.get("name", "")) else _removed(value)
        words = (*(container.get("command") or ()), *(container.get("args") or ()))
        # `--tls-secret web-cert` names a Secret, and "web-cert not found" explains a fault.
        yield from filterfalse(_HYPHENATED_NAME.fullmatch, _removed(" ".join(map(str, words))))


def _removed(text: str) -> Iterator[str]:
    """What `redact` takes out of the text, such as the password in a database's address."""
    start, *kept = redact(text).split(MASK)
    rest = text[len(start) :]
    for following in kept:
        value, _, rest = rest.partition(following) if following else (rest, "", "")
        yield value


def _is_distinctive(value: str) -> bool:
    ordinary = re.fullmatch(r"[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[\d.]{1,11}|/[a-z][\w./-]*", value)
    return 6 <= len(value) <= 512 and not ordinary and not NO_VALUE.fullmatch(value)
