"""The whole command against a real `llama-server`, with a model that is nearly always wrong."""

import httpx
import pytest
from huggingface_hub.errors import HfHubHTTPError

from rca.state import State
from testbed.command import Command
from testbed.direct import investigate
from testbed.llama import SMALL, llama_server, model_file
from testbed.programs import missing, need
from tests.llm.incidents import EXAMPLES, verdict


@pytest.fixture
def url(tmp_path):
    prefix = need("llama.cpp")
    try:
        model = model_file(SMALL)
    except (OSError, HfHubHTTPError, httpx.HTTPError) as error:
        missing(f"{SMALL} could not be downloaded: {error}")
    with llama_server(prefix, model, tmp_path / "llama.log") as url:
        yield url


def test_the_verdict_of_the_rules_survives_a_tiny_model(url, tmp_path):
    path = EXAMPLES / "incident.yaml"
    alone = investigate(path)
    # This model rambles until it is cut off, so a small context keeps the test short.
    with Command(tmp_path, RCA_LLM__CONTEXT_TOKENS="2048", RCA_LLM__TIMEOUT="900") as rca:
        process = rca.start("investigate", path, "--model", "smol", "--model-url", url, "--json")
        out, err = process.communicate(timeout=900)
        doctor = rca("doctor", "--model", "smol", "--model-url", url)
    assert process.returncode == 0, err
    assert "with json_schema" in " ".join(doctor.stdout.split()), doctor

    state = State.model_validate_json(out)
    assert verdict(state) == verdict(alone)
    assert not state.llm.unavailable
    assert any(use.reply_tokens for use in state.llm.nodes)
    assert not any(use.estimated for use in state.llm.nodes)
