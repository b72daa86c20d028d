import json

import pytest

from rca.cli import main
from rca.runs.store import Store
from tests.knowledge.site import LICENCE, OTHERS, incident


@pytest.fixture
def rca(site, monkeypatch, capsys):
    monkeypatch.setenv("RCA_DATA_DIR", str(site.settings.data_dir))
    monkeypatch.setenv("RCA_KNOWLEDGE__EMBEDDING__MODEL", "none")
    return lambda *words: (main(None, list(map(str, words))), *capsys.readouterr())


def test_index_then_search(rca, site):
    site.write(OTHERS | {"licence.md": LICENCE + "\x1b[2J", "bad.pdf": b"x"})
    status, out, err = rca("index", site.folder, "--product", "billing", "--version", "2.1")
    assert status == 2
    assert "4 added" in out
    assert "bad.pdf: not a readable PDF" in err

    status, out, err = rca("search", "FLX-4412", "--json")
    best = json.loads(out)[0]
    assert (status, best["source"]) == (0, str(site.folder / "licence.md"))
    assert best.keys() >= {"document_id", "title", "section", "content", "score"}
    assert "keywords only" in err
    assert rca("search", "seat", "--version", "3.0")[1] == "Nothing matches.\n"
    assert "late. \\x1b[2J" in rca("search", "finance", "team")[1]


def test_with_no_index_the_built_in_runbooks_are_searched(rca):
    status, out, err = rca("search", "one drive is slow", "--json")
    assert status == 0
    assert "runbook:slow_drive" in [hit["document_id"] for hit in json.loads(out)[:3]]
    assert "built-in" in err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["search", " "], "empty"),
        (["search", "x", "-n", "0"], "--limit"),
        (["index", "absent"], "No such file"),
        (["index", "--remove", "absent"], "nothing is indexed"),
        (["confirm", "INC-9"], "rca list"),
    ],
)
def test_bad_input_is_one_line(rca, words, said):
    status, out, err = rca(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert said in err


def test_only_a_confirmed_result_is_indexed_and_confirming_again_replaces_it(rca, site):
    state = site.investigate(incident("INFO seat lease renewed", id="../INC 1"))
    state.workflow.status = "completed"
    Store(site.settings.data_dir).save(state)
    status, _, err = rca("confirm", "../INC 1")
    assert status == 2
    assert "inconclusive; give the cause with --cause" in err
    assert not (site.settings.data_dir / "knowledge.db").exists()

    for cause in ("Gremlins did it", "The standby took over"):
        assert rca("confirm", "../INC 1", "--cause", cause)[0] == 0
    assert len(list((site.settings.data_dir / "incidents").iterdir())) == 1
    assert site.found("gremlins") == []
    (hit,) = json.loads(rca("search", "standby", "--type", "incident", "--json")[1])
    assert hit["content"] == "The standby took over"
