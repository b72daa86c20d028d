"""Whether a passage describes an observation.

A search always has a best hit, so rank says nothing of relevance. These tests read the words.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import PurePath

from rca.knowledge.index.chunk import text_of
from rca.knowledge.index.roles import action_type, is_alerts_heading, topic
from rca.state import Passage
from rca.state.rag import SHIPPED
from rca.text.terms import parts, terms, tokens, whole

# Words that any failure, or any runbook, may hold. Sharing them shows nothing.
_COMMON = frozenset(
    terms(
        """error err errors fail failure fatal warn warning info debug critical exception panic
        msg message level log logs time timestamp ts caller code status desc reason unable cannot
        not no non nil null none unknown unexpected invalid bad missing found such exist already
        again retry attempt try get set put post list watch read write create update delete open
        close closed start stop run running exit call send receive load check process handle use
        connect connection refused reset peer timeout timed out deadline exceeded context canceled
        cancelled dial tcp udp http https grpc rpc eof io o broken pipe unavailable internal
        request response server client service host port address network file directory path name
        id type value data user system application app api operation resource object pod container
        node cluster namespace kube kubernetes k8s deployment default total count seconds bytes ms
        rate high low new old up down off back after before during too many more all any one only
        other over due because still now last first current number usage state event ready wait
        java lang org com net go io main src github springframework"""
    )
)
_FILLER = frozenset(terms("kube kubernetes runbook playbook troubleshooting alert detected guide"))
_SYNONYMS = dict(zip(terms("container host disk"), terms("pod node drive"), strict=True))
_NAME = re.compile(
    r"[A-Za-z]\w*_\w+_\w+"  # a metric
    r"|[A-Z][A-Z0-9]+_[A-Z0-9_]+"  # an error constant
    r"|(?:[A-Z]+[a-z]+){3,}"  # an alert or an exception
)
_CODE = re.compile(r"[A-Z]{1,8}[-_]?\d{3,6}")
_LOG_PREFIX = re.compile(r"[IWEF][01]\d[0-3]\d|(?:HTTP|SHA|AES|RFC|ISO|RSA|[TX])[-_]?\d+")
_HARMLESS = re.compile(
    r"(?<!not )(?<!never )(?:harmless|benign|safe to ignore|(?:can|may) (?:safely )?be (?:safely )?"
    r"ignored)|무시해도|무해",
    re.IGNORECASE,
)
_ALERT_LINE = re.compile(
    r"^.*(?:\balert|\balarm|알람|알림|경보|얼럿).*", re.IGNORECASE | re.MULTILINE
)
_LINK = re.compile(r"\[[^][]*\]\([^()]*\)")


@dataclass(frozen=True)
class _Text:
    words: tuple[str, ...]
    triples: frozenset[tuple[str, ...]]
    names: frozenset[str]


def describes(passage: Passage, observed: str) -> set[str]:
    """The telling terms by which the passage quotes, names or retells what was observed.

    Empty when it does none of these.
    """
    text = _read(text_of(passage))
    # A step names the metrics to look at, which is no claim that they show this problem.
    names = _names(observed, codes_only=action_type(passage.section) is not None) & text.names
    if len(observed.split()) == 1:  # the words of a metric's name are everyday ones
        return names
    seen = _read(observed).words
    return names | _quoted(seen, text) | _retold(seen, text)


def is_about(passage: Passage, phrase: str) -> bool:
    """The passage's title, or the heading of its problem, says what the phrase says."""
    asked = _gist(phrase)
    for said in (_gist(passage.title), _gist(topic(passage.section))):
        # "Pod not ready" is not "Node not ready", but "Slow drive" is "One drive is very slow".
        needed = 0.4 if said <= asked else 0.6
        if len(asked & said) >= max(2, needed * len(asked | said)):
            return True
    return False


def names_alert(passage: Passage, alert: str) -> bool:
    """A site's runbook is for this alert: by its title, file name or heading, or it says so.

    A link to another alert's runbook does not count, nor does an incident that the alert began.
    """
    name = words(alert)
    if len(name) < 2 or passage.source == SHIPPED or passage.document_type == "incident":
        return False
    headings = (passage.title, PurePath(passage.source).stem, topic(passage.section))
    if name in map(words, headings):
        return True
    declared = passage.content if is_alerts_heading(passage.section) else ""
    lines = _ALERT_LINE.findall(passage.content)
    said = _LINK.sub("", "\n".join((*headings, declared, *lines)))
    return whole(alert) in map(whole, tokens(said))


def _gist(phrase: str) -> set[str]:
    return {_SYNONYMS.get(word, word) for word in words(phrase)} - _FILLER


def mentions(passage: Passage, phrase: str) -> bool:
    """The loosest test: one telling word of the phrase."""
    return not (set(words(phrase)) - _COMMON).isdisjoint(words(text_of(passage)))


def words(text: str) -> tuple[str, ...]:
    return _read(text).words


def calls_harmless(passage: Passage) -> bool:
    return bool(_HARMLESS.search(passage.content))


def _quoted(seen: tuple[str, ...], text: _Text) -> set[str]:
    """Runs of words that both hold in the same order. The longer, the less telling they need be."""
    found: set[str] = set()
    starts = range(len(seen) - 2)
    for shared, group in groupby(starts, lambda i: seen[i : i + 3] in text.triples):
        at = list(group)
        run = seen[at[0] : at[-1] + 3]
        telling = set(run) - _COMMON
        if shared and len(telling) >= (1 if len(run) >= 5 else 2):
            found |= telling
    return found


def _retold(seen: tuple[str, ...], text: _Text) -> set[str]:
    """Most of the telling words, close together in any order."""
    telling = set(seen) - _COMMON
    needed = max(3, 0.6 * len(telling))
    if len(telling.intersection(text.words)) < needed:
        return set()
    span = 20 + 2 * len(telling)
    windows = (telling.intersection(text.words[i : i + span]) for i in range(len(text.words)))
    return next((shared for shared in windows if len(shared) >= needed), set())


def _names(text: str, codes_only: bool) -> set[str]:
    return {
        whole(token)
        for token in tokens(text)
        if (_CODE.fullmatch(token) and not _LOG_PREFIX.fullmatch(token))
        or (not codes_only and _NAME.fullmatch(token) and set(parts(token)) - _COMMON)
    }


@lru_cache(maxsize=1024)
def _read(text: str) -> _Text:
    """Numbers and generated names are left out: they differ each time that a message appears."""
    found = tokens(text)
    words = tuple(
        part
        for token in found
        if not ("-" in token and any(c.isdigit() for c in token))
        for part in parts(token)
        if part.isalpha() and len(part) > 1
    )
    triples = frozenset(words[i : i + 3] for i in range(len(words) - 2))
    return _Text(words, triples, frozenset(whole(token) for token in found if len(token) > 3))
