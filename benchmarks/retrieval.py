"""Recall on real runbooks, and speed on a large index.

    python -m benchmarks.retrieval recall RUNBOOKS [--opensearch] [--model FOLDER]
    python -m benchmarks.retrieval speed RUNBOOKS [--opensearch] [--passages 50000]

RUNBOOKS is a folder with the runbooks of github.com/prometheus-operator/runbooks. `--opensearch`
starts a server as the tests do.

`speed` takes the rate of indexing from real embeddings, on `--sample` passages. For the large
index, texts are the runbooks' own sentences dealt out at random, and each vector is a random blend
of three real ones: they lie where real vectors do, without an hour of embedding.
"""

import argparse
import random
import re
import statistics
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np

from rca.catalog import load_catalog
from rca.knowledge.index.backends import open_store
from rca.knowledge.index.chunk import Chunk, Labels
from rca.knowledge.index.embedding import embedder
from rca.knowledge.index.store import Manifest
from rca.knowledge.ingest.indexing import index
from rca.knowledge.search.hybrid import Halves
from rca.knowledge.search.retrieve import Retriever
from rca.settings import Settings
from rca.state import MetadataFilter, Passage
from testbed.recall import QUERIES, missed

PRODUCTS = ["kubernetes", "minio", "cilium", "ceph"]


def recall(args: argparse.Namespace, settings: Settings) -> None:
    index(settings, [args.runbooks])
    print("Queries with the right runbook in the top 5")
    for name, queries in QUERIES.items():
        right = {h: len(queries) - len(missed(settings, queries, h)) for h in get_args(Halves)}
        print(f"{name:16} of {len(queries):3}:", ", ".join(f"{h} {n}" for h, n in right.items()))


def speed(args: argparse.Namespace, settings: Settings) -> None:
    chance = random.Random(0)
    prose = " ".join(path.read_text() for path in sorted(args.runbooks.rglob("*.md")))
    sentences = re.findall(r"[A-Z][^.#`<:]{20,200}\.", " ".join(prose.split()))

    def paragraph() -> str:
        return " ".join(chance.choices(sentences, k=chance.randint(2, 10)))

    folder = settings.data_dir / "documents"
    folder.mkdir()
    for n in range(args.sample // 10):
        parts = "".join(f"\n## Part {part}\n\n{paragraph()}\n" for part in range(10))
        (folder / f"{n}.md").write_text(f"# Document {n}\n{parts}")
    model = embedder(settings.knowledge.embedding)
    began = time.perf_counter()
    written = index(settings, [folder]).passages
    indexing = written / (time.perf_counter() - began)
    store = open_store(settings)
    store.manifest()
    texts = [chunk.text for chunk in store.chunks()]
    began = time.perf_counter()
    real = model.passages(texts)
    alone = len(texts) / (time.perf_counter() - began)
    print(f"{written} passages: the model alone {alone:.0f}/s, indexing {indexing:.0f}/s", end=" ")
    print(f"({indexing / alone:.0%})")

    def batches() -> Iterator[list[Chunk]]:
        for start in range(0, args.passages, 500):
            yield [_chunk(n, paragraph()) for n in range(start, min(start + 500, args.passages))]

    numbers = np.random.default_rng(0)
    began = time.perf_counter()
    with store.draft(real.shape[1], empty=True) as draft:
        for batch in batches():
            chosen = real[numbers.integers(len(real), size=(len(batch), 3))]
            blend = (chosen * numbers.random((len(batch), 3, 1), np.float32)).sum(axis=1)
            draft.add(batch, blend / np.linalg.norm(blend, axis=1, keepdims=True))
        draft.publish(Manifest(model=model.name, fingerprint=model.fingerprint()))
    storing = time.perf_counter() - began
    share = 1 / (1 + storing * alone / args.passages)
    print(f"{args.passages} passages stored in {storing:.0f} s; with embedding, {share:.0%}")

    retriever, only = Retriever(settings, load_catalog()), MetadataFilter(product=PRODUCTS[:3])
    times = []
    for _ in range(60):
        queries = chance.sample(list(QUERIES["tuning"]), 12)
        began = time.perf_counter()
        _, (source,) = retriever.initial(queries, only)
        times.append(1000 * (time.perf_counter() - began))
        if source.status != "ok":
            raise SystemExit(source.detail)
    warm = times[20:]
    print(f"12 queries in one retrieval: first {times[0]:.0f} ms; after 20,", end=" ")
    print(f"median {statistics.median(warm):.0f} ms, slowest {max(warm):.0f} ms")


def _chunk(n: int, content: str) -> Chunk:
    name = f"Document {n // 10}"
    passage = Passage(document_id=name, title=name, content=content, source=name)
    return Chunk(passage=passage, labels=Labels(product=[PRODUCTS[n // 10 % len(PRODUCTS)]]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["recall", "speed"])
    parser.add_argument("runbooks", type=Path)
    parser.add_argument("--opensearch", action="store_true")
    parser.add_argument("--model", help="another embedding model, as a folder or OWNER/NAME")
    parser.add_argument("--passages", type=int, default=50_000)
    parser.add_argument("--sample", type=int, default=1000)
    args = parser.parse_args()

    from testbed.opensearch import opensearch_server

    server = opensearch_server("-Xms1g -Xmx1g") if args.opensearch else nullcontext("")
    with server as url, TemporaryDirectory() as folder:
        embedding = {"model": args.model} if args.model else {}
        knowledge = {"opensearch": {"url": url}, "embedding": embedding}
        values = {"data_dir": folder, "knowledge": knowledge}
        (recall if args.what == "recall" else speed)(args, Settings.model_validate(values))


if __name__ == "__main__":
    main()
