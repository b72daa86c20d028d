"""Test cases for rules, kept as data under `tests` in a catalog file."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    model_validator,
)

from rca.catalog.signals import Entry, Name
from rca.errors import InputError
from rca.parsing import parse_dumped, read_file, text_of
from rca.state import Model

_DAY = 86_400
_YEAR = 365 * _DAY


def _is_manifest(item: dict[str, Any]) -> dict[str, Any]:
    metadata = item["metadata"] if isinstance(item.get("metadata"), dict) else {}
    fields = (item.get("kind"), metadata.get("name"))
    optional = (item.get("apiVersion", ""), metadata.get("namespace", ""))
    if not all(fields) or not all(isinstance(field, str) for field in (*fields, *optional)):
        raise ValueError("an object needs a kind and a metadata.name, as text")
    return item


class _Typed(Entry):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # for a label such as `code: 500`


class LogSample(_Typed):
    """A line that was written `repeats` times, a second apart, ending `ago` seconds back."""

    text: str
    namespace: str = "default"
    pod: str = ""  # with no pod but a node, it is a line of that node's journal
    node: str = ""
    container: str = ""
    repeats: int = Field(1, ge=1, le=10_000)
    ago: float = Field(0, ge=0, le=_YEAR)


class SeriesSample(_Typed):
    """Values that are `every` seconds apart. The last is at the time of the case."""

    metric: str
    labels: dict[str, str] = {}
    values: list[FiniteFloat] = Field(min_length=1)
    every: float = Field(30, gt=0, le=_DAY)


class RuleTest(_Typed):
    name: str
    at: AwareDatetime | None = None  # default: the latest time in `objects`, or else now
    about: str = ""  # the target, as `--about` takes it
    objects: list[Annotated[dict[str, Any], AfterValidator(_is_manifest)]] = []
    logs: list[LogSample] = []
    series: list[SeriesSample] = []
    fires: list[Name] = []  # ids of signals, failure modes and kinds of error
    silent: list[Name] = []
    entity: str = ""  # the name of what each of `fires` must be about
    says: str = ""  # words that one of them must use

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not (self.objects or self.logs or self.series):
            raise ValueError("give it objects, logs or series")
        if not (self.fires or self.silent):
            raise ValueError("say what fires or what stays silent")
        if (self.entity or self.says) and not self.fires:
            raise ValueError("entity and says are about what fires")
        return self


class _Tests(Model):
    tests: list[RuleTest] = []


def read_tests(path: Path) -> list[RuleTest]:
    """Unlike in the rest of a catalog file, numbers keep their type here, as in a manifest."""
    text = text_of(read_file(path)).replace("\xa0", " ")  # as pasted from a web page
    try:
        return _Tests.model_validate(parse_dumped(text.encode(), str(path)) or {}).tests
    except ValidationError as error:
        raise InputError.from_validation(path, error) from None
