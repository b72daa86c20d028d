"""The formats that can be indexed, each read as Markdown and its metadata."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, ValidationError

from rca.errors import InputError
from rca.knowledge.index.roles import heading_role
from rca.knowledge.ingest import pages
from rca.knowledge.ingest.tables import with_sections
from rca.parsing import encoding_of
from rca.state import Model

MAX_BYTES = dict.fromkeys((".pdf", ".docx", ".doc"), 200 << 20)  # these hold their pictures
MAX_TEXT_BYTES = 20 << 20

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=\s*(?:#|[\w-]+[ \t]*:))(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S
)
_NUMBERED = re.compile(r"\d+(?:\.\d+)+\.? +\S")
_TYPES = {"runbook": "troubleshooting", "postmortem": "incident"}


def _document_type(value: object) -> object:
    return _TYPES.get(name := value.strip().lower(), name) if isinstance(value, str) else value


Values = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
DocumentType = Literal["documentation", "troubleshooting", "incident", ""]


class Metadata(Model):
    title: str = ""
    product: Values = []
    component: Values = []
    version: Values = []
    document_type: Annotated[DocumentType, BeforeValidator(_document_type)] = ""
    cause: str = ""  # a failure mode's id
    # Written by `rca confirm`.
    signals: Values = []
    entities: Values = []


def read_bytes(path: Path) -> bytes:
    limit = MAX_BYTES.get(path.suffix.lower(), MAX_TEXT_BYTES)
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than {limit >> 20} MB; split it")
        if not path.is_file():
            raise InputError(f"{path}: not a regular file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def parse(path: Path, data: bytes, defaults: Metadata) -> tuple[Metadata, str]:
    """What the file says of itself wins over `defaults`."""
    if not (reader := READERS.get(path.suffix.lower())):
        raise InputError(f"{path}: not one of {', '.join(READERS)}")
    try:
        stated, text = reader(data)
        stated = {str(k).lower().replace("-", "_"): v for k, v in stated.items() if v}
        return Metadata.model_validate(defaults.model_dump() | stated), with_sections(_tidy(text))
    except ValidationError as error:
        raise InputError.from_validation(path, error) from None
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: byte {error.start} is not UTF-8, UTF-16 or CP949; save it as UTF-8"
        ) from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: front matter: {' '.join(str(error).split())}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _tidy(text: str) -> str:
    """Text from a wiki has no-break spaces, which hide a heading and break a copied command."""
    composed = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return "\n".join(line.rstrip() for line in composed.splitlines())


def _markdown(data: bytes) -> tuple[dict[str, Any], str]:
    text = _tidy(data.decode(encoding_of(data)).removeprefix("\ufeff"))
    if "\0" in text:
        raise ValueError("not a text file")
    if match := _FRONT_MATTER.match(text):
        # Every value stays a string: as a number, version 1.30 would be 1.3.
        stated = yaml.load(f"\n{match[1]}", yaml.BaseLoader)
        if isinstance(stated, dict):
            return stated, text[match.end() :]
    return {}, text


def _text(data: bytes) -> tuple[dict[str, Any], str]:
    stated, text = _markdown(data)
    lines = text.strip().split("\n")
    marked = [_marked(line) for line in lines]
    if len(lines) > 2 and not lines[1].strip() and len(lines[0]) < 100:
        stated.setdefault("title", lines[0].strip("# "))
        marked[0] = ""
    return stated, "\n".join(marked)


def _marked(line: str) -> str:
    """In plain text, a heading is a short line in capitals, or numbered as 2.1, or a known one."""
    text = line.strip()
    if text.startswith("##") and heading_role(text):  # people write Markdown in a text file too
        return text
    if text.startswith("#"):  # a shell's comment or prompt
        return f"\\{text}"
    if not 0 < len(text) < 80 or line[0].isspace() or text[0] in "-*$" or text[-1] in ".,;":
        return line
    if heading_role(text) and ":" not in text.rstrip(":") and not text[0].isdigit():
        return f"\n###### {text.rstrip(':')}\n"
    capitals = re.fullmatch(r"[A-Z][A-Z /&-]{3,}:?", text)
    return f"\n## {text}\n" if capitals or _NUMBERED.match(text) else line


def _pdf(data: bytes) -> tuple[dict[str, Any], str]:
    from pypdf import PdfReader

    sizes: dict[str, int] = {}

    def note(text: str, page: list[float], matrix: list[float], font: object, size: float) -> None:
        for line in text.splitlines():
            sizes[line.strip()] = round(abs(size * matrix[3] * page[3]) * 2)

    try:
        pdf = PdfReader(io.BytesIO(data))
        lines = "\n".join(page.extract_text(visitor_text=note) for page in pdf.pages).splitlines()
        title = pdf.metadata.title if pdf.metadata else ""
    except Exception as error:  # on a damaged file, pypdf raises errors of any class
        raise ValueError(f"not a readable PDF ({error})") from None
    if not "".join(lines).strip():
        raise ValueError("the PDF holds no text; a scan needs OCR first")
    # A heading is a line in larger type than most of the text.
    amounts: Counter[int] = Counter()
    for text, size in sizes.items():
        amounts[size] += len(text)
    [(body, _)] = amounts.most_common(1)
    larger = sorted((size for size in amounts if size > 1.1 * body), reverse=True)[:5]
    levels = {t: larger.index(size) + 1 for t, size in sizes.items() if t and size in larger}
    marked = (
        f"\n{'#' * level} {line}\n" if (level := levels.get(line.strip())) else _marked(line)
        for line in lines
    )
    # Many programs write "untitled" or the file's name here, so the first heading is preferred.
    return {"title": "" if levels else str(title or "")}, "\n".join(marked)


READERS: dict[str, Callable[[bytes], tuple[dict[str, Any], str]]] = {
    ".md": _markdown,
    ".markdown": _markdown,
    ".mdx": _markdown,
    ".txt": _text,
    ".rst": _text,
    ".html": pages.html,
    ".htm": pages.html,
    ".doc": pages.word_export,
    ".mhtml": pages.word_export,
    ".docx": pages.docx,
    ".pdf": _pdf,
}
