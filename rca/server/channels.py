"""Posting messages. No error names the address: errors are stored, shown and logged."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import quote

import httpx

from rca.runs.alert_contract import Channel
from rca.server.messages import Message, for_slack
from rca.server.metrics import Metrics
from rca.server.outbox import Outbox
from rca.settings import Settings
from rca.settings.server import ServerSettings

log = logging.getLogger(__name__)

SLACK_PACE = 1.0  # seconds between two messages; Slack refuses more
ATTEMPT_SECONDS = 15
POLL_SECONDS = 0.5
LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 600

# Loading certificates would stall the webhook, so it is done once, in a thread.
_trust = cache(httpx.create_ssl_context)


class DeliveryError(Exception):
    def __init__(self, reason: str, *, final: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.final = final
        self.retry_after = retry_after


def configured(settings: ServerSettings) -> list[Channel]:
    addresses: dict[Channel, object] = {
        "slack": settings.slack_url,
        "webhook": settings.webhook_url,
    }
    return [channel for channel, address in addresses.items() if address]


class Courier:
    """Carries one channel's messages, one at a time, so a channel holds up nothing but itself."""

    def __init__(
        self, channel: Channel, settings: Settings, outbox: Outbox, metrics: Metrics
    ) -> None:
        self._channel, self._settings = channel, settings
        self._outbox, self._metrics = outbox, metrics
        self._failures = 0  # in a row
        self.sending = asyncio.Lock()  # whoever stops the courier takes this first

    async def deliver_next(self) -> None:
        """Make one attempt, if any is due, and wait until another may be made."""
        channel, news = self._channel, self._outbox.news[self._channel]
        news.clear()
        # People read Slack. The webhook's receiver is a program, which expects every investigation.
        if not (letters := self._outbox.next(channel, merge=channel == "slack")):
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), POLL_SECONDS)
            return
        messages = [letter.message for letter in letters]
        facts = {"investigation": messages[0].id, "channel": channel, "listed": len(letters)}
        pause = SLACK_PACE if channel == "slack" else 0
        async with self.sending:
            try:
                await self._post(messages)
            except DeliveryError as error:
                self._outbox.failed(channel, letters, str(error), final=error.final)
                self._metrics.deliveries.labels(channel, "failed").inc()
                log.error("delivery failed", extra=facts | {"cause": str(error)})
                if not error.final:
                    self._failures += 1
                    pause = max(pause, error.retry_after or min(self._failures, LONGEST_BACKOFF))
            else:
                self._failures = 0
                self._outbox.arrived(channel, letters)
                self._metrics.deliveries.labels(channel, "sent").inc()
                log.info("delivered", extra=facts)
        await asyncio.sleep(pause)

    async def _post(self, messages: Sequence[Message]) -> None:
        server, channel, first, headers = self._settings.server, self._channel, messages[0], {}
        if channel == "slack":
            address, body = server.slack_url, for_slack(messages, self._settings)
        else:
            address, body = server.webhook_url, first.model_dump(mode="json")
            headers["Idempotency-Key"] = f"{quote(first.id)}/{first.revision}"
            if server.webhook_token:
                headers["Authorization"] = f"Bearer {server.webhook_token.get_secret_value()}"
        trust = await asyncio.to_thread(_trust)
        try:
            # httpx's own limit is for each read, which a reply that trickles never reaches.
            async with (
                asyncio.timeout(ATTEMPT_SECONDS),
                httpx.AsyncClient(timeout=None, verify=trust) as client,
            ):
                reply = await client.post(address.get_secret_value(), json=body, headers=headers)
        except TimeoutError:
            raise DeliveryError(f"{channel} did not answer in {ATTEMPT_SECONDS} s") from None
        except httpx.HTTPError as error:
            raise DeliveryError(f"{channel} could not be reached: {type(error).__name__}") from None
        if not reply.is_success:
            raise DeliveryError(
                f"{channel} answered {reply.status_code} {reply.reason_phrase}",
                final=not reply.is_server_error and reply.status_code not in (408, 429),
                retry_after=min(
                    _seconds(reply.headers.get("Retry-After", "")), LONGEST_RETRY_AFTER
                ),
            )


def _seconds(retry_after: str) -> float:
    """The header holds a number of seconds, or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return 0
