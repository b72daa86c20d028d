import subprocess
import sys

import pytest

from rca.catalog import load_catalog
from rca.knowledge.ingest.incidents import incident_document
from rca.knowledge.search.shipped import shipped_runbooks
from rca.sources.fake.demo import demo_document
from rca.state.rag import SHIPPED
from testbed.command import ROOT
from tests.knowledge.site import LICENCE, OTHERS, incident

LOST = "ERROR FLX-4412 seat lease revoked by the vendor daemon"
NOISE = "ERROR thumbnail cache eviction failed for tenant acme"


def site_passages(state, ids):
    passages = (*state.rag.initial_results, *state.rag.targeted_results)
    return {p.id: p for p in passages if p.id in ids and p.source != SHIPPED}


def confirm(site, state, cause="", fix=""):
    _, document = incident_document(load_catalog(), state, cause, fix)
    site.index({"past.md": document})


def test_a_cause_outside_the_catalog_is_found_only_with_its_runbook(site):
    site.index(OTHERS)
    before = site.investigate(incident(LOST, NOISE))
    assert "only licence seat" not in before.rca.root_cause
    assert all(h.author == "catalog" and not h.documents for h in before.hypotheses)

    site.index({"licence.md": LICENCE})
    state = site.investigate(incident(LOST, NOISE))
    best = state.hypotheses[0]
    assert (state.rca.verdict, state.confidence.level) == ("identified", "MEDIUM")
    assert (best.author, best.cause, best.entity.name) == ("runbook", "other", "billing-0")
    assert "billing-0" in state.rca.root_cause
    assert "checked out the only licence seat" in state.rca.root_cause
    assert [e.raw for e in state.evidence if e.id in best.supporting_evidence] == [LOST]
    (fix,) = [a for a in state.actions if a.command == "lmremove billing-seat standby-host"]
    (cited,) = site_passages(state, fix.cites).values()
    assert (fix.type, cited.section) == ("mitigation", "Mitigation")
    assert cited.id in state.rca.documents


def test_an_unrelated_best_hit_is_irrelevant_and_cited_nowhere(site):
    site.index({"cache.md": "# Browser cache\n\n## Fix\n\n- Clear the cache when a page failed."})
    state = site.investigate(incident(NOISE))
    (hit,) = [p for p in state.rag.initial_results if p.source != SHIPPED]
    assert [r.classification for r in state.rag.evidence if r.id == hit.id] == ["IRRELEVANT"]
    assert hit.id not in state.model_dump_json(exclude={"rag"})


@pytest.mark.parametrize(
    "runbook",
    [
        f"# Licence noise\n\nThe line `{LOST}` is harmless.",
        f"---\nproduct: Ceph\n---\n{LICENCE}",
        f"---\nproduct: kubernetes\nversion: 1.19\n---\n{LICENCE}",
    ],
)
def test_a_runbook_that_does_not_apply_raises_nothing(site, runbook):
    site.index({"a.md": runbook})
    environment = {"storage": "AIStor", "kubernetes_version": "1.33"}
    state = site.investigate(incident(LOST, environment=environment))
    assert "runbook" not in {item.author for item in (*state.hypotheses, *state.actions)}


def test_a_runbook_for_a_product_that_the_incident_touches_passes_the_filter(site):
    site.index({"a.md": f"---\nproduct: Billing\n---\n{LICENCE}"})
    state = site.investigate(incident(LOST, environment={"storage": "AIStor"}))
    assert state.hypotheses[0].author == "runbook"


def test_a_site_runbook_adds_its_steps_to_a_cause_in_the_catalog(site):
    title = load_catalog().modes["slow_drive"].title
    site.index(OTHERS | {"ours.md": f"# {title}\n\n## Mitigation\n\n- Call the rack team on 4711."})
    state = site.investigate(demo_document("slow_drive"))
    assert state.hypotheses[0].cause == "slow_drive"
    assert [a.action for a in state.actions if a.author == "runbook"] == [
        "Call the rack team on 4711."
    ]
    ids = {(p.document_id, p.section): p.id for p in state.rag.initial_results}
    for passage in state.rag.targeted_results:
        assert ids.setdefault((passage.document_id, passage.section), passage.id) == passage.id
    assert len(set(ids.values())) == len(ids)


def test_the_next_incident_like_a_confirmed_one_cites_it(site):
    lines = [LOST, "ERROR invoice batch 17 abandoned", NOISE]
    confirm(site, site.investigate(incident(*lines)), "The standby took the seat.", "Stop it.")

    again = site.investigate(incident(LOST, lines[1].replace("17", "93"), id="2", pod="billing-1"))
    assert again.rca.verdict == "identified"
    assert "billing-1" in again.rca.root_cause
    assert "The standby took the seat" in again.rca.root_cause
    assert {p.title for p in site_passages(again, again.rca.documents).values()} == {
        "Incident INC-1"
    }
    assert "Stop it." in [action.action for action in again.actions]

    only_the_noise = site.investigate(incident(NOISE, id="3"))
    assert "standby" not in only_the_noise.model_dump_json(exclude={"rag"})


def test_confirming_a_runbooks_cause_adds_a_citation_and_no_rival(site):
    site.index({"licence.md": LICENCE})
    confirm(site, site.investigate(incident(LOST)))
    state = site.investigate(incident(LOST, id="2"))
    (proposed,) = [h for h in state.hypotheses if h.author == "runbook"]
    cited = site_passages(state, proposed.documents).values()
    assert {p.document_type for p in cited} == {"troubleshooting", "incident"}
    assert "lmremove billing-seat standby-host" in [action.command for action in state.actions]


@pytest.mark.parametrize("line", [LOST, LOST.replace("ERROR", "INFO")])
def test_a_runbook_explains_a_crash_that_the_catalog_only_sees(site, line):
    site.index({"licence.md": LICENCE.replace("stop issuing invoices", "crash")})
    crash = {"type": "event", "entity": "billing-0", "name": "BackOff"}
    crash["raw"] = "Back-off restarting failed container billing"
    state = site.investigate(incident(line, events=[crash]))
    best, *others = state.hypotheses
    assert (state.rca.verdict, best.author) == ("identified", "runbook")
    assert all(h.effect_of == best.id for h in others if h.status == "SUPPORTED")


def test_a_stray_line_in_a_healthy_log_raises_nothing(site, tmp_path):
    site.index({"licence.md": LICENCE})
    log = tmp_path / "snapshot/finance/billing-0/logs.txt"
    log.parent.mkdir(parents=True)

    def authors(times):
        lines = ["INFO invoice sent"] * 40 + [LOST] * times
        log.write_text("".join(f"2026-03-01T10:{n:02}:00Z {s}\n" for n, s in enumerate(lines)))
        return {h.author for h in site.investigate(tmp_path / "snapshot").hypotheses}

    assert "runbook" not in authors(1)
    assert "runbook" in authors(8)


def test_a_confirmed_catalog_cause_is_cited_for_that_cause_alone(site):
    confirm(site, site.investigate(demo_document("slow_drive")))
    same = site.investigate(demo_document("slow_drive"))
    assert {p.cause for p in site_passages(same, same.rca.documents).values()} == {"slow_drive"}
    other = site.investigate(demo_document("network_partition"))
    assert not site_passages(other, [id_ for h in other.hypotheses for id_ in h.documents])


def test_every_failure_mode_has_a_runbook_that_its_title_finds():
    catalog = load_catalog()
    for mode in catalog.modes.values():
        assert mode.meaning, mode.id
        assert mode.id in [m.id for m, _ in shipped_runbooks(catalog).search(mode.title, 5)]


def test_with_no_index_no_model_is_loaded_and_coverage_says_so():
    program = """
import sys
from tests.knowledge.site import incident
from testbed.direct import investigate
print(investigate(incident("ERROR odd")).coverage.sources[-1].detail)
print([m for m in ("onnxruntime", "huggingface_hub", "opensearchpy") if m in sys.modules])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert printed == "no index, so only the built-in runbooks were searched\n[]\n"
