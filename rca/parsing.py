"""Bytes as text, and JSON and YAML as plain data."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import orjson
import yaml

from rca.errors import InputError

MB = 1 << 20
MAX_WRITTEN_BYTES = 32 * MB  # a file that people write: an incident, a catalog
MAX_DUMPED_BYTES = 256 * MB  # a file that a program dumps: an object list, metrics
MAX_YAML_DEPTH = 100
MAX_ALIASED_SIZE = 32 * MB  # what a YAML file's aliases may stand for, in all

_Join = Callable[[Iterable[tuple[str, Any]]], dict[str, Any]]  # makes a mapping of its pairs

_NULLS = ("", "~", "null", "Null", "NULL")
_JSON_SCALAR = re.compile(r"true|false|-?(?:0|[1-9]\d{0,18})(?:\.\d{1,30})?", re.ASCII)
# A message cut in the middle of an emoji leaves half a pair, which could never be written again.
_SURROGATES = re.compile(r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_JSON_START = re.compile(r"\s*[{\[]")
_ENCODINGS = ("utf_8", "utf_16", "cp949")  # best first; Korean Windows writes the last
_JSON_DOCUMENT = re.compile(r"^(?=[{\[])|(?<=\n\})(?=\{)", re.MULTILINE)
_YAML_DOCUMENT = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
# troubleshoot.sh masks values without regard to syntax, and to YAML a leading * is an alias.
_MASK = re.compile(r"\*\*\*(HIDDEN|TOKEN_\w+)\*\*\*")
_BARE_MASK = re.compile(rf'(?<=": ){_MASK.pattern}(?=,?$)', re.MULTILINE)


def read_data(path: Path) -> Any:
    """The one document in a file that a person wrote. See `parse_written`."""
    documents = parse_written(read_file(path), str(path))
    if len(documents) > 1:
        raise InputError(f"{path}: holds {len(documents)} YAML documents; expected one")
    return documents[0] if documents else None


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_limited(file, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_limited(file: IO[bytes], name: str, limit: int = MAX_WRITTEN_BYTES) -> bytes:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{name}: larger than the limit of {limit // MB} MB")
    return data


def parse_written(data: bytes, name: str) -> list[Any]:
    """The documents in JSON or YAML that a person wrote. A repeated key is refused.

    Numbers stay text, for a model to convert: else version `1.30` would become 1.3, and in YAML
    the id `0012` would be octal.
    """
    # Text copied from a web page has no-break spaces, which neither YAML nor a pattern expects.
    text = _decoded(data, name).replace("\xa0", " ")
    if not text or text.isspace():
        return []
    with _explained(text, name):
        if not _is_json(text, name):
            return _yaml_documents(text, str, _unique)
        whole = _SURROGATES.sub(lambda match: match[1] or r"\ufffd", text)
        return [
            json.loads(
                whole, object_pairs_hook=_unique, parse_int=str, parse_float=str, parse_constant=str
            )
        ]


def parse_dumped(data: bytes, name: str) -> Any:
    """JSON or YAML that a program wrote, with its types."""
    text = _decoded(data, name)
    documents = _dumped(text, name, _is_json(text, name))
    return documents[0] if len(documents) == 1 else documents


def parse_each(text: str, name: str) -> Iterator[Any]:
    """Each JSON or YAML document that programs wrote one after another, or its `InputError`."""
    is_json = bool(_JSON_START.match(text))
    if is_json:
        with suppress(orjson.JSONDecodeError):
            yield orjson.loads(text)
            return
    lines_before = 0
    for part in (_JSON_DOCUMENT if is_json else _YAML_DOCUMENT).split(text):
        try:
            if part.strip():
                yield from _dumped(part, name, is_json, lines_before)
        except InputError as error:
            yield error
        lines_before += part.count("\n")


def _dumped(text: str, name: str, is_json: bool, lines_before: int = 0) -> list[Any]:
    if is_json:
        with _explained(text, name, lines_before):
            return [orjson.loads(_BARE_MASK.sub(r'"\g<0>"', text) if "***" in text else text)]
    text = _MASK.sub(r"___\1___", text)
    with _explained(text, name, lines_before):
        return _yaml_documents(text, _typed, dict)  # masking makes keys equal, so they may repeat


def encoding_of(data: bytes) -> str:
    if data.isascii():  # nearly always, which spares the import
        return "utf_8"
    from charset_normalizer import from_bytes

    # No threshold: a log has too many symbols and escapes to pass for well-formed prose.
    possible = from_bytes(data, cp_isolation=list(_ENCODINGS), threshold=math.inf)
    return min((match.encoding for match in possible), key=_ENCODINGS.index, default="utf_8")


def text_of(data: bytes) -> str:
    """A byte that is no part of any character becomes U+FFFD."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def _decoded(data: bytes, name: str) -> str:
    try:
        return data.decode(encoding_of(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: byte {error.start}: not UTF-8 text; save it as UTF-8") from None


def _place(text: str, index: int, lines_before: int) -> str:
    """Where the syntax is wrong. The line is not quoted: it may hold a secret."""
    line, column = text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)
    found = {"": "the end", "\t": "a tab"}.get(char := text[index : index + 1], repr(char))
    return f"line {lines_before + line}, column {column}, at {found}"


@contextmanager
def _explained(text: str, name: str, lines_before: int = 0) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        place = _place(text, error.pos, lines_before)
        raise InputError(f"{name}: {place}: not valid JSON: {error.msg}") from None
    except yaml.MarkedYAMLError as error:
        place = _place(text, error.problem_mark.index if error.problem_mark else 0, lines_before)
        raise InputError(f"{name}: {place}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise InputError(f"{name}: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def _is_json(text: str, name: str) -> bool:
    suffix = Path(name).suffix.lower()
    return suffix == ".json" or (suffix not in (".yaml", ".yml") and bool(_JSON_START.match(text)))


def _unique(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """Parsers keep the last of two equal keys, which would lose the first list of evidence."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key[:80]!r} appears twice")
        mapping[key] = value
    return mapping


def _typed(plain: str) -> Any:
    return json.loads(plain) if _JSON_SCALAR.fullmatch(plain) else plain


def _yaml_documents(text: str, convert: Callable[[str], Any], join: _Join) -> list[Any]:
    """Build from events: PyYAML's own composer crashes on deep nesting and has no alias limit."""
    documents: list[Any] = []
    open_nodes: list[tuple[Any, list[Any], int]] = [(None, documents, 0)]
    anchors: dict[str, tuple[Any, int]] = {}
    size = aliased = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        began = size
        try:
            if isinstance(event, yaml.ScalarEvent):
                size += len(event.value) + 16
                value: Any = event.value
                parent, siblings, _ = open_nodes[-1]
                is_key = isinstance(parent, yaml.MappingStartEvent) and len(siblings) % 2 == 0
                if event.implicit[0] and not is_key:
                    value = None if value in _NULLS else convert(value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(open_nodes) > MAX_YAML_DEPTH:
                    raise ValueError(f"nested more than {MAX_YAML_DEPTH} deep")
                open_nodes.append((event, [], began))
                size += 16
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                event, value, began = open_nodes.pop()
                if isinstance(event, yaml.MappingStartEvent):
                    value = _mapping(value, join)
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise ValueError("a value that starts with * is an alias; put it in quotes")
                value, expanded = anchors[event.anchor]
                size, aliased = size + expanded, aliased + expanded
                if aliased > MAX_ALIASED_SIZE:
                    raise ValueError(f"aliases expand to more than {MAX_ALIASED_SIZE // MB} MB")
            else:
                continue
        except ValueError as error:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise ValueError(f"line {line}: {error}") from None
        if event.anchor:
            anchors[event.anchor] = value, size - began
        open_nodes[-1][1].append(value)
    return [document for document in documents if document is not None]


def _mapping(keys_and_values: list[Any], join: _Join) -> dict[str, Any]:
    keys = keys_and_values[::2]
    if not set(map(type, keys)) <= {str}:
        raise ValueError("a key is not text")
    mapping = join(zip(keys, keys_and_values[1::2], strict=True))
    bases = mapping.pop("<<", [])
    for base in bases if isinstance(bases, list) else [bases]:
        if not isinstance(base, dict):
            raise ValueError("<< can only merge mappings")
        mapping = base | mapping
    return mapping
