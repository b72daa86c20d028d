"""Can a model diagnose an incident whose failure mode is not in the catalog?

python -m benchmarks.field_reports FOLDER --model NAME --model-url URL [--whole-catalog]

FOLDER holds incident files, and FOLDER.labels.json their answers.
"""

import argparse
import asyncio
import json
from dataclasses import replace
from pathlib import Path

from benchmarks.metered import forward_to, metered, print_cost
from rca.catalog import load_catalog
from rca.catalog.terms import terms
from testbed.direct import investigate_async
from testbed.scoring import is_right


async def blinded(path, label):
    """The catalog without any mode that the rules support as a cause, nor its own signals.

    A mode that only says what broke stays, for the model to get past, unless it gives the answer.
    """
    full = catalog = load_catalog()
    while True:
        state = await investigate_async(path, catalog=catalog)
        found = [h.cause for h in state.hypotheses if h.status == "SUPPORTED"]
        out = [id_ for id_ in found if id_ in catalog.modes and full.modes[id_].at_most == "HIGH"]
        out += found[:1] if is_right(state, label) else []
        if not set(out) & catalog.modes.keys():
            return catalog, sorted(full.modes.keys() - catalog.modes.keys())
        rest = catalog.without(out)
        orphans = _required(catalog) - _required(rest)
        catalog = replace(
            rest,
            signals={
                id_: _unread(s) if id_ in orphans else s for id_, s in catalog.signals.items()
            },
        )


def _required(catalog):
    clauses = (clause for mode in catalog.modes.values() for clause in mode.requires)
    return {term.signal for clause in clauses for term in terms(clause)}


def _unread(signal):
    return signal.model_copy(update={"metrics": [], "logs": [], "events": [], "cleared_by": []})


async def run_one(folder, label, args):
    path = folder / label["file"]
    catalog, removed = (None, []) if args.whole_catalog else await blinded(path, label)
    run = await metered(path, forward_to(args.model_url), args.model, catalog)
    state = run.state
    right = is_right(state, label)
    dropped = sum(use.dropped_claims for use in state.llm.nodes)
    print(f"{'right' if right else 'WRONG'}  {label['file']}  {state.rca.verdict}", end="  ")
    print(
        f"{state.confidence.level}  {dropped} claims dropped  without {', '.join(removed) or '-'}"
    )
    print(f"       {state.rca.root_cause}", flush=True)
    for lead in (h for h in state.hypotheses if h.behind and state.confidence.level != "HIGH"):
        print(f"       unverified lead: {lead.description}")
    for use in state.llm.nodes:
        if use.error:
            print(f"       {use.node}: {use.error}")
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        (args.out / label["file"]).write_text(state.model_dump_json(indent=1), encoding="utf-8")
    return right, run


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--model-url", required=True)
    parser.add_argument("--whole-catalog", action="store_true", help="take no failure mode out")
    parser.add_argument("--out", type=Path, help="keep each final state in this folder")
    args = parser.parse_args()
    labels = json.loads(args.folder.with_suffix(".labels.json").read_bytes()).values()
    results = await asyncio.gather(*(run_one(args.folder, label, args) for label in labels))
    print(f"\n{sum(right for right, _ in results)} of {len(results)} right")
    print_cost([run for _, run in results])


if __name__ == "__main__":
    asyncio.run(main())
