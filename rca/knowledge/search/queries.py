"""What to search for: by symptom at first (node 06), then by hypothesis (node 11)."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from rca.catalog import Catalog
from rca.knowledge.index.filters import label_words
from rca.kube.pod_names import without_suffix
from rca.state import (
    Environment,
    Evidence,
    Hypothesis,
    Incident,
    MatrixRow,
    MetadataFilter,
    RagEvidence,
    Symptom,
    Target,
    TargetedQuery,
)
from rca.text.lines import message_of

MAX_QUERIES = 20
MAX_HYPOTHESES = 4
QUERIES_A_HYPOTHESIS = 3
QUERY_LENGTH = 300
MAX_PLACES = 3
SEEN_ON = "Seen on"  # a confirmed incident lists its entities after these words

_MACHINES = ("node", "drive")  # their numbers are part of their names
_SEVERITY = {"HIGH": 0, "MEDIUM": 1, "LOW": 2}
_MINIO = {"minio", "aistor", "directpv"}  # a site's documents use these names for one product
_TIME = re.compile(r"\d{4}[-/]\d\d[-/]\d\d[T ]?[\d:.,]*(?:Z|[+-]\d\d:?\d\d)?")
_CODE = re.compile(r'(?i:code|reason|errno)"?[=:] ?"?([A-Z][\w-]{4,})')


def own_words(item: Evidence) -> str:
    """What the system itself said, which is what a runbook quotes."""
    said = item.name if item.type == "metric" else message_of(item.raw)
    # A structured line keeps its error's code in a field apart from the message.
    said = " ".join((said, *(code for code in _CODE.findall(item.raw) if code not in said)))
    if item.type == "event" and item.name != item.signal:
        said = f"{item.name} {said}"
    return " ".join(_TIME.sub("", said).split())


def places(items: Iterable[Evidence]) -> list[str]:
    """Where they were seen, by names that outlive a pod: `billing/invoice`, `node-3`."""
    keys = (key.split("/", 2) for item in items for key in (item.writer, item.subject) if key)
    names = (
        "/".join(filter(None, (scope, name if kind in _MACHINES else without_suffix(name))))
        for kind, scope, name in keys
    )
    return list(dict.fromkeys(names))


def unjudged(item: Evidence) -> bool:
    """A message that detection could make nothing of. A runbook may know what it means."""
    return item.standing == "context" and not item.signal and item.type != "metric"


def initial_queries(
    catalog: Catalog,
    incident: Incident,
    symptoms: Sequence[Symptom],
    evidence: Sequence[Evidence],
    suggested: Sequence[str],
) -> list[str]:
    """Three kinds take turns, so that a flood of one cannot crowd out the others."""
    items = {item.id: item for item in evidence}
    unfamiliar, titles, messages = [], [], []
    for symptom in sorted(symptoms, key=lambda s: _SEVERITY[s.severity]):
        for item in (items[id_] for id_ in symptom.evidence_ids if id_ in items):
            if signal := catalog.signals.get(item.signal):
                titles.append(signal.title)
                messages.append(own_words(item) if item.type != "metric" else "")
            else:
                unfamiliar.append(own_words(item) or symptom.description)
    new = _distinct([*unfamiliar, *map(own_words, filter(unjudged, evidence))])
    turns = zip_longest(new[::2], _distinct(titles), new[1::2], _distinct(messages), fillvalue="")
    # Many incidents may share the error. The one that befell the same entities matters most.
    grave = (item for item in evidence if catalog.alarming(item) and not item.apart)
    where = " ".join(places(grave)[:MAX_PLACES])
    own = _distinct(
        [incident.alert_name, where and f"{SEEN_ON} {where}", *chain.from_iterable(turns)]
    )
    return _distinct([*own[: MAX_QUERIES - len(suggested[:3])], *suggested])[:MAX_QUERIES]


def metadata_filter(
    environment: Environment,
    target: Target,
    symptoms: Sequence[Symptom],
    evidence: Sequence[Evidence],
    always: Iterable[str],
) -> MetadataFilter:
    """Documents on what the site runs or the incident touches. What is not stated is not filtered.

    The cause often lies outside the target's component, so the symptoms widen the filter.
    """
    affected = (item.subject or item.entity for item in evidence if item.abnormal)
    stated = (environment.storage, environment.cni, target.component, target.service)
    named = (*always, *stated, target.namespace, target.pod, *(s.category for s in symptoms))
    words = {word for word in label_words([*named, *affected]) if word.isalpha()}
    words |= {*label_words([*always, *stated]), *(_MINIO if words & _MINIO else ())}
    version = environment.kubernetes_version
    return MetadataFilter(
        product=sorted(words) if environment.storage or environment.cni else [],
        component=sorted(words) if target.component else [],
        version={"kubernetes": version} if version else {},
    )


def targeted_queries(
    catalog: Catalog,
    hypotheses: Sequence[Hypothesis],
    matrix: Sequence[MatrixRow],
    symptoms: Sequence[Symptom],
    evidence: Sequence[Evidence],
    judged: Sequence[RagEvidence],
) -> list[TargetedQuery]:
    """For the hypotheses that the evidence favours, the cause and the words that show it."""
    rows = {row.hypothesis_id: row for row in matrix}
    items = {item.id: item for item in evidence}

    def standing(hypothesis: Hypothesis) -> tuple[bool, bool, int]:
        row = rows[hypothesis.id]
        shown = len({*row.supporting, *row.explained})
        return bool(row.contradicting), bool(row.critical_missing), -shown

    # Node 08 lets a passage that describes no symptom through only if it names the alert.
    of_alert = [r.id for r in judged if r.relevance == "LOW" and r.classification != "IRRELEVANT"]
    backed = [h for h in hypotheses if h.id in rows and rows[h.id].supporting]
    found = []
    for place, hypothesis in enumerate(sorted(backed, key=standing)):
        row, mode = rows[hypothesis.id], catalog.modes.get(hypothesis.cause)
        if place >= MAX_HYPOTHESES and not hypothesis.documents:
            continue
        showing = [id_ for id_ in row.required or row.supporting if id_ in items]
        shown = {s.id for s in symptoms if not set(s.evidence_ids).isdisjoint(showing)}
        phrases = [
            *hypothesis.search_phrases[:2],
            mode.title if mode else "",
            *(own_words(items[id_]) for id_ in showing),
            hypothesis.description,
        ]
        known = (
            r.id
            for r in judged
            if shown.intersection(r.supports) and r.classification != "BACKGROUND"
        )
        # A runbook's cause is shown with that runbook, not with others that share its words.
        phrases = [] if hypothesis.author == "runbook" and not mode else phrases
        found.append(
            TargetedQuery(
                hypothesis_id=hypothesis.id,
                queries=_distinct(phrases)[:QUERIES_A_HYPOTHESIS],
                cause=hypothesis.cause if mode or hypothesis.author == "catalog" else "",
                of_alert=of_alert,
                documents=hypothesis.documents if hypothesis.author == "runbook" else list(known),
            )
        )
    return found


def _distinct(phrases: Iterable[str]) -> list[str]:
    """Messages that differ only in their numbers are one query."""
    first: dict[str, str] = {}
    for phrase in filter(None, phrases):
        first.setdefault(re.sub(r"\S*\d\S*", "", phrase) or phrase, phrase[:QUERY_LENGTH])
    return list(dict.fromkeys(first.values()))
