"""What an English sentence says, as far as its words show: its claims and its causes."""

import re
from typing import NamedTuple

from rca.text.terms import parts, tokens

# Words that can tell what happened, but cannot name a cause of their own.
_PLAIN = """
    about above across affect after again against alike all almost along already also although among
    another answer any appear around arrive ask away back became because become before began begin
    behind below between both break bring broke broken brought call carry cause change client climb
    come complete continue count day depend differ drop due during each earlier effect either end
    error even every evidence exist fail failure fall fault fell few fewer find first follow found
    further gave get give go got grew grow happen high higher hit impact include increase instead
    itself just keep kept know known last later lead least leave led left less like likely list log
    longer look low lower made make many mark may meanwhile measure miss more most much near nearly
    need never new newly next none not off often once one only onto other otherwise out over own
    pass peer per pod problem put ran range rate rather reach read remain repeatedly report request
    result return rise rose roughly run same say second see seen serve service set several shortly
    show since soon start stay still stop such take than therefore those though three through thus
    time together too took total try turn two under unlike until up use user usual value very wait
    warn way went whatever whereas whether whole whose within work workload yet
"""
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|neither|nor|cannot|unable|without|fail(?:s|ed)? to)\b|n['\u2019]t\b",
    re.I,
)
_CLAUSE = re.compile(r"[,;:.()](?:\s|$)|\b(?:and|but|so|because|while|though|which|that|when)\b")
_CAUSE_FOLLOWS = r"because|due to|owing to|caused by|result of|after|since|as(?! (?:do|does|is)\b)"
_EFFECT_FOLLOWS = (
    r"so|therefore|thus|caus(?:es?|ed|ing)|mak(?:es?|ing)|made|lead(?:s|ing)? to|led to"
    r"|leav(?:es?|ing)|left|result(?:s|ed|ing)? in"
)
_CONNECTIVE = re.compile(rf"\b(?:(?P<backward>{_CAUSE_FOLLOWS})|{_EFFECT_FOLLOWS})\b", re.I)


class Claim(NamedTuple):
    word: str
    denied: bool


def _stems(text: str) -> list[str]:
    stems = (stem for token in tokens(text) for stem in parts(token))
    return [stem for stem in stems if len(stem) > 1 and not stem[0].isdigit()]


_PLAIN_STEMS = frozenset(_stems(_PLAIN))


def clauses(text: str) -> list[str]:
    return _CLAUSE.split(text)


def claims(text: str) -> set[Claim]:
    """The telling words. A negation denies the first of them that follows in its clause."""
    found = set()
    for clause in clauses(text):
        for negations, piece in enumerate(_NEGATION.split(clause)):
            telling = (stem for stem in _stems(piece) if stem not in _PLAIN_STEMS)
            found |= {Claim(w, bool(negations) and not n) for n, w in enumerate(telling)}
    return found


def words(text: str) -> set[str]:
    return {claim.word for claim in claims(text)}


def causes_and_effects(sentence: str) -> list[tuple[str, str]]:
    """The two sides of each word such as `because` and `so`."""
    pairs = []
    for found in _CONNECTIVE.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if not before:  # "Because this, that."
            after, _, before = after.partition(",")
        pairs.append((after, before) if found["backward"] else (before, after))
    return pairs
