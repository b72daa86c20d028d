"""Bring the index in line with the files under some paths."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from rca.errors import InputError, RcaError
from rca.knowledge.index.backends import open_store
from rca.knowledge.index.chunk import Chunk
from rca.knowledge.index.embedding import Embedder, embedder, same_model
from rca.knowledge.index.store import Manifest
from rca.knowledge.ingest.documents import READERS, Metadata, parse, read_bytes
from rca.knowledge.ingest.sections import split
from rca.settings import Settings
from rca.settings.knowledge import NO_MODEL

BATCH = 256
HIDDEN = (".", "~$")  # the second is Word's lock on an open document
READING = 2  # raised when files are split differently, so that unchanged ones are read again

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, out of


@dataclass
class Outcome:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0  # written in this run
    unreadable: list[str] = field(default_factory=list)  # an earlier version stays in the index
    other_formats: list[Path] = field(default_factory=list)
    keywords_only: str = ""  # why
    embedded_again: bool = False


def index(
    settings: Settings,
    paths: Sequence[Path],
    defaults: Metadata | None = None,
    progress: Progress = lambda *_: None,
    remove: bool = False,
) -> Outcome:
    """With `remove`, drop what is under the paths, whether or not the files still exist."""
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(settings.data_dir / "knowledge.lock"):
            # Not resolved: a mounted ConfigMap's files link into a folder that each update renames.
            roots = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
            return _Run(settings, defaults or Metadata(), progress).run(roots, remove)
    except OSError as error:
        raise RcaError(f"{error.filename or settings.data_dir}: {error.strerror}") from error


class _Run:
    def __init__(self, settings: Settings, defaults: Metadata, progress: Progress) -> None:
        self._settings, self._defaults, self._progress = settings, defaults, progress
        self._store = open_store(settings)
        self._old = self._store.manifest()
        self._known = self._store.digests() if self._old else {}
        self._outcome = Outcome()

    def run(self, roots: list[Path], remove: bool) -> Outcome:
        outcome, known = self._outcome, self._known
        changed: dict[str, list[Chunk]] = {}
        if remove:
            gone = {s for s in known if any(map(Path(s).is_relative_to, roots))}
        else:
            changed, digests = self._read(roots)
            gone = self._gone(roots, digests) | {s for s, new in changed.items() if not new}
        changed = {source: chunks for source, chunks in changed.items() if chunks}
        gone &= known.keys()
        outcome.removed = len(gone)
        outcome.updated = len(changed.keys() & known)
        outcome.added = len(changed) - outcome.updated
        if self._old and remove:
            self._write({}, gone, None, self._old)
        elif self._old or changed:
            model = self._model()
            fingerprint = model.fingerprint() if model else []
            made_by = Manifest(model=model.name if model else "", fingerprint=fingerprint)
            self._write(changed, gone, model, made_by)
        return outcome

    def _read(self, roots: list[Path]) -> tuple[dict[str, list[Chunk]], set[str]]:
        """The chunks of each file that is new or changed, and the digests of all."""
        files = list(dict.fromkeys(file for root in roots for file in self._files(root)))
        salt = f"{READING}{self._defaults.model_dump_json()}".encode()
        changed, digests = {}, set()
        for done, path in enumerate(files):
            self._progress("Reading", done, len(files))
            try:
                if not str(path).isprintable():
                    raise InputError(f"{str(path)!a}: the name is not printable; rename the file")
                data = read_bytes(path)
                digests.add(digest := sha256(salt + data).hexdigest())
                if self._known.get(str(path)) == digest:
                    self._outcome.unchanged += 1
                else:
                    changed[str(path)] = split(path, *parse(path, data, self._defaults), digest)
            except InputError as error:
                self._outcome.unreadable.append(str(error))
        return changed, digests

    def _files(self, root: Path) -> Iterator[Path]:
        def unlisted(error: OSError) -> None:
            self._outcome.unreadable.append(f"{error.filename}: {error.strerror}")

        if not root.is_dir():
            yield root
            return
        walked = set()
        for folder, folders, names in os.walk(root, onerror=unlisted, followlinks=True):
            if (real := os.path.realpath(folder)) in walked:  # a link back to a folder above
                folders.clear()
                continue
            walked.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (
                Path(folder, name) for name in sorted(names) if not name.startswith(HIDDEN)
            ):
                if path.suffix.lower() in READERS:
                    yield path
                else:
                    self._outcome.other_formats.append(path)

    def _gone(self, roots: list[Path], digests: set[str]) -> set[str]:
        """Files deleted from under or beside what was given, and files that have moved into it.

        A path that is itself missing drops nothing: it may be a typo, or a share not yet mounted.
        """
        folders = [root for root in roots if root.is_dir()]
        beside = {root.parent for root in roots if root.is_file()}
        return {
            source
            for source, digest in self._known.items()
            if (
                digest in digests
                or Path(source).parent in beside
                or any(map(Path(source).is_relative_to, folders))
            )
            and _deleted(source)
        }

    def _model(self) -> Embedder | None:
        chosen = self._settings.knowledge.embedding
        self._progress("Loading the embedding model", 0, 1)
        try:
            model = embedder(chosen)
            model.fingerprint()
        except RcaError as error:
            if self._old and self._old.fingerprint and chosen.model != NO_MODEL:
                raise RcaError(
                    f"{error}. The index is unchanged; to drop its vectors and search by keywords, "
                    f'set knowledge.embedding.model to "{NO_MODEL}"'
                ) from error
            self._outcome.keywords_only = str(error)
            return None
        return model

    def _write(
        self,
        changed: dict[str, list[Chunk]],
        gone: set[str],
        model: Embedder | None,
        made_by: Manifest,
    ) -> None:
        outcome, old = self._outcome, self._old
        outcome.embedded_again = bool(old and not same_model(old.fingerprint, made_by.fingerprint))
        if not (changed or gone or outcome.embedded_again):
            return
        stale = gone | (changed.keys() & self._known)
        chunks = list(chain.from_iterable(changed.values()))
        if outcome.embedded_again:  # from the index itself, as the other files may be out of reach
            chunks += (c for c in self._store.chunks() if c.passage.source not in stale)
        empty = not old or outcome.embedded_again
        with self._store.draft(len(made_by.fingerprint), empty) as draft:
            draft.remove([] if empty else sorted(stale))
            for batch in _batches(chunks):
                self._progress("Indexing", outcome.passages, len(chunks))
                draft.add(batch, model.passages([c.text for c in batch]) if model else None)
                outcome.passages += len(batch)
            self._progress("Saving", len(chunks), len(chunks))
            documents = len(self._known) + outcome.added - outcome.removed
            draft.publish(
                made_by.model_copy(update={"documents": documents, "generation": uuid4().hex})
            )


def _deleted(source: str) -> bool:
    """Known to be absent. A file in a folder that cannot be entered is not."""
    try:
        Path(source).lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _batches(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    remaining = iter(chunks)
    while batch := list(islice(remaining, BATCH)):
        yield batch
