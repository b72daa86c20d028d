"""How two versions of an API object differ, field by field."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rca.kube.fields import Fields, quantity
from rca.secrets import redact_object

# Lists in which the API tells items apart by a field, and that field. Any other list is one value.
_KEYED = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "webhooks"), "name"),
    "volumeMounts": "mountPath",
    "taints": "key",
    "ports": "name",
}
_EMPTY: tuple[Any, ...] = (None, [], {})
_BY_POSITION = ("containers", "initContainers", "ports")


class Item(NamedTuple):
    """A step into a list."""

    name: str
    position: int


Path = tuple[str | Item, ...]


class Difference(NamedTuple):
    path: Path
    before: Any  # None where the field was absent
    after: Any

    def as_json(self) -> dict[str, Any]:
        path = [list(step) if isinstance(step, Item) else step for step in self.path]
        return {"path": path, "before": self.before, "after": self.after}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Difference":
        path = (Item(*step) if isinstance(step, list) else step for step in data["path"])
        return cls(tuple(path), data.get("before"), data.get("after"))

    def redacted(self) -> "Difference":
        # Whether a value is secret may show only in its name: a map's key, or a variable's.
        steps = self.path[:-1] if self.path[-1:] == ("value",) else self.path
        name = name_of(steps[-1]) if steps else ""
        group = name_of(self.path[0]) if len(self.path) == 2 else ""
        kind = "ConfigMap" if group == "data" else ""

        def clean(value: Any) -> Any:
            return redact_object({"kind": kind, group: {name: value}}, pare=True)[group][name]

        return Difference(self.path, clean(self.before), clean(self.after))


def name_of(step: str | Item) -> str:
    return step.name if isinstance(step, Item) else step


def differences(old: Any, new: Any, path: Path = ()) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        whole = (old is None or new is None) and (not path or isinstance(path[-1], Item))
        if not whole and (old or new):
            old, new = old or {}, new or {}
            for key in sorted(old | new):
                yield from differences(old.get(key), new.get(key), (*path, key))
            return
    was, now = items_by_name(path, old), items_by_name(path, new)
    if was is not None and now is not None:
        for name, (position, _) in (was | now).items():
            before, after = (side.get(name, (0, None))[1] for side in (was, now))
            yield from differences(before, after, (*path, Item(name, position)))
    elif not _equivalent(path, old, new):
        yield Difference(path, old, new)


def reverted(data: Any, found: Iterable[Difference]) -> Any:
    """A copy with these differences taken back."""
    # Removed items go back in by position, so the added ones must have left first.
    for difference in sorted(found, key=lambda difference: difference.before is not None):
        data = _with_value(data, difference.path, difference.before, 0)
    return data


def _with_value(data: Any, path: Path, value: Any, depth: int) -> Any:
    if depth == len(path):
        return value
    step = path[depth]
    if isinstance(step, str):
        table = dict(Fields(data).data)
        table[step] = _with_value(table.get(step), path, value, depth + 1)
        return {key: held for key, held in table.items() if key != step or held not in _EMPTY}
    items = list(data) if isinstance(data, list) else []
    position, item = (items_by_name(path[:depth], items) or {}).get(
        step.name, (step.position, None)
    )
    restored = _with_value(item, path, value, depth + 1)
    items[position : position + (item is not None)] = [] if restored is None else [restored]
    return items


def items_by_name(path: Path, items: Any) -> dict[str, tuple[int, Any]] | None:
    """Each item with its position; None unless this is a list whose items have distinct names."""
    key = _KEYED.get(name_of(path[-1])) if path else None
    if not key or not isinstance(items, list | None):
        return None
    items = items or []
    named = {str(i.get(key, "")): (n, i) for n, i in enumerate(items) if isinstance(i, dict)}
    return named if len(named) == len(items) else None


def _equivalent(path: Path, old: Any, new: Any) -> bool:
    """The API server drops what is empty and rewrites quantities, such as 0.5 to 500m."""
    if old in _EMPTY and new in _EMPTY:
        return True
    is_quantity = any(step in ("limits", "requests", "hard") for step in path)
    return is_quantity and quantity(str(old)) == quantity(str(new)) != 0


def field_name(path: Path) -> str:
    """`spec.template.spec.containers[0].env[LOG_LEVEL]`, or `data[app.yaml]`."""
    if path[-1:] == ("value",) and path[-3:-2] == ("env",):
        path = path[:-1]
    text = ""
    for parent, step in zip(("", *path), path, strict=False):
        if isinstance(step, Item):
            text += f"[{step.position if parent in _BY_POSITION else step.name}]"
        else:
            text += f"[{step}]" if "." in step else f".{step}"
    return text.removeprefix(".")
