"""Every phrase that the product can show, gathered from its code, templates and catalog."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import yaml
from babel.messages.pofile import read_po
from jinja2 import Environment
from jinja2.ext import extract_from_ast

from rca.catalog.load import SHIPPED, SHIPPED_TESTS
from rca.catalog.locale import FOLDER
from rca.state import ActionType, Layer, Level, Standing
from testbed.phrases.python import phrases_in

ROOT = Path(__file__).parents[2]
NOT_EXTRACTED = (
    "not extracted"  # the comment on a phrase that the code builds in a way that cannot be followed
)

# Text that is not for people to read: made-up data, prompts, and answers to other programs.
_NOT_SHOWN = (
    *("rca/sources/fake/", "rca/secrets/", "rca/catalog/locale/", "rca/mcp/", "rca/text/"),
    *("rca/knowledge/search/queries", "workflows/details", "rca/server/metrics"),
)
_SHOWN_OF_THE_MODEL = ("endpoint", "faults", "health")
_CATALOG_TEXT = (
    "title",
    "healthy",
    "statement",
    "text",
    "meaning",
    "impact",
    "summary",
    "healthy_summary",
)
_WORDS = [word for kind in (ActionType, Layer, Level, Standing) for word in get_args(kind)]


def phrases() -> dict[str, str]:
    """Each phrase, with the first file that it is in."""
    found = dict.fromkeys(_WORDS, "rca/state")
    for path, texts in _by_file():
        for text in texts:
            found.setdefault(text, path.relative_to(ROOT).as_posix())
    return found


def translations(language: str):
    with (FOLDER / f"{language}.po").open("rb") as file:
        return read_po(file)


def untranslated(language: str) -> dict[str, str]:
    done = {message.id for message in translations(language) if message.string}
    return {text: path for text, path in phrases().items() if text not in done}


def _by_file() -> Iterator[tuple[Path, Iterator[str]]]:
    for path in sorted({*SHIPPED.rglob("*.yaml")} - {*SHIPPED.rglob(SHIPPED_TESTS)}):
        yield path, _in_catalog(yaml.load(path.read_bytes(), yaml.CSafeLoader))
    for path in sorted(ROOT.glob("rca/*/templates/*.html")):
        calls = extract_from_ast(Environment().parse(path.read_text("utf-8")), ("_",), False)
        yield path, (strings[0] for _, _, strings in calls if strings)
    for package in ("rca", "activities", "workflows"):
        for path in sorted((ROOT / package).rglob("*.py")):
            name = path.relative_to(ROOT).as_posix()
            prompt = name.startswith("rca/llm/") and path.stem not in _SHOWN_OF_THE_MODEL
            if not prompt and not name.startswith(_NOT_SHOWN):
                labels = name.startswith(("rca/report/", "rca/server/"))
                yield path, phrases_in(path.read_text("utf-8"), labels)


def _in_catalog(data, key="") -> Iterator[str]:
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _in_catalog(value, name)
    elif isinstance(data, list):
        for value in data:
            yield from _in_catalog(value, key)
    elif isinstance(data, str) and key in _CATALOG_TEXT:
        yield " ".join(data.split())
    elif key == "unit" and len(data.removeprefix("ratio")) > 3 and data != "bytes":
        yield f"{{0}}%{data.removeprefix('ratio')}" if data.startswith("ratio") else f"{{n}} {data}"
