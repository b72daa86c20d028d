"""What a span's attributes mean, by OpenTelemetry's and OpenTracing's conventions."""

from collections.abc import Mapping
from typing import Any

from rca.state.raw import Process

Attributes = Mapping[str, Any]

KINDS = ("", "internal", "server", "client", "producer", "consumer")  # in OTLP's order
LONGEST_ERROR = 300  # characters

_HTTP_STATUS = ("http.response.status_code", "http.status_code")
_MESSAGES = ("otel.status_description", "exception.message", "error.message", "message")
_ERROR_TYPES = ("exception.type", "error.type", "error.kind")
_PEERS = ("peer.service", "server.address", "net.peer.name", "peer.hostname")

OF_ANY_SPAN = frozenset((*_HTTP_STATUS, *_PEERS))  # all that is read of a span with no error


def process_of(service: str, attributes: Attributes, origin: str) -> Process:
    return Process(
        service or "unknown_service",
        _first(attributes, "k8s.namespace.name"),
        _first(attributes, "k8s.pod.name"),
        _first(attributes, "k8s.node.name"),
        origin,
        _first(attributes, "k8s.cluster.name"),
    )


def error_of(failed: bool, message: str, attributes: Attributes) -> str:
    """Why the span failed; empty if it did not. `attributes` includes those of its events."""
    status = _first(attributes, *_HTTP_STATUS)
    # A 4xx marks a client's span as failed, but it is the server's proper answer.
    if status.startswith("4") or not (failed or status.startswith("5")):
        return ""
    said = message or _first(attributes, *_MESSAGES) or _first(attributes, *_ERROR_TYPES)
    fallback = f"HTTP {status}" if status else "no reason given"
    return (fallback if said in ("", status) else said)[:LONGEST_ERROR]


def peer_of(kind: str, attributes: Attributes) -> str:
    return _first(attributes, *_PEERS) if kind == "client" else ""


def _first(attributes: Attributes, *keys: str) -> str:
    for key in keys:
        if value := attributes.get(key):
            return str(value)
    return ""
