import shutil

import pytest

from rca.errors import RcaError
from rca.knowledge.index.backends import open_store
from rca.knowledge.index.store import Manifest
from rca.knowledge.ingest import indexing
from rca.knowledge.ingest.indexing import index
from rca.knowledge.search.hybrid import Searcher
from rca.state import MetadataFilter
from tests.knowledge.site import LICENCE, OTHERS, Site


def counts(outcome):
    return outcome.added, outcome.updated, outcome.removed, outcome.unchanged


def test_indexing_again_updates_what_changed_and_drops_what_was_deleted(any_site):
    assert counts(any_site.index(OTHERS)) == (3, 0, 0, 0)
    worker = Searcher(any_site.settings)
    worker.search(["tape"], MetadataFilter(), 5)
    assert any_site.index().passages == 0

    (any_site.folder / "dns.md").unlink()
    outcome = any_site.index({"backup.md": "# Backups\n\nNow in the cloud.", "new.md": LICENCE})
    assert counts(outcome) == (1, 1, 1, 1)
    found = worker.search(["cartridges lookups", "cloud"], MetadataFilter(), 5, "keywords")
    assert [[hit.passage.title for hit in hits] for hits in found.hits] == [[], ["Backups"]]
    assert found.manifest.documents == 3
    assert "dns.md" not in any_site.found("names do not resolve", halves="vectors")


def test_an_interrupted_run_leaves_the_old_index_serving(any_site, monkeypatch):
    any_site.index(OTHERS)
    monkeypatch.setattr(indexing, "BATCH", 1)

    def interrupt(doing, done, total):
        if doing == "Indexing" and done == 2:
            assert any_site.found("cartridges", halves="keywords") == ["backup.md"]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        any_site.index({"backup.md": LICENCE}, progress=interrupt)
    assert any_site.found("cartridges seat", halves="keywords") == ["backup.md"]
    assert any_site.found("seat", halves="keywords") == []
    assert counts(any_site.index()) == (0, 1, 0, 2)


def test_an_unreadable_file_is_named_and_keeps_its_earlier_version(site):
    site.index(OTHERS)
    outcome = site.index({"backup.md": b"caf\xe9 \xff", "bad.pdf": b"%PDF-1.4", "ok.md": LICENCE})
    assert [problem.split(": ")[0] for problem in outcome.unreadable] == [
        str(site.folder / name) for name in ("backup.md", "bad.pdf")
    ]
    assert set(site.found("cartridges seat")) == {"backup.md", "ok.md"}


def test_other_paths_are_left_alone_even_when_they_are_out_of_reach(site, tmp_path):
    share = tmp_path / "share"
    share.mkdir()
    (share / "licence.md").write_text(LICENCE)
    index(site.settings, [share])
    shutil.rmtree(share)
    site.index(OTHERS)
    assert "No such file" in index(site.settings, [share]).unreadable[0]
    assert site.found("seat") == ["licence.md"]
    assert index(site.settings, [share], remove=True).removed == 1
    assert site.found("seat") == []


def test_a_moved_folder_is_not_indexed_twice(site, tmp_path):
    site.index(OTHERS)
    moved = site.folder.rename(tmp_path / "moved")
    assert counts(index(site.settings, [moved])) == (3, 0, 3, 0)


def test_hidden_files_other_formats_and_link_loops_are_passed_over(site):
    (site.folder / "loop").symlink_to(site.folder)
    outcome = site.index({".git/x.md": LICENCE, "a.png": b"\x89", "ONE.MD": LICENCE, "e.md": ""})
    assert (outcome.added, outcome.unreadable) == (1, [])
    assert [path.name for path in outcome.other_formats] == ["a.png"]


def test_an_index_whose_last_document_is_gone_answers_with_nothing(any_site):
    any_site.index({"one.md": LICENCE})
    (any_site.folder / "one.md").unlink()
    assert any_site.index().removed == 1
    assert any_site.found("seat") == []


def test_secrets_never_enter_the_index(site):
    site.index({"db.md": "# Database\n\nConnect to postgres://app:hunter2secret@db:5432/app\n"})
    assert site.found("database") == ["db.md"]
    assert b"hunter2secret" not in (site.settings.data_dir / "knowledge.db").read_bytes()


def test_an_index_from_a_later_release_or_a_damaged_one_is_explained(site):
    site.index(OTHERS)
    with open_store(site.settings).draft(0, empty=False) as draft:
        draft.publish(Manifest(format=99))
    with pytest.raises(RcaError, match="later release"):
        site.found("tape")
    (site.settings.data_dir / "knowledge.db").write_bytes(b"x" * 4096)
    with pytest.raises(RcaError, match="delete it and run `rca index`"):
        site.index()


def test_vectors_are_added_once_a_model_is_there_and_not_lost_when_it_is_not(any_site, tmp_path):
    opensearch = any_site.settings.knowledge.opensearch.model_dump()
    without = Site(tmp_path, opensearch=opensearch, embedding={"model": str(tmp_path / "absent")})
    assert "absent" in without.index(OTHERS).keywords_only
    assert "without an embedding model" in any_site.search("tape").keywords_only

    assert any_site.index().embedded_again
    assert any_site.found("copier eats sheets")[0] == "printer.md"
    assert "absent" in without.search("tape").keywords_only
    assert without.found("tape") == ["backup.md"]
    with pytest.raises(RcaError, match="The index is unchanged"):
        without.index({"new.md": LICENCE})
