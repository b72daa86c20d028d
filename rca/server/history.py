"""The record of changes, for workers and commands that lack this server's disk."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query

from rca.server.parts import Using
from rca.sources.history import store

router = APIRouter()

Seconds = Annotated[float, Query(ge=0, le=2**33, description="Unix seconds")]


@router.get("/history/{cluster}")
async def get_history(
    cluster: str,
    since: Seconds,
    moment: Seconds,
    parts: Using,
    namespace: Annotated[list[str] | None, Query()] = None,
) -> dict[str, Any] | None:
    """What `sources.kubernetes.history.url` reads. `cluster` is the UID of kube-system."""
    settings = parts.settings.sources.kubernetes.history
    if not (settings.enabled and settings.folder):
        return None
    path = store.path_for(settings.folder, cluster)
    recalled = await asyncio.to_thread(store.recall, path, namespace or (), since, moment)
    return recalled._asdict() if recalled else None
