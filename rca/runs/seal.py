"""Encrypting payloads, for an embedded server whose ports every user of the machine can reach.

Without the key, another user can read no evidence and can give a worker no input.
"""

import dataclasses
import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from google.protobuf.json_format import MessageToDict, ParseDict
from temporalio.api.common.v1 import Payload
from temporalio.api.failure.v1 import Failure
from temporalio.client import Client
from temporalio.converter import (
    DefaultFailureConverterWithEncodedAttributes,
    PayloadCodec,
    PayloadConverter,
)

from rca.errors import RcaError

ENCRYPTED = {"encoding": b"binary/encrypted"}
NONCE_BYTES = 12


class Seal(PayloadCodec):
    def __init__(self, path: Path) -> None:
        try:
            key, *older = path.read_text().split()
            self._cipher = AESGCM(bytes.fromhex(key))
        except ValueError:
            raise RcaError(f"{path} is damaged; delete it and history.db beside it") from None
        self._older = set(older)

    @staticmethod
    async def create(path: Path, client: Client) -> None:
        """Make the key, unless another command has just done so.

        Runs that are open now began without it. The digests of their payloads are kept with it, so
        that those payloads, and no others, are accepted unencrypted.
        """
        lines = [AESGCM.generate_key(256).hex()]
        async for run in client.list_workflows("ExecutionStatus = 'Running'"):
            history = await client.get_workflow_handle(run.id, run_id=run.run_id).fetch_history()
            lines += map(_digest, _payloads_in(history.to_json()))
        draft = path.with_suffix(f".{os.getpid()}")
        draft.touch(0o600)
        draft.write_text("\n".join(lines))
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            pass
        finally:
            draft.unlink()

    def applied_to(self, client: Client) -> Client:
        config = client.config()
        config["data_converter"] = dataclasses.replace(
            client.data_converter, payload_codec=self, failure_converter_class=_Failures
        )
        return Client(**config)

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return list(map(self._seal, payloads))

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        for payload in payloads:
            if payload.metadata != ENCRYPTED and _digest(payload) not in self._older:
                raise RcaError("refused a payload that this data folder's owner did not write")
        return list(map(self._open, payloads))

    def open_json(self, reply: bytes) -> bytes:
        """A reply of the UI's API, with each payload in it readable."""

        def opened(node: dict[str, Any]) -> dict[str, Any]:
            return (
                MessageToDict(self._open(ParseDict(node, Payload()))) if _is_payload(node) else node
            )

        return json.dumps(json.loads(reply, object_hook=opened)).encode() if reply else reply

    def _seal(self, payload: Payload) -> Payload:
        nonce = os.urandom(NONCE_BYTES)
        sealed = self._cipher.encrypt(nonce, payload.SerializeToString(), None)
        return Payload(metadata=ENCRYPTED, data=nonce + sealed)

    def _open(self, payload: Payload) -> Payload:
        if payload.metadata != ENCRYPTED:
            return payload
        nonce, sealed = payload.data[:NONCE_BYTES], payload.data[NONCE_BYTES:]
        return Payload.FromString(self._cipher.decrypt(nonce, sealed, None))


class _Failures(DefaultFailureConverterWithEncodedAttributes):
    def from_failure(self, failure: Failure, payload_converter: PayloadConverter) -> BaseException:
        """Text that was not encrypted could be anyone's, and would be quoted to the channels."""
        if not failure.HasField("encoded_attributes"):
            kind = failure.WhichOneof("failure_info") or "unknown"
            failure.message = kind.removesuffix("_failure_info").replace("_", " ")
            failure.stack_trace = ""
        if failure.HasField("application_failure_info"):
            named = failure.application_failure_info
            named.type = named.type if named.type.isidentifier() else ""
        return super().from_failure(failure, payload_converter)


def _is_payload(node: dict[str, Any]) -> bool:
    return node.keys() <= {"metadata", "data"} and "encoding" in node.get("metadata", ())


def _payloads_in(text: str) -> Iterable[Payload]:
    nodes: list[dict[str, Any]] = []

    def noted(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    json.loads(text, object_hook=noted)
    return (ParseDict(node, Payload()) for node in nodes if _is_payload(node))


def _digest(payload: Payload) -> str:
    return hashlib.sha256(payload.SerializeToString(deterministic=True)).hexdigest()
