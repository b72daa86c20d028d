"""Tables of symptom, cause and fix (현상, 원인, 조치), written out as sections."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from markdown_it import MarkdownIt

from rca.knowledge.index.roles import heading_role

Rows = Sequence[Sequence[str]]

NAME_LENGTH = 80

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def with_sections(markdown: str) -> str:
    """The Markdown, with each such table replaced."""
    if "|" not in markdown:
        return markdown
    lines = markdown.split("\n")
    for (start, end), rows in reversed(list(_tables(markdown))):
        if sections := as_sections(rows):
            lines[start:end] = ["", sections, ""]
    return "\n".join(lines)


def as_sections(rows: Rows) -> str:
    """Empty for any other table."""
    rows = [row for row in rows if any(row)]
    # A title may stand above the row that names the columns.
    for number, header in enumerate(rows[:3]):
        if _names_parts(header) and len(rows) > number + 1 and not _is_form(rows[number:]):
            above = (" ".join(row) for row in rows[:number])
            return "\n\n".join((*above, *(_problem(header, row) for row in rows[number + 1 :])))
    if _is_form(rows):
        fields = [(label, "\n\n".join(filter(None, values))) for label, *values in rows]
        return _sections(fields)
    return ""


def _is_form(rows: Rows) -> bool:
    """It tells of one problem, with a row for each part."""
    return _names_parts([row[0] for row in rows if len(row) > 1])


def _names_parts(cells: Sequence[str]) -> bool:
    roles = {heading_role(label) for cell in cells if len(label := _plain(cell)) < 30}
    return len(roles & {"symptom", "cause", "verification", "mitigation"}) > 1


def _problem(header: Sequence[str], row: Sequence[str]) -> str:
    """One row of a table of several problems. It is named after its symptom."""
    fields = list(zip_longest(header, row, fillvalue=""))
    symptoms = (text for label, text in fields if heading_role(_plain(label)) == "symptom")
    name = _plain(next(filter(None, (*symptoms, *row)), ""))[:NAME_LENGTH]
    return f"##### {name}\n\n{_sections(fields)}"


def _sections(fields: Sequence[tuple[str, str]]) -> str:
    """Other fields, such as a date or an owner, go first, so that none reads as a step."""
    named = [(_plain(label), text) for label, text in fields if label or text]
    others = [": ".join(filter(None, field)) for field in named if not heading_role(field[0])]
    parts = [f"###### {label}\n\n{text}" for label, text in named if heading_role(label)]
    return "\n\n".join((*others, *parts))


def _plain(cell: str) -> str:
    text = " ".join(re.sub(r"[`*#]", "", cell).split())
    return re.sub(r"^([가-힣]) ([가-힣])$", r"\1\2", text)  # forms space their labels out: 현 상


def _tables(markdown: str) -> Iterator[tuple[list[int], list[list[str]]]]:
    """The lines that each table spans, and its cells."""
    span: list[int] | None = None
    rows: list[list[str]] = []
    for token in _PARSER.parse(markdown):
        if token.type == "table_open" and token.level == 0:
            span, rows = token.map, []
        elif span and token.type == "tr_open":
            rows.append([])
        elif span and token.type == "inline":
            rows[-1].append(_BREAK.sub("\n", token.content))
        elif span and token.type == "table_close":
            yield span, rows
            span = None
