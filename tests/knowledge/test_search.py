from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from rca.text.terms import terms
from tests.knowledge.site import LICENCE, OTHERS

KOREAN = {
    "disk.md": "# 디스크 장애\n\n## 증상\n\n드라이브가 오프라인으로 바뀌고 쓰기가 실패합니다.\n",
    "cert.md": "# 인증서\n\n## 증상\n\n인증서가 만료되어 접속이 거부됩니다.\n",
    "lock.md": "# 대기\n\n## 증상\n\n락이 풀리지 않아 요청이 멈춥니다.\n",
}


def labelled(**labels):
    front = "".join(f"{name}: {value}\n" for name, value in labels.items())
    return f"---\n{front}---\n# Slow drive\n\nWrites to the drive are slow.\n"


def test_meaning_exact_strings_and_korean_are_all_found(any_site):
    exact = {
        "licence.md": LICENCE,
        "scrambled.md": "# Vendor daemon\n\nThe daemon of the vendor: lease, seat, revoked seat.\n",
        "alert.md": "# MinioNodeDiskOffline\n\nPage the storage team.\n",
        "metric.md": "# Queue\n\nWatch `minio_api_requests_waiting_total`.\n",
        "words.md": "# MinIO API requests\n\nThe total of requests waiting on a node's disk.\n",
    }
    any_site.index(OTHERS | KOREAN | exact)
    first = {
        "seat lease revoked by the vendor daemon": "licence.md",
        "flx-4412": "licence.md",
        "MinioNodeDiskOffline": "alert.md",
        "minionodediskoffline": "alert.md",
        "minio_api_requests_waiting_total": "metric.md",
        "드라이브 오프라인": "disk.md",
        "인증서를 갱신": "cert.md",
        "락": "lock.md",
        "copier eats sheets": "printer.md",
    }
    assert {query: any_site.found(query)[0] for query in first} == first
    assert any_site.found("copier eats sheets", halves="keywords") == []
    for odd in ('"}} OR *:* \\ \x00', "the of", "x " * 5000):
        assert not any_site.search(odd).keywords_only


def test_a_query_finds_other_words_for_the_same_thing_in_either_language(any_site):
    any_site.index(OTHERS | KOREAN | {"oom.md": "# Node short of memory\n\nPods are evicted.\n"})
    first = {
        "노드 메모리가 모자라요": "oom.md",
        "RAM on a machine": "oom.md",
        "expired certificates": "cert.md",
    }
    assert {query: any_site.found(query, halves="keywords")[0] for query in first} == first
    assert any_site.found("노드 메모리가 모자라요")[0] == "oom.md"


def test_the_filter_binds_both_halves_and_passes_unlabelled_documents(any_site):
    any_site.index(
        {
            "plain.md": labelled(title="Slow"),
            "aistor.md": labelled(product="MinIO AIStor", component="storage", version="R2025"),
            "old.md": labelled(product="kubernetes", version="1.3"),
            "new.md": labelled(product="Kubernetes", version="1.30", document_type="incident"),
            **{f"ceph{n}.md": labelled(product="Ceph", component="osd") for n in range(30)},
        }
    )
    cases = [
        ({"product": ["AIStor"]}, {"plain.md", "aistor.md"}),
        ({"component": ["network"]}, {"plain.md", "old.md", "new.md"}),
        ({"document_type": ["incident"]}, {"new.md"}),
        (
            {"product": ["aistor", "kubernetes"], "version": {"kubernetes": "v1.30.4"}},
            {"plain.md", "aistor.md", "new.md"},
        ),
    ]
    for only, expected in cases:
        for halves in ("keywords", "vectors"):
            assert set(any_site.found("slow drive", halves=halves, limit=4, **only)) == expected


def test_results_are_best_first_with_at_most_two_from_a_document(site):
    long = "# Manual\n" + "".join(f"\n## Part {n}\n\nThe drive is slow.\n" for n in range(9))
    site.index({"manual.md": long} | {f"{n}.md": f"# Note\n\nA drive, {n}." for n in range(30)})
    (hits,) = site.search("slow drive").hits
    scores = [hit.passage.score for hit in hits]
    assert len(hits) == 20
    assert scores == sorted(scores, reverse=True)
    assert Counter(hit.passage.title for hit in hits)["Manual"] == 2


def test_a_name_is_found_whole_and_by_its_parts():
    assert set(terms("kube-proxy")) == set(terms("KubeProxy")) >= set(terms("kube proxies"))
    assert set(terms("etcdGRPCRequestsSlow")) >= set(terms("slow gRPC request"))


@given(st.text())
def test_a_term_is_one_token_to_any_backend(text):
    found = terms(text)
    assert " ".join(found).split() == found
