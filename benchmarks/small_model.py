"""Does a small local model leave the rules' verdicts as they are, and what does it add?

python -m benchmarks.small_model PATH... [--model NAME] [--model-url URL]

With no URL, NAME is a SmolLM2 repository, and llama.cpp serves it.
"""

import argparse
import asyncio
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

from benchmarks.metered import forward_to, metered, print_cost
from rca.programs import install
from testbed.direct import investigate_async
from testbed.llama import llama_server, model_file


def outcome(state):
    causes = [h for h in state.hypotheses if h.id in state.rca.hypothesis_ids]
    return " ".join((state.rca.verdict, *(f"{h.cause} on {h.entity.label}" for h in causes)))


async def compare(path, url, model):
    alone = outcome(await investigate_async(path))
    run = await metered(path, forward_to(url), model)
    helped = outcome(run.state)
    print(f"{path.name}: {alone}: {'unchanged' if helped == alone else f'CHANGED to {helped}'}")
    for use in run.state.llm.nodes:
        print(f"  {use.node}: {use.seconds:.0f} s, {use.dropped_claims} claims dropped {use.error}")
    for h in run.state.hypotheses:
        if h.author == "model":
            print(f"  proposed, {h.status}: {h.description}")
    print(f"  summary by the {run.state.rca.summary_author}: {run.state.rca.summary}", flush=True)
    return run


@contextmanager
def served(repository):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "llama.log"
        with llama_server(install("llama.cpp"), model_file(repository), log) as url:
            yield url


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="incident files and snapshots")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--model-url")
    args = parser.parse_args()
    with nullcontext(args.model_url) if args.model_url else served(args.model) as url:
        print_cost([await compare(path, url, args.model) for path in args.paths])


if __name__ == "__main__":
    asyncio.run(main())
