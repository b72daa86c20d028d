"""Properties of the checks on the model's sentences."""

from hypothesis import given
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.llm.grounding import Facts
from rca.reason.case import Case

VERDICT = "The seat licence has lapsed, so the server does not grant a checkout."
STEP = "Jobs are aborted after 30 seconds."
FACTS = Facts(Case(load_catalog(), []), [STEP], VERDICT)


def test_the_facts_bear_themselves_out():
    assert FACTS.bear_out(VERDICT)
    assert FACTS.bear_out(STEP)


@given(
    st.lists(st.sampled_from(f"{VERDICT} {STEP} because and not".split()), max_size=12),
    st.sampled_from(["DNS", "firmware", "memory", "방화벽", "rack-7", "10.0.0.7", "45"]),
    st.data(),
)
def test_no_wording_lets_in_what_the_facts_lack(known, foreign, data):
    assert not FACTS.bear_out(" ".join(data.draw(st.permutations([*known, foreign]))))
