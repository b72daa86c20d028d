"""How far a fault reaches, and how much more the storage can take, in words."""

from rca.catalog.locale.translator import Translator
from rca.state import ErasureSet, Impact
from rca.units import counted

MOST_SETS = 4


class Reach:
    def __init__(self, impact: Impact, say: Translator) -> None:
        self._impact, self._say = impact, say

    @property
    def counts(self) -> str:
        impact = self._impact
        counts = {"node": impact.nodes, "pod": impact.pods, "drive": impact.drives}
        return ", ".join(self._say(counted(n, noun)) for noun, n in counts.items() if n)

    @property
    def unlisted(self) -> str:
        """What an empty list of affected things means. It may be that nothing could be read."""
        return self._say("Nothing" if self._impact.cluster == "none" else "Not known")

    @property
    def tightest_set(self) -> ErasureSet | None:
        return min(self._impact.erasure_sets, key=lambda s: s.drives_to_spare, default=None)

    @property
    def listed_sets(self) -> list[ErasureSet]:
        """A large cluster has hundreds, and those with the least headroom are what matters."""
        return sorted(self._impact.erasure_sets, key=lambda s: s.drives_to_spare)[:MOST_SETS]

    @property
    def other_sets(self) -> str:
        rest = len(self._impact.erasure_sets) - MOST_SETS
        if rest <= 0:
            return ""
        return self._say("Erasure sets not shown, with as many drives to spare or more: {0}", rest)

    @property
    def line(self) -> str:
        parts = [f"{self._say('Affected')}: {self.counts}."] if self.counts else []
        if tightest := self.tightest_set:
            parts.append(self.standing(tightest))
        return " ".join(parts)

    def standing(self, erasure_set: ErasureSet) -> str:
        return self._say("Erasure {0} {1}.", erasure_set.name, self.headroom(erasure_set))

    def headroom(self, erasure_set: ErasureSet) -> str:
        return self._say(headroom(erasure_set))

    def lag(self, erasure_set: ErasureSet) -> str:
        """Why the count that is cited differs from the one that is stated, if it does."""
        if (reported := erasure_set.reported_online) is None:
            return ""
        return self._say(f"MinIO itself still counts {reported} online: its count trails a fault.")


def headroom(erasure_set: ErasureSet) -> str:
    drives, nodes = erasure_set.drives_to_spare, erasure_set.nodes_to_spare
    if erasure_set.online < erasure_set.read_quorum:
        return "has lost read and write quorum"
    if drives < 0:
        return "has lost write quorum"
    if drives == 0:
        return "stops taking writes if it loses one more drive"
    if nodes is None:
        return f"can lose {counted(drives, 'more drive')}"
    if nodes > 0:
        return f"can lose {counted(drives, 'more drive')} or {counted(nodes, 'node')}"
    return f"can lose {counted(drives, 'more drive')} but no whole node"
