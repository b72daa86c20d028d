"""A document, split at its headings into chunks that an embedding model can read whole."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from markdown_it import MarkdownIt

from rca.knowledge.index.chunk import CUT, Chunk, Labels
from rca.knowledge.index.filters import label_words, releases
from rca.knowledge.index.roles import SEPARATOR, action_type, heading_role, section_role, topic
from rca.knowledge.ingest.documents import Metadata
from rca.secrets import redact
from rca.state import Passage

CHUNK_LENGTH = 1000
REMEDY_LENGTH = 1500
HEADING_LENGTH = 200

_PARSER = MarkdownIt("commonmark").disable(["inline", "reference", "html_block"])
_LABEL = re.compile(r"^[*_]{0,2}(\w[\w ]{1,28}?)(?:[*_]{0,2} ?:[*_]{0,2}|[*_]{2}$)[ \t]*", re.M)
_MARKUP = re.compile(r"<!--[^<]*?-->|</?(?:details|summary)>")
_SENTENCE_END = re.compile(r"(?<=[.。])\s+(?![a-z])")
_GIVES_A_CAUSE = re.compile(r"caused by|happens when|means that|because|원인은|때문", re.IGNORECASE)

Section = tuple[list[str], list[str]]  # the headings above it, and its blocks


def split(path: Path, metadata: Metadata, markdown: str, digest: str = "") -> list[Chunk]:
    heading, outline = _outline(_MARKUP.sub("", redact(markdown)))
    title = redact(metadata.title or heading or path.stem)[:HEADING_LENGTH]
    sections = [(SEPARATOR.join(headings), blocks) for headings, blocks in outline if blocks]
    remedies = _remedies(sections)
    causes = _confirmed_cause(sections) if metadata.signals else _causes(sections)
    kind = metadata.document_type or ("troubleshooting" if remedies else "documentation")
    labels = Labels(
        product=label_words(metadata.product),
        component=label_words(metadata.component),
        version=releases(metadata.version),
        document_type=[kind],
    )
    return [
        Chunk(
            passage=Passage(
                document_id=f"DOC-{sha256(bytes(path)).hexdigest()[:12]}",
                title=title,
                section=section,
                content=content,
                source=str(path),
                document_type=kind,
                cause=metadata.cause,
                explanation=causes.get(topic(section)) or _stated_cause(content),
                signals=metadata.signals,
                entities=metadata.entities,
            ),
            labels=labels,
            digest=digest,
            other_titles=" ".join(t for t in dict.fromkeys((heading, path.stem)) if t != title),
            remedies=remedies.get(topic(section), []),
        )
        for section, blocks in sections
        for content in _packed(blocks)
    ]


def _outline(markdown: str) -> tuple[str, list[Section]]:
    """The heading of the whole document, if it has one, and the sections under it."""
    lines, tokens = markdown.split("\n"), _PARSER.parse(markdown)
    levels = [t.tag for t in tokens if t.type == "heading_open" and t.level == 0]
    title, titled = "", bool(levels) and all(level > levels[0] for level in levels[1:])
    above: dict[str, str] = {}
    sections: list[Section] = [([], [])]
    for i, token in enumerate(tokens):
        is_list = token.type.endswith("_list_open")
        depth = token.level - (token.type == "list_item_open")
        if not token.map or depth or is_list or token.type == "hr":
            continue
        block = "\n".join(lines[slice(*token.map)]).rstrip()
        if token.type == "heading_open":
            text = tokens[i + 1].content.strip("*_ ")[:HEADING_LENGTH]
            if titled and not title and not heading_role(text):
                title = text
                continue
            titled = False
            above = {tag: name for tag, name in above.items() if tag < token.tag}
            above[token.tag] = text
            sections.append(([*above.values()], []))
            continue
        for label, text in _labelled(block) if token.type == "paragraph_open" else [("", block)]:
            if label:
                sections.append(([*above.values(), label], []))
            if text.strip():
                sections[-1][1].append(text.rstrip())
    return title, sections


def _labelled(paragraph: str) -> Iterator[tuple[str, str]]:
    """A line that starts with `Cause:` or `**Fix**` opens a section, as a heading would."""
    label, start = "", 0
    for match in _LABEL.finditer(paragraph):
        if heading_role(match[1]) not in (None, "background", "configuration"):
            yield label, paragraph[start : match.start()]
            label, start = match[1], match.end()
    yield label, paragraph[start:]


def _packed(blocks: Iterable[str]) -> Iterator[str]:
    chunk = ""
    for joint, piece in _pieces(blocks):
        if chunk and len(chunk) + len(piece) > CHUNK_LENGTH:
            yield chunk
            chunk = ""
        chunk += joint + piece if chunk else piece
    if chunk.strip():
        yield chunk


def _pieces(blocks: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Whole blocks where they fit, else lines, else words; each with what goes before it."""
    for block in blocks:
        joint = "\n\n"
        for line in [block] if len(block) <= CHUNK_LENGTH else block.split("\n"):
            for piece in [line] if len(line) <= CHUNK_LENGTH else _wrapped(line):
                yield joint, piece
                joint = "\n"


def _wrapped(line: str) -> Iterator[str]:
    # In slices, as textwrap takes quadratic time over one very long word.
    for at in range(0, len(line), 50 * CHUNK_LENGTH):
        yield from textwrap.wrap(line[at : at + 50 * CHUNK_LENGTH], CHUNK_LENGTH)


def _remedies(sections: list[tuple[str, list[str]]]) -> dict[str, list[tuple[str, str]]]:
    """For each problem, its checks, its fix and its prevention, each as one section."""
    gathered: dict[tuple[str, str], tuple[str, list[str]]] = {}
    for section, blocks in sections:
        if kind := action_type(section):
            name, text = gathered.setdefault((topic(section), kind), (section, []))
            # A subheading often says when its steps apply.
            text += blocks if section == name else [f"{section.split(SEPARATOR)[-1]}:", *blocks]
    remedies = defaultdict(list)
    for (problem, _), (name, blocks) in gathered.items():
        whole = "\n\n".join(blocks)
        content = whole if len(whole) <= REMEDY_LENGTH else f"{next(_packed(blocks))}\n\n{CUT}"
        remedies[problem].append((name, content))
    return remedies


def _causes(sections: list[tuple[str, list[str]]]) -> dict[str, str]:
    """The sentence that opens each problem's section on its cause. A list names several."""
    return {
        topic(section): sentence
        for section, blocks in reversed(sections)
        if section_role(section) == "cause"
        and not re.match(r"\s*(?:[-*+] |\d+[.)] |```)", blocks[0])
        and not (sentence := _sentences(blocks[0])[0]).endswith(":")
    }


def _confirmed_cause(sections: list[tuple[str, list[str]]]) -> dict[str, str]:
    """The whole paragraph: a person's correction may begin with what the cause was not."""
    told = (blocks[0] for section, blocks in sections if section_role(section) == "cause")
    return {"": " ".join(_sentences(next(told, "")))}


def _stated_cause(content: str) -> str:
    sentences = (s for paragraph in content.split("\n\n") for s in _sentences(paragraph))
    return next((s for s in sentences if _GIVES_A_CAUSE.search(s) and not s.endswith(":")), "")


def _sentences(block: str) -> list[str]:
    text = " ".join(block.split()).replace("**", "")
    return [s if len(s) <= 300 else f"{s[:299]}…" for s in _SENTENCE_END.split(text)]
