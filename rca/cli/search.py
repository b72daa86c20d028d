"""`rca search`."""

import argparse
import shutil
import sys
import textwrap

import orjson

from rca.cli import complain
from rca.cli.language import say
from rca.errors import InputError
from rca.knowledge.index.store import NoIndex
from rca.knowledge.search.hybrid import Searcher
from rca.report.text import one_line
from rca.secrets import redact
from rca.settings import Settings
from rca.state import MetadataFilter, Passage

MAX_LIMIT = 500
FIELDS = {"document_id", "title", "section", "content", "score", "source", "document_type"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="a symptom, an error or a name")
    parser.add_argument("--json", action="store_true", help="print a JSON list of passages")
    parser.add_argument("-n", "--limit", type=int, default=20, help="how many (default: 20)")
    parser.add_argument(
        "--built-in", action="store_true", help="search the built-in runbooks, not the site's"
    )
    add_metadata_flags(parser.add_argument_group("leave out documents that state another"))


def add_metadata_flags(group: argparse._ArgumentGroup) -> None:
    for name in ("product", "component", "version"):
        group.add_argument(f"--{name}", nargs=1, default=[])
    group.add_argument("--type", choices=["documentation", "troubleshooting", "incident"])


def run(args: argparse.Namespace, settings: Settings) -> None:
    query = redact(" ".join(args.query).encode(errors="replace").decode().strip())
    if not query:
        raise InputError("the query is empty")
    if not 1 <= args.limit <= MAX_LIMIT:
        raise InputError(f"--limit must be from 1 to {MAX_LIMIT}")
    try:
        passages = (_built_in if args.built_in else _site)(query, args, settings)
    except NoIndex as error:
        if settings.knowledge.opensearch.url:
            raise
        complain(f"{error}. These are the built-in runbooks")
        passages = _built_in(query, args, settings)
    if args.json:
        listed = [passage.model_dump(include=FIELDS) for passage in passages]
        sys.stdout.buffer.write(orjson.dumps(listed, option=orjson.OPT_INDENT_2) + b"\n")
    else:
        shown = (_shown(n, passage) for n, passage in enumerate(passages, 1))
        print("\n\n".join(shown) or say("Nothing matches."))


def _site(query: str, args: argparse.Namespace, settings: Settings) -> list[Passage]:
    only = MetadataFilter(
        product=args.product,
        component=args.component,
        version={"": args.version[0]} if args.version else {},
        document_type=[args.type] if args.type else [],
    )
    found = Searcher(settings, patience=60).search([query], only, args.limit)
    if found.keywords_only:
        complain(f"searched by keywords only: {found.keywords_only}")
    return [chunk.passage for chunk in found.hits[0]]


def _built_in(query: str, args: argparse.Namespace, settings: Settings) -> list[Passage]:
    from rca.catalog import load_catalog
    from rca.knowledge.search.shipped import runbook_passage, shipped_runbooks

    found = shipped_runbooks(load_catalog(*settings.catalog)).search(query, args.limit)
    return [runbook_passage(mode, score, whole=True) for mode, score in found]


def _shown(number: int, passage: Passage) -> str:
    width = min(shutil.get_terminal_size().columns, 120) - 4
    heading = " > ".join(filter(None, (passage.title, passage.section)))
    where = passage.source + (f" ({passage.cause})" if passage.cause else "")
    text = " ".join(passage.content.replace("## ", "").split())
    lines = [heading, where, *textwrap.wrap(text, width, max_lines=3, placeholder=" …")]
    return f"{number:>2}. " + "\n    ".join(map(one_line, lines))
