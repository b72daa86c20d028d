"""What a whole investigation costs in calls and tokens.

python -m benchmarks.tokens PATH... [--model NAME --model-url URL]

With no model, a script replies. It always proposes three causes that pass the checks, which makes
every node ask; its replies are short, so go by the reply tokens allowed.
"""

import argparse
import asyncio
import re
from pathlib import Path

from benchmarks.metered import forward_to, metered, print_cost
from testbed.chat import by_topic, proposal


def three_causes(asked):
    lines = re.findall(
        r"^(\S+) \| \S+(?: \S+)? \| ABNORMAL \| ([^|,]+)[^|]*\| (.*)", asked.facts, re.M
    )
    ids = [id_ for id_, _, _ in lines]
    causes = [
        proposal(entity, f"A scripted defect lies behind this: {seen[:150]}", [id_, *ids[:9]])
        for id_, entity, seen in lines[:3]
    ]
    return {"hypotheses": causes}


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="incident files and snapshots")
    parser.add_argument("--model", default="script")
    parser.add_argument("--model-url")
    args = parser.parse_args()
    answer = forward_to(args.model_url) if args.model_url else by_topic(hypotheses=three_causes)
    print_cost([await metered(path, answer, args.model) for path in args.paths])


if __name__ == "__main__":
    asyncio.run(main())
