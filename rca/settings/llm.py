"""The model endpoint."""

import os
import re

from pydantic import Field, SecretStr

from rca.errors import InputError
from rca.settings.base import Section

OPENAI = "https://api.openai.com/v1"
# OpenAI does not serve `gpt-oss`, and a tag such as `:20b` is Ollama's.
_OF_OPENAI = re.compile(r"(gpt-\d+(\.\d+)?o?|o\d|chatgpt|codex)(-[a-z\d.-]+)?|ft:(gpt-|o)\d.*")


class LlmSettings(Section):
    model: str = ""  # nothing is sent anywhere until one is named
    base_url: str = ""  # else OPENAI_BASE_URL; OpenAI's own models need neither
    api_key: SecretStr = SecretStr("")  # else OPENAI_API_KEY; a local server needs none
    language: str = Field("", max_length=40, pattern=r"^[\w ()-]*$")  # of the model's prose
    mask_names: bool = False  # send stand-ins for host names and addresses
    timeout: float = Field(120, gt=0, le=3000)  # seconds for one reply
    concurrency: int = Field(2, ge=1)  # calls at once from one worker
    context_tokens: int = Field(8192, ge=2048)  # a call and its reply fit in this
    reasoning_effort: str = Field("", pattern=r"^[a-z]*$")  # such as low; else the server's default

    def url_for(self, model: str) -> str:
        """Where to ask. A forgotten URL must not send a cluster's evidence to OpenAI."""
        if url := self.base_url or os.getenv("OPENAI_BASE_URL"):
            return url
        if _OF_OPENAI.fullmatch(model):
            return OPENAI
        raise InputError(
            f"where is the model {model} served? Give --model-url, such as"
            " http://localhost:8000/v1, or set llm.base_url or OPENAI_BASE_URL"
        )

    def require_url(self) -> None:
        """For a process that will call the model, so that it stops before it starts any work."""
        if self.model:
            self.url_for(self.model)
