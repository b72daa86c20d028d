"""Posting a message. No error names the address: errors enter history and logs."""

import asyncio
from functools import cache

import httpx

from rca.runs.alert_contract import Channel, DeliveryError
from rca.server.messages import Message, for_slack
from rca.settings.server import ServerSettings

# Loading certificates would stall the webhook, so it is done once, in a thread.
_trust = cache(httpx.create_ssl_context)


def configured(settings: ServerSettings) -> list[Channel]:
    addresses: dict[Channel, object] = {
        "slack": settings.slack_url,
        "webhook": settings.webhook_url,
    }
    return [channel for channel, address in addresses.items() if address]


async def post(settings: ServerSettings, channel: Channel, message: Message) -> None:
    headers = {}
    if channel == "slack":
        address, body = settings.slack_url, for_slack(message)
    else:
        address, body = settings.webhook_url, message.model_dump(mode="json")
        headers["Idempotency-Key"] = f"{message.id}/{message.revision}"
        if settings.webhook_token:
            headers["Authorization"] = f"Bearer {settings.webhook_token.get_secret_value()}"
    trust = await asyncio.to_thread(_trust)
    try:
        async with httpx.AsyncClient(timeout=15, verify=trust) as client:
            reply = await client.post(address.get_secret_value(), json=body, headers=headers)
    except httpx.HTTPError as error:
        raise DeliveryError(f"{channel} could not be reached: {type(error).__name__}") from None
    if not reply.is_success:
        wait = reply.headers.get("Retry-After", "")
        raise DeliveryError(
            f"{channel} answered {reply.status_code} {reply.reason_phrase}",
            final=not reply.is_server_error and reply.status_code not in (408, 429),
            retry_after=min(int(wait), 600) if wait.isdecimal() else None,
        )
