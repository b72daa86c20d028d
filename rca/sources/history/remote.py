"""Reading the record from `rca serve`, for a worker or a command that lacks its disk."""

from collections.abc import Sequence
from urllib.parse import quote

import httpx

from rca.connection import SourceError, headers, refused, tls_context, unreachable
from rca.settings.sources import HistorySettings
from rca.sources.history.store import Recalled, Spell


def recall(
    settings: HistorySettings, cluster: str, namespaces: Sequence[str], span: tuple[float, float]
) -> Recalled | None:
    since, moment = span
    try:
        reply = httpx.get(
            f"{settings.url}/history/{quote(cluster, safe='')}",
            params={"since": since, "moment": moment, "namespace": list(namespaces)},
            headers=headers(settings),
            verify=tls_context(settings) if settings.url.startswith("https") else False,
            timeout=settings.timeout,
        )
    except httpx.HTTPError as error:
        raise unreachable(settings.url, error) from None
    if not reply.is_success:
        raise refused(settings.url, reply.status_code, reply.reason_phrase)
    try:
        found = reply.json()
        if not found:
            return None
        return Recalled(**found | {"spells": [Spell(*spell) for spell in found["spells"]]})
    except (ValueError, TypeError, KeyError):
        raise SourceError(f"{settings.url} did not answer as `rca serve` does") from None
