"""What a value looks like by itself: absent, made of words, or random."""

import re
from functools import lru_cache
from itertools import pairwise

MASK = "[redacted]"

Span = tuple[int, int]

NO_VALUE = re.compile(
    r"(?i)(?:yes|no|on|off|true|false|null|none|nil|<nil>|eof|empty|missing|required|invalid"
    r"|expired|unauthorized|forbidden|denied|failed|enabled|disabled|\*+|[{\[]?|[|>][+-]?"
    r"|\$\{\w+\}|\$\(\w+\)|(?-i:\$[A-Z_]+)|\[redacted\].*)[)}\].:]*"
)
HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+")
MADE_UP = r"[\w!#$%^&*@?+]{7,64}+"  # the characters of a password; `is_made_up` judges them

# For each letter, those that commonly follow it in technical English: 95% of all pairs.
_FOLLOWERS = (
    "a:bcdgiklmnprstuvy b:aeilosu c:acehiklortu d:adeilosu e:acdefgilmnpqrstvwx f:aefilou "
    "g:aehinrsu h:aeiort i:abcdefglmnoprstvz j:aeosu k:aeis l:adeilostuy m:abeimopsu "
    "n:acdefginostuv o:abcdgiklmnoprstuvw p:aehiloprstu q:lu r:acdegikmnorstuvy s:acehilopqstuy "
    "t:acehiloprstuy u:abceilmnprst v:aeio w:aehinor x:cept y:nps z:aeo"
)
_COMMON_PAIRS = {entry[0] + letter for entry in _FOLLOWERS.split() for letter in entry[2:]}

_QUANTITY = re.compile(r"[+-]?(?:\d{1,10}(?:\.\d+)?[A-Za-zµ%]{0,3}){1,3}")
_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z]))+\d?|[A-Za-z]\d{1,2}[a-z]?|\d{1,5}")


@lru_cache(8192)
def wordiness(text: str) -> float:
    """The share of neighbouring characters that could stand together in a word or a number.

    It is about 0.2 for random letters and digits, and above 0.7 for names in camel case.
    """
    natural = sum(
        (a.isdigit() and b.isdigit())
        or ((a + b).lower() in _COMMON_PAIRS and (a.isupper() or b.islower()))
        for a, b in pairwise(text)
    )
    return natural / max(len(text) - 1, 1)


def is_ordinary(value: str) -> bool:
    """A quantity, a path, or words such as `orders.created`: a setting, and not a generated key."""
    if _QUANTITY.fullmatch(value) or re.fullmatch(r"\.{0,2}/[a-z][\w./-]*", value):
        return True
    pieces = [piece for piece in re.split(r"[\s\-_./:,=*#{}()\[\]]+", value[:200]) if piece]
    return all(
        _WORD.fullmatch(piece) and (len(piece) < 10 or wordiness(piece) >= 0.5) for piece in pieces
    )


def is_made_up(word: str) -> bool:
    """Like a password that a person makes: a word with digits, and perhaps symbols."""
    return bool(
        re.fullmatch(rf"(?=\w*[A-Za-z]{{3}})(?=.*\d){MADE_UP}", word)
        and not (is_ordinary(word) or HEX.fullmatch(word))
    )
