import pytest

from testbed.chat import chat_server


@pytest.fixture
def chat():
    with chat_server() as server:
        yield server
