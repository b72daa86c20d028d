"""Texts as vectors, from a local ONNX model or an OpenAI-compatible endpoint."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property

import numpy as np

from rca.errors import RcaError
from rca.knowledge.index.store import Encode, Manifest, Vectors
from rca.settings.knowledge import NO_MODEL, EmbeddingSettings

_SENTENCE = "A slow drive made the object store time out, and the pods restarted."
_IN_KOREAN = "느린 드라이브 때문에 오브젝트 스토리지가 시간 초과되었고 파드가 재시작되었습니다."
_RETRY_AFTER = 300  # seconds before a model that failed to load is tried again


class Embedder:
    def __init__(self, settings: EmbeddingSettings) -> None:
        if settings.model == NO_MODEL:
            raise RcaError(f'the embedding model is set to "{NO_MODEL}"')
        self.name = settings.model
        self._settings = settings
        self._encode = _encoder(settings)

    def passages(self, texts: Sequence[str]) -> Vectors:
        return self._unit([self._settings.passage_prefix + text for text in texts])

    def fingerprint(self) -> list[float]:
        return [float(x) for x in self.passages([_SENTENCE])[0]]

    def queries(self, texts: Sequence[str], index: Manifest) -> Vectors:
        """Refuses an index that another model made: nearness to its vectors would be chance."""
        asked = (self._settings.query_prefix + text for text in texts)
        vectors = self._unit([self._settings.passage_prefix + _SENTENCE, *asked])
        if not same_model(vectors[0].tolist(), index.fingerprint):
            raise RcaError(
                f"the index was made with another embedding model ({index.model}) than the one "
                f"now in use ({self.name}); `rca index` embeds it again"
            )
        return vectors[1:]

    def understands(self, text: str) -> bool:
        """To an English model all Korean texts are alike, so its nearest ones are noise."""
        letters = list(filter(str.isalpha, text))
        return 3 * sum(map(str.isascii, letters)) >= 2 * len(letters) or self._multilingual

    @cached_property
    def _multilingual(self) -> bool:
        english, korean = self.passages([_SENTENCE, _IN_KOREAN])
        return float(english @ korean) > 0.5

    def _unit(self, texts: Sequence[str]) -> Vectors:
        vectors = self._encode(texts)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise RcaError(f"{self.name} gave a vector that is zero or not a number")
        return np.asarray(vectors / lengths, np.float32)


def same_model(one: list[float], other: list[float]) -> bool:
    return len(one) == len(other) and (not one or float(np.dot(one, other)) > 0.995)


_loading: dict[str, tuple[float, Future[Embedder]]] = {}
_lock = threading.Lock()


def embedder(settings: EmbeddingSettings, patience: float | None = None) -> Embedder:
    """The process's one copy of the model. A download goes on after `patience` has run out."""
    if settings.url:
        return Embedder(settings)
    key = settings.model_dump_json()
    with _lock:
        began, future = _loading.get(key, (0.0, None))
        stale = time.monotonic() - began > _RETRY_AFTER
        if not future or (stale and future.done() and future.exception()):
            future = Future()
            _loading[key] = time.monotonic(), future
            # A daemon, so that a download which hangs cannot keep the command from ending.
            threading.Thread(target=_load, args=(settings, future), daemon=True).start()
        elif patience is not None:
            patience = max(0, began + patience - time.monotonic())
    try:
        return future.result(patience)
    except TimeoutError:
        raise RcaError(f"the embedding model {settings.model} is still loading") from None


def _load(settings: EmbeddingSettings, future: Future[Embedder]) -> None:
    try:
        model = Embedder(settings)
        model.fingerprint()  # a model that loads may still fail to run
        future.set_result(model)
    except RcaError as error:
        future.set_exception(error)
    except Exception as error:  # onnxruntime's errors share no base class
        cause = " ".join(str(error).split())[:200]
        future.set_exception(RcaError(f"cannot load the embedding model {settings.model}: {cause}"))


def _encoder(settings: EmbeddingSettings) -> Encode:
    if settings.url:
        from rca.knowledge.index import endpoint

        return endpoint.encoder(settings)

    from rca.knowledge.index import onnx

    return onnx.encoder(settings.model)
