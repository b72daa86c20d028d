"""Text as search terms. Every backend indexes these, so a keyword matches alike in all."""

import re
import unicodedata
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"  # kana, Han and Hangul
_TOKEN = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+(?:[-_][^\W_{UNSPACED}]+)*")
_JOINT = re.compile(
    r"[-_]|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z]{3})|(?<=[A-Z])(?=[A-Z][a-z]{2})"
)
_PARTICLE = re.compile("(?:에서|으로|부터|까지|[이가은는을를의에로와과도만])$")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_STOP = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be been being but by can could did do does for from had has have how
        i if in into is it its me my of on or our s so some t than that the their them then there
        these they this to us was we were what when where which while who why will with would you
        your""",
    )
)
_LONGEST = 80  # beyond this a token is a hash or a key, which nobody types

_stem = SnowballStemmer("english").stem_word


def terms(text: str) -> list[str]:
    """Word stems. `KubeProxyDown` and `node_load1` give their parts and also the whole name."""
    return [term for token in tokens(text) for term in _terms(token)]


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=1 << 16)
def parts(token: str) -> tuple[str, ...]:
    if _IS_UNSPACED(token):
        return _pairs(token)
    if len(token) > _LONGEST:
        return ()
    words = (word.casefold() for word in _JOINT.split(token))
    return tuple(_stem(word) for word in words if word not in _STOP)


def whole(token: str) -> str:
    """The name without its joints, so that `kube-proxy` and `KubeProxy` are one."""
    return str(_stem(re.sub("[-_]", "", token).casefold()))


@lru_cache(maxsize=1 << 16)
def _terms(token: str) -> tuple[str, ...]:
    compound = len(token) <= _LONGEST and _JOINT.search(token)
    return (whole(token), *parts(token)) if compound else parts(token)


def _pairs(run: str) -> tuple[str, ...]:
    """Overlapping pairs of syllables, which a noun keeps whatever particle follows it."""
    pairs = tuple(run[i : i + 2] for i in range(len(run) - 1))
    noun = _PARTICLE.sub("", run)
    return (noun, *pairs) if len(noun) == 1 else pairs
