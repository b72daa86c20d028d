"""Tell what a question is about, in English or Korean."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from rca.catalog import Catalog
from rca.reason.answers import statements
from rca.reason.answers.statements import MOST, Statement, said
from rca.reason.citations import names
from rca.state import Entity, State
from rca.text.terms import whole

_ID = re.compile(r"(?<![a-z])(?:EV|SYM|HYP|RAG|CAUSE|ACTION)-\d+", re.I)
_DOUBT = re.compile(
    r"why (?:not|is ?n.t|was ?n.t|(?:is|was) it not)|rul\w+ (?:\w+ )?out|(?:could|can|might) it be"
    r"|(?:is|was) it|what about|\blos[et]\b|rival|alternativ|other (?:cause|hypothes)"
    r"|아닌|아니|배제|탈락|때문",
    re.I,
)
_SUBJECTS: dict[str, Callable[[State], Iterator[Statement]]] = {
    r"(?:not|n.t|never)(?: \w+)? (?:check|look|read|collect)|unchecked|missing|coverage|blind"
    r"|확인.{0,3}(?:않|못|안)|미확인|누락": statements.gaps,
    r"\bundo|roll(?: \w+)? ?back|revert|되돌|롤백": statements.way_back,
    r"recover|\bfixed|resolved|(?:it|this|incident) over|still (?:fail|broke|down|going|happen)"
    r"|복구|끝났|해결됐|해결되": statements.recovery,
    r"(?:the|your|what) (?:evidence|proof)\W*$|how do you know|근거": statements.grounds,
    r"chang|deployed|rollout|변경|배포|바뀌|바뀐": statements.changes,
    r"impact|affect|blast|how (?:far|bad)|data los|los\w+ (?:any )?data|영향": statements.impact,
    r"\bwhen\b|timeline|how long|언제": statements.timeline,
    r"confiden|how (?:sure|certain)|are you sure|확실|신뢰": statements.confidence,
    r"should (?:i|we)|to do|\bnext\b|\bfix\b|조치|해야|해결(?![됐되])": statements.next_steps,
}
_CAUSE = re.compile(r"\bwhy\b|cause|happen|wrong|broke|왜|원인|무슨", re.I)
# What people say, and the words that the catalog has for it.
_SYNONYMS = {
    r"disks?\b|디스크|드라이브": "drive",
    r"networking|네트워크": "network",
    r"\bram\b|\boom|메모리": "memory",
    r"\bdb\b|데이터베이스": "database",
    r"\bconfig\b|설정": "configuration",
    r"\bhosts?\b|노드|호스트": "node",
    "스토리지|저장소": "storage",
    "하드웨어": "hardware",
    "인증서": "certificate",
}
_ASKING = """
    why what which who how about could can might maybe isn wasn didn did you we rule ruled out any
    problem issue fault cause caused blame lose lost other else know known tell me there anything
    hypothesis hypotheses rival alternative happen happened wrong broke root think not no
    the an is are was were be been it its this that of in on at to for with and or do does has have
"""
_TOO_WIDE = ("cluster", "namespace")
_HINT = (
    "Without a model, ask why a cause was not chosen, what is known of an entity or an id, what"
    " changed, what was not checked, or about the impact, the times or the next steps."
)


def answer(state: State, question: str, catalog: Catalog) -> list[Statement]:
    """Each thing is said once, however many parts of the question lead to it."""
    found = {(s.text, *s.cites[:1]): s for s in _answer(state, question, catalog) if s.text}
    return list(found.values())


def _answer(state: State, question: str, catalog: Catalog) -> Iterator[Statement]:
    own_ids = (item.id for item in state.evidence if re.search(r"\d", item.id))
    ids = [id_.upper() for id_ in _ID.findall(question)]
    ids += (id_ for id_ in own_ids if id_ in re.findall(r"[\w-]+", question, re.A))
    entities = _entities(state, question)
    subjects = [tell for pattern, tell in _SUBJECTS.items() if re.search(pattern, question, re.I)]
    doubts = _DOUBT.search(question)
    if ids:
        for id_ in dict.fromkeys(ids):
            yield from list(statements.by_id(state, id_)) or [said(f"This run has no {id_}.")]
    elif subjects:
        for tell in subjects:
            yield from tell(state)
    elif entities:
        for entity in entities:
            yield from statements.known_of(state, entity)
    elif doubts and not _topic(question):
        yield from statements.rivals(state)
    elif on_topic := list(_on_topic(state, _topic(question), catalog)):
        yield from on_topic
    elif doubts:
        yield said("No hypothesis or evidence bears on that, so it is neither shown nor ruled out.")
    elif _CAUSE.search(question):
        yield from statements.cause(state)
    else:
        yield said("Nothing in this run matches the question.")
        yield said(_HINT)
    if doubts and not ids and state.rca.verdict == "identified":
        yield from statements.verdict(state)


def _entities(state: State, question: str) -> list[Entity]:
    """Those that it names. Of several with one name, such as `sdb`, the one on the host that it
    names too, or else the workload, or else the one in most trouble."""
    asked = question.lower()
    trouble = Counter(item.subject for item in state.evidence if item.abnormal)
    named = [e for e in state.topology.entities if e.kind not in _TOO_WIDE and names(asked, e)]
    hosts = {entity.name for entity in named if entity.kind == "node"}
    named.sort(key=lambda e: (e.node not in hosts, e.kind != "workload", -trouble[e.key]))
    best: dict[str, Entity] = {}
    for entity in named:
        best.setdefault(entity.name, entity)
    return list(best.values())[:3]


def _topic(question: str) -> set[str]:
    """The question's telling words. Most of what a run says is in English."""
    for pattern, word in _SYNONYMS.items():
        question = re.sub(pattern, f" {word} ", question, flags=re.I)
    return _words(question) - _words(_ASKING)


def _words(text: str) -> set[str]:
    """Stems, but for short words: that of `dns` is a part of many a host's name."""
    words = re.findall(r"[a-z\d]{2,}", text.lower())
    return {whole(word) if len(word) > 3 else word for word in words}


def _on_topic(state: State, topic: set[str], catalog: Catalog) -> Iterator[Statement]:
    def is_about(*texts: str) -> bool:
        return not topic.isdisjoint(_words(" ".join(texts)))

    weighed = [h for h in state.hypotheses if is_about(h.layer, h.cause, h.description)]
    for hypothesis in weighed[: MOST // 2]:
        yield from statements.standing(state, hypothesis)
    categories = {id_: signal.category for id_, signal in catalog.signals.items()}
    told = {id_ for h in weighed for id_ in (*h.supporting_evidence, *h.contradicting_evidence)}
    items = [
        item
        for item in state.evidence
        if item.id not in told
        and is_about(categories.get(item.signal, ""), item.name, item.summary, item.raw)
    ]
    if weighed:  # what decided them has been said
        items = [item for item in items if item.abnormal]
    elif items:
        yield said("No hypothesis about that was raised. This is what was seen of it.")
    yield from statements.observed(items)
    yield from (gap for gap in statements.gaps(state) if is_about(gap.text.partition(":")[2]))
