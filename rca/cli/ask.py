"""`rca ask`: a question about a stored run."""

import argparse
import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from rca.cli import complain
from rca.cli.flags import add_catalog_flag
from rca.cli.live_flags import add_source_flags
from rca.cli.model_flags import add_model_flags
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.reason.answers import Statement
    from rca.settings import Settings
    from rca.state import State

LONGEST_QUESTION = 1000  # characters


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="an incident id, for its newest run, or a run id")
    add("question", nargs="+", metavar="QUESTION", help='such as "why not the network?"')
    add(
        "--from",
        dest="snapshot",
        type=Path,
        metavar="PATH",
        help="the run's snapshot, in which the model may look up more",
    )
    add("--json", action="store_true", help="print the answer and its evidence as JSON")
    add_catalog_flag(parser)
    add_source_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.catalog import load_catalog
    from rca.reason.answers import answer
    from rca.runs.lookup import find
    from rca.secrets import redact

    question = redact(" ".join(args.question).encode(errors="replace").decode().strip())
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise InputError(f"the question must have from 1 to {LONGEST_QUESTION:,} characters")
    if args.snapshot and not settings.llm.model:
        raise InputError("--from needs --model: the rules answer from the stored run alone")
    if args.snapshot and not args.snapshot.exists():
        raise InputError(f"--from {args.snapshot}: no such file or folder")
    settings.llm.require_url()
    state, catalog = await find(settings, args.id), load_catalog(*settings.catalog)
    stored = {item.id for item in state.evidence}
    statements = answer(state, question, catalog)
    if settings.llm.model:
        statements = await _with_model(
            state, question, statements, args.snapshot, settings, catalog
        )
    _print(state, statements, stored, args.json, settings)


async def _with_model(
    state: "State",
    question: str,
    by_rule: list["Statement"],
    snapshot: Path | None,
    settings: "Settings",
    catalog: "Catalog",
) -> list["Statement"]:
    """If the model fails, the rules' answer stands."""
    from rca.llm.asking import ask
    from rca.llm.consultation import Consultation
    from rca.llm.endpoint import Endpoint
    from rca.llm.faults import ModelFault
    from rca.llm.masking import Mask, host_names, hosts_in
    from rca.lookups.later import look_up_later
    from rca.state import NodeUse
    from rca.state.llm import Answers, Lookup

    async def look_up(lookups: list[Lookup]) -> Answers:
        return await asyncio.to_thread(look_up_later, state, lookups, snapshot, settings, catalog)

    mask = None
    if settings.llm.mask_names or state.options.mask_names:
        told = hosts_in(f"{state.incident.description} {question}", (i.raw for i in state.evidence))
        mask = Mask(state.workflow.workflow_id, {*host_names(state.topology, state.target), *told})
    use = NodeUse(node="ask", model=settings.llm.model)
    model = Consultation(Endpoint(settings.llm), use, mask)
    can_look = snapshot or state.options.live
    try:
        said = await ask(model, state, catalog, question, by_rule, look_up if can_look else None)
    except ModelFault as fault:
        complain(f"answered without the model: {fault}")
        return by_rule
    if use.dropped_claims:
        complain(
            f"{use.dropped_claims} of the model's sentences failed the checks and are left out"
        )
    return said if any(statement.cites for statement in said) else said + by_rule


def _print(
    state: "State",
    statements: list["Statement"],
    stored: set[str],
    as_json: bool,
    settings: "Settings",
) -> None:
    from pydantic_core import to_json

    from rca.catalog.locale import translator
    from rca.llm.evidence_text import observation
    from rca.report.text import one_line

    cited = {id_ for statement in statements for id_ in statement.cites}
    evidence = [item for item in state.evidence if item.id in cited]
    if as_json:
        print(to_json({"answer": statements, "evidence": evidence}, indent=2).decode())
        return
    say = translator(settings.language or state.options.language)
    say = say.keeping(item.raw for item in state.evidence)
    for statement in statements:
        mark = f" ({say('from the model')})" if statement.author == "model" else ""
        ids = f" [{', '.join(statement.cites)}]" if statement.cites else ""
        print(one_line(say(statement.text) + mark + ids))
    if fetched := [item for item in evidence if item.id not in stored]:
        print(f"\n{say('Looked up for this answer, and not kept with the run:')}")
        for item in fetched:
            print(one_line(f"{item.id} {item.entity}: {observation(item)}"))
