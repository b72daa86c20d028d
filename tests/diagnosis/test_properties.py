"""What holds for any incident."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog.signals import Test as Condition
from rca.detect.metrics.anomaly import judge
from rca.detect.metrics.curves import Curve
from rca.state import CLUSTER
from testbed.direct import investigate
from testbed.disguise import disguise
from testbed.faults import FAULTS

ID = re.compile(r"\b(?:EV|SYM|RAG|HYP|CAUSE|ACTION)-\d{3,}\b")
modes = st.sampled_from(sorted(FAULTS))


@settings(max_examples=40)
@given(
    st.lists(modes, min_size=1, max_size=3), st.randoms(use_true_random=False), st.floats(0, 0.6)
)
def test_every_cited_id_exists(tmp_path_factory, mix, rng, loss):
    """Over mixtures of faults, with a random share of the series lost."""
    scene, *others = (FAULTS[mode][0]() for mode in mix)
    for other in others:
        scene.series |= {key: v for key, v in other.series.items() if len(set(v)) > 1}
        scene.lines |= other.lines
        scene.files |= other.files
        scene.calls += other.calls
    lost = rng.sample(list(scene.series), int(loss * len(scene.series)))
    scene.series = {key: values for key, values in scene.series.items() if key not in lost}
    state = scene.investigate(tmp_path_factory.mktemp("scene"))

    owned = [
        *state.evidence,
        *state.symptoms,
        *state.hypotheses,
        *state.causal_chain,
        *state.actions,
    ]
    ids = [item.id for item in owned]
    passages = {p.id for p in state.rag.initial_results + state.rag.targeted_results}
    assert len(ids) == len(set(ids))
    assert set(ID.findall(state.model_dump_json())) <= {*ids, *passages}


@settings(max_examples=25)
@given(modes, st.integers(0, 1000))
def test_names_times_and_order_do_not_matter(tmp_path_factory, mode, seed):
    plain, disguised = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("disguised")
    rename = disguise(FAULTS[mode][0]().write(plain), disguised, seed)
    best = investigate(disguised).hypotheses[0]
    assert (best.cause, best.entity.name) == (mode, rename(FAULTS[mode][1]))


def trace(values):
    times = [15.0 * i for i in range(len(values))]
    return Curve(CLUSTER, {}, times, values, "", (times[0], times[-1]))


noise = st.lists(st.floats(1, 2), min_size=24, max_size=60)
scales = st.floats(1e-6, 1e9)


@given(noise, scales)
def test_noise_is_normal_at_any_scale(values, scale):
    steady = trace([value * scale for value in values])
    assert judge(steady, Condition(rises=3), [], steady.times[-1]).standing == "normal"


@given(noise, scales, st.integers(3, 8))
def test_a_step_is_found_where_it_begins(values, scale, length):
    stepped = trace([value * scale for value in [*values, *[20] * length]])
    found = judge(stepped, Condition(rises=3), [], stepped.times[-1])
    assert (found.standing, found.onset) == ("abnormal", stepped.times[len(values)])
