"""Edits that an object's `managedFields` and last applied configuration still show."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rca.detect.changes.edit import UNKNOWN, Edit, later
from rca.kube.fields import Fields
from rca.kube.resources import Resource
from rca.sources.history.content import CONTROL_PLANE
from rca.sources.history.differences import Difference, Item, Path, differences, items_by_name

# These own only the fields that they changed. Others write, and so own, a whole manifest.
_PARTIAL_WRITERS = ("kubectl-edit", "kubectl-patch", "kubectl-set", "kubectl-label")
_NOT_CONTENT = ("apiVersion", "kind", "metadata", "status")


def writes_to(resource: Resource) -> list[Fields]:
    """Each field manager's last write, oldest first, leaving out the control plane's own."""
    writes = (
        write
        for write in resource.each("metadata.managedFields")
        if write.time("time")
        and not write.text("subresource")
        and write.text("manager") not in CONTROL_PLANE
    )
    return sorted(writes, key=lambda write: write.text("time"))


def last_applied(resource: Resource) -> Fields:
    """The manifest that `kubectl apply` was last given; empty if there is none or it is masked."""
    annotations = resource.table("metadata.annotations")
    with suppress(ValueError):
        text = annotations.get("kubectl.kubernetes.io/last-applied-configuration", "")
        return Fields(json.loads(text))
    return Fields(None)


def edits_of(resource: Resource) -> Iterator[Edit]:
    writes = [w for w in writes_to(resource) if later(w.time("time"), resource.created)]
    if not writes:
        return
    applied = last_applied(resource)
    drift = list(differences(content(applied.data), content(resource.data))) if applied else []
    for write in writes:
        edit = Edit(resource, write.time("time"), manager=write.text("manager"))
        if not write["fieldsV1"]:
            if edit.manager in ("kubectl-annotate", "kubectl-label"):
                continue
            # A field that the manifest does not give may be a default, so it is no sign of an edit.
            if write is writes[-1]:
                edit.differences = [d for d in drift if d.before is not None]
        elif not (owned := list(_owned(content_fields(write), resource.data))):
            continue
        elif edit.manager in _PARTIAL_WRITERS or len(owned) == 1:
            edit.differences = [_with_former_value(one, drift) for one in owned]
            if write is writes[-1]:  # nobody owns a field that was removed
                edit.differences += (d for d in drift if d.after is None and d.before)
        yield edit


def content(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in _NOT_CONTENT}


def content_fields(write: Fields) -> dict[str, Any]:
    return {k: v for k, v in write["fieldsV1"].data.items() if k[2:] not in _NOT_CONTENT}


def _with_former_value(owned: Difference, drift: list[Difference]) -> Difference:
    """A field that equals the manifest again was changed back, from a value that is lost."""
    for difference in drift:
        if difference.path == owned.path[: len(difference.path)]:
            return difference
    return owned


def _owned(fields: dict[str, Any], value: Any, path: Path = ()) -> Iterator[Difference]:
    """The values that a `fieldsV1` tree points at. `f:` names a field, and `k:` a list's item."""
    inner = {key: below for key, below in fields.items() if key != "."}
    if not inner and path:
        yield Difference(path, UNKNOWN, value)
    for key, below in inner.items():
        if key.startswith("f:") and isinstance(value, dict) and key[2:] in value:
            yield from _owned(Fields(below).data, value[key[2:]], (*path, key[2:]))
        elif key.startswith("k:"):
            for name, (position, item) in (items_by_name(path, value) or {}).items():
                if _is_item(key[2:], item):
                    yield from _owned(Fields(below).data, item, (*path, Item(name, position)))


def _is_item(key: str, item: dict[str, Any]) -> bool:
    with suppress(ValueError):
        return all(item.get(k, v) == v for k, v in Fields(json.loads(key)).data.items())
    return False
