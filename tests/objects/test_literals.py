import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rca.catalog.literals import UNKNOWN, variants

ATOMS = st.sampled_from(["a", "b", r"\.", ".", r"\d", "[ab]", "[^a]", r"[(|\]]"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("{}|{}".format, inner, inner)
        | st.builds("(?:{}){}".format, inner, st.sampled_from(["", "?", "*", "+?", "{2}", "{0,1}"]))
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"(?i)(?P<side>read|write)s?\b", ["read ", "reads ", "write ", "writes "]),
        (r"\pL+ \p{Hangul}\x41[[:alpha:]]!", ["_ ___!"]),
        (r"a\Q(|\E{x}", ["a_{x}"]),
    ],
)
def test_variants(pattern, expected):
    assert [text.replace(UNKNOWN, "_") for text in variants(pattern)] == expected


@given(PATTERNS, st.data())
def test_whatever_a_pattern_matches_fits_one_of_its_variants(pattern, data):
    text = data.draw(st.from_regex(pattern, fullmatch=True, alphabet="ab.1(|]"))
    loose = (".*".join(map(re.escape, variant.split(UNKNOWN))) for variant in variants(pattern))
    assert any(re.fullmatch(one, text) for one in loose)
