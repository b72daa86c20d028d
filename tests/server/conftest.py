import socket
from typing import Any, NamedTuple

import pytest

from testbed.serving import inbox, server_settings, serving, working


class Site(NamedTuple):
    api: Any
    inbox: Any
    settings: Any


@pytest.fixture
def dead_address():
    """It refuses connections, and is held so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="module")
async def site(temporal, tmp_path_factory):
    """A server with a token and both channels, and a worker. Each test uses its own namespace."""
    with inbox() as received:
        settings = server_settings(
            temporal,
            tmp_path_factory.mktemp("server"),
            token="open-sesame",
            slack_url=f"{received.url}/services/T0/B0/slackpath",
            webhook_url=f"{received.url}/hookpath",
            webhook_token="for-the-hook",
        )
        settings.temporal.ui_url = f"http://127.0.0.1:{temporal.ui_port}"
        async with working(settings, temporal.client), serving(settings) as api:
            yield Site(api, received, settings)
