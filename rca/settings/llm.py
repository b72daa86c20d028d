"""The model endpoint."""

from pydantic import Field, SecretStr

from rca.settings.base import Section


class LlmSettings(Section):
    model: str = ""  # nothing is sent anywhere until one is named
    base_url: str = ""  # else OPENAI_BASE_URL, else OpenAI
    api_key: SecretStr = SecretStr("")  # else OPENAI_API_KEY; a local server needs none
    language: str = Field("", max_length=40, pattern=r"^[\w ()-]*$")  # of the model's prose
    mask_names: bool = False  # send stand-ins for host names and addresses
    timeout: float = Field(120, gt=0, le=3000)  # seconds for one reply
    concurrency: int = Field(2, ge=1)  # calls at once from one worker
    context_tokens: int = Field(8192, ge=2048)  # a call and its reply fit in this
