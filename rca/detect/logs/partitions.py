"""Which end of a broken link is at fault.

In a partition both sides log that the other is unreachable, so a line alone blames the wrong host
half the time. The end that has lost more links is the one that is cut off.
"""

from collections import Counter

from rca.catalog import Catalog
from rca.detect.naming import Names
from rca.state import Entity, Evidence


def blame_the_isolated(items: list[Evidence], names: Names, catalog: Catalog) -> None:
    entities = names.graph.entities
    links: list[tuple[Evidence, Entity]] = [
        (item, names.lift(entities[item.observer], "node"))
        for item in items
        if item.abnormal and item.observer and item.signal and catalog.signals[item.signal].mirror
    ]
    claims = {(writer.key, item.subject) for item, writer in links if writer.key != item.subject}
    lost = Counter(end for pair in {frozenset(claim) for claim in claims} for end in pair)
    accused = Counter(item.subject for item, _ in links)
    lines = Counter[str]()
    for item, _ in links:
        lines[item.subject] += item.count

    def guilt(key: str) -> tuple[int, int, int, str]:
        return lost[key], accused[key], lines[key], key

    for item, writer in links:
        peer = entities[item.subject]
        # A server that was stopped or moved cannot be reached either, but it accuses no one back.
        mutual = (peer.key, writer.key) in claims and writer != peer
        if mutual and guilt(writer.key) > guilt(peer.key):
            mirror = catalog.signals[catalog.signals[item.signal].mirror]
            item.summary = f"{mirror.title}: {item.summary.partition(': ')[2]}"
            item.name = f"{mirror.id} ({peer.name})"
            item.signal, item.subject, item.entity = mirror.id, writer.key, writer.label
            writer = peer
        item.facts = item.facts | {"peers": writer.name} | ({"link": "cut"} if mutual else {})
