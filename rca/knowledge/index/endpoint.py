"""Embeddings from an OpenAI-compatible endpoint."""

import json
import ssl
from collections.abc import Sequence

import httpx
import numpy as np

from rca.connection import headers, refused, unreachable
from rca.errors import RcaError
from rca.knowledge.index.store import Encode, Vectors
from rca.secrets import redact
from rca.settings.knowledge import EmbeddingSettings


def encoder(settings: EmbeddingSettings) -> Encode:
    url = f"{settings.url}/embeddings"

    def encode(texts: Sequence[str]) -> Vectors:
        rows = []
        with httpx.Client(
            headers=headers(settings), timeout=settings.timeout, verify=_tls(settings)
        ) as client:
            for at in range(0, len(texts), 32):
                asked = list(texts[at : at + 32])
                try:
                    reply = client.post(url, json={"model": settings.model, "input": asked})
                except httpx.HTTPError as error:
                    raise unreachable(url, error) from None
                if not reply.is_success:
                    raise refused(url, reply.status_code, redact(reply.text))
                rows.append(_vectors(url, reply.content, len(asked)))
        return np.concatenate(rows)

    return encode


def _tls(settings: EmbeddingSettings) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=settings.ca_file)
    if settings.cert_file:
        context.load_cert_chain(settings.cert_file, settings.key_file)
    if not settings.verify_tls:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _vectors(url: str, reply: bytes, count: int) -> Vectors:
    try:
        by_index = {item["index"]: item["embedding"] for item in json.loads(reply)["data"]}
        return np.array([by_index[i] for i in range(count)], np.float32).reshape(count, -1)
    except (ValueError, LookupError, TypeError):
        raise RcaError(f"{url} did not answer with one embedding for each text") from None
