"""Korean particles, whose form depends on the last sound of the word before them.

A translation cannot know that sound for a name, so it gives both forms, as in `{0}이(가)`.
"""

import re
from typing import Literal

Ending = Literal["vowel", "rieul", "consonant"]

# Each as it is written in a translation: its form after a consonant, and after a vowel.
_PARTICLES = {
    "이(가)": ("이", "가"),
    "은(는)": ("은", "는"),
    "을(를)": ("을", "를"),
    "과(와)": ("과", "와"),
    "(으)로": ("으로", "로"),
    "(이)": ("이", ""),
}
_PARTICLE = re.compile(r"([”\"'`)\]]*)(" + "|".join(map(re.escape, _PARTICLES)) + ")")
_ASIDE = re.compile(r"(?<=\S) ?\([^()]*\)$")
_LAST_WORD = re.compile(r"([가-힣]|\d|[A-Za-z]+|%)[^가-힣\dA-Za-z%]*$")
_DIGITS = (
    "영일이삼사오육칠팔구"  # a final 0 may be read 십, 백 or 천, which also end in a consonant
)
_LETTERS = {"l": "엘", "m": "엠", "n": "엔", "r": "알"}  # the others' names end in a vowel
_UNITS = {"%": "퍼센트", "s": "초", "ms": "초", "min": "분", "h": "시간"}
# Lower-case words that are read letter by letter: those with no vowel, and devices such as `sdal`.
_SPELT = re.compile(r"[^aeiouy]+|[sv]d[a-z]{1,2}|ip")
# English endings that Korean writes as a final consonant: 시스템, 볼륨, 로깅, 앱, 버킷, 스택, 잡.
_CLOSED = re.compile(r"(m|n|ng|[aeiou][mn]e|ck|pp|(?<![aeiou])[aeiou][bcptk]|ook|out)$")
_FINALS = 28  # each Hangul syllable is followed in Unicode by itself with every final consonant
_RIEUL = 8


def joined(text: str, following: str) -> str:
    """The two texts, with any particle that opens the second in the form that the first needs."""
    found = _PARTICLE.match(following)
    if not found:
        return text + following
    text += found[1]
    after_consonant, after_vowel = _PARTICLES[found[2]]
    sound = ending(text)
    open_form = sound == "vowel" or (sound == "rieul" and found[2] == "(으)로")
    return text + (after_vowel if open_form else after_consonant) + following[found.end() :]


def ending(text: str) -> Ending:
    """How the text ends when a Korean engineer reads it aloud. An aside in brackets is not read."""
    spoken = _ASIDE.sub("", text[-200:])
    found = _LAST_WORD.search(spoken)
    if not found:
        return "vowel"
    word = found[1]
    if word.isdigit():
        word = _DIGITS[int(word)]
    elif word in _UNITS and spoken[: found.start()].rstrip()[-1:].isdigit():
        word = _UNITS[word]
    elif word.isascii():
        if word[-1].islower() and not _SPELT.fullmatch(word.lower()):
            return _english(word.lower())
        word = _LETTERS.get(word[-1].lower(), "이")
    final = (ord(word[-1]) - ord("가")) % _FINALS
    return "vowel" if not final else "rieul" if final == _RIEUL else "consonant"


def _english(word: str) -> Ending:
    if word.endswith(("l", "le")):
        return "rieul"
    return "consonant" if _CLOSED.search(word) else "vowel"
