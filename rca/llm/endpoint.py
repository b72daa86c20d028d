"""The one client of an OpenAI-compatible chat endpoint. It never retries: Temporal does."""

import asyncio
import os
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import ValidationError

from rca.errors import InputError
from rca.llm.completion import Complaint, Completion
from rca.llm.dialect import ChatRequest, Dialect
from rca.llm.faults import ModelFault, OutOfTokens, PromptTooLong, Refusal
from rca.llm.text import clip
from rca.secrets import redact
from rca.settings.llm import OPENAI, LlmSettings

if TYPE_CHECKING:
    import openai

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too (long|large)|max_model_len|too many tokens", re.I
)
_RAN_OUT = "model output limit was reached"
_OPENAI_REASONS = re.compile(r"o\d|gpt-[5-9]")
# Some gateways answer 400 to all of these.
_BAD_KEY = re.compile(r"api[ _]key.{0,20}(not valid|invalid)|(invalid|incorrect).api.key", re.I)
_NO_SUCH_MODEL = re.compile(r"(invalid|unknown) model|model\b.{0,80}not (found|exist)", re.I)
_FILTERED = re.compile(r"content.(filter|policy)", re.I)
_LONGEST_WAIT = 120  # seconds; an engineer who has been paged is better served by the rules alone


class Endpoint:
    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self.dialects: dict[str, Dialect] = {}  # by model
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._silent_at = -inf
        self._answered_at = -inf
        self._url = settings.base_url or os.getenv("OPENAI_BASE_URL") or OPENAI

    @property
    def address(self) -> str:
        """The URL as reports may show it, without a password or a query."""
        return re.sub(r"[^/]*@|[?#].*", "", self._url)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait for a free slot. In a storm, those queued behind a hang do not each sit it out."""
        queued = time.monotonic()
        async with self._slots:
            if self._silent_at > queued:
                raise self._silence()
            yield

    async def complete(self, request: ChatRequest) -> Completion:
        try:
            self.settings.url_for(request.model)  # a run may name another model than its worker
        except InputError as error:
            raise ModelFault(str(error), lasting=True) from None
        # The import takes half a second, which would hold up every other activity's heartbeat.
        client = await asyncio.to_thread(lambda: self._client)
        import openai

        dialect = self._dialect(request.model)
        while True:
            sent = time.monotonic()
            try:
                # The client's own timeout is for each read, which a trickle of bytes never trips.
                async with asyncio.timeout(self.settings.timeout):
                    create = client.chat.completions.with_raw_response.create
                    response = await create(**dialect.parameters(request))
            except openai.APIStatusError as error:
                complaint, status = error.response.text, _status_meant(error)
                if status == 400 and _FILTERED.search(complaint):
                    raise Refusal from None
                if status == 400 and _RAN_OUT in complaint:
                    raise self._ran_out(request.model, dialect) from None
                if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(complaint)):
                    if dialect.within_context or not dialect.reasons:
                        raise PromptTooLong(request.model) from None
                    dialect = replace(dialect, within_context=True)
                elif plainer := dialect.after(status, complaint):
                    dialect = plainer
                else:
                    raise self._status_fault(request.model, status, error) from None
            except TimeoutError:
                # A server that answers others meanwhile is slow on this prompt, not hung.
                self._silent_at = time.monotonic() if self._answered_at < sent else -inf
                raise self._silence() from None
            except openai.APIConnectionError as error:
                cause = self._safe(str(error.__cause__ or "") or "no connection")
                raise ModelFault(
                    f"cannot reach {self.address} ({cause}): check --model-url or OPENAI_BASE_URL",
                    attempts=2,
                    lasting=True,
                ) from None
            else:
                self._answered_at = time.monotonic()
                completion = self._completion(response.content)
                if completion.ran_out_reasoning(dialect.reply_tokens(request)):
                    raise self._ran_out(request.model, dialect, completion)
                reasons = self._dialect(request.model).reasons or completion.shows_reasoning
                self.dialects[request.model] = replace(dialect, reasons=reasons)
                return completion

    def _dialect(self, model: str) -> Dialect:
        effort = self.settings.reasoning_effort
        reasons = effort not in ("", "none") or bool(_OPENAI_REASONS.match(model))
        return self.dialects.get(model) or Dialect(effort=effort, reasons=reasons)

    def _ran_out(self, model: str, dialect: Dialect, spent: Completion | None = None) -> ModelFault:
        """Later requests get the raised limit from the start."""
        self.dialects[model] = replace(dialect, reasons=True)
        return OutOfTokens(model, raised=dialect.reasons, usage=spent.usage if spent else None)

    @cached_property
    def _key(self) -> str:
        return (self.settings.api_key.get_secret_value() or os.getenv("OPENAI_API_KEY", "")).strip()

    @cached_property
    def _client(self) -> "openai.AsyncOpenAI":
        import openai

        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelFault("the model's API key holds characters that no key has", lasting=True)
        try:
            parts = urlsplit(self._url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ModelFault(
                f"{self.address} is not a URL such as http://localhost:8080/v1", lasting=True
            )
        if not self._key and parts.hostname == "api.openai.com":
            raise ModelFault(
                "OpenAI needs a key: set OPENAI_API_KEY, or --model-url for another server",
                lasting=True,
            )
        return openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
        )

    def _silence(self) -> ModelFault:
        said = f"{self.address} did not answer within {self.settings.timeout:g} s (llm.timeout)"
        return ModelFault(said, attempts=2, lasting=True)

    def _completion(self, body: bytes) -> Completion:
        try:
            return Completion.model_validate_json(body)
        except ValidationError:
            said = f"{self.address} did not answer with a chat completion"
            if reason := self._safe(_reason(body)):  # a gateway's account of this one call
                raise ModelFault(f"{said}: {reason}", attempts=2) from None
            raise ModelFault(said, attempts=2, lasting=True) from None

    def _status_fault(self, model: str, status: int, error: "openai.APIStatusError") -> ModelFault:
        said = f"{self.address} answered {error.status_code}"
        if status in (401, 403):  # the body is left out: servers quote the key in it
            return ModelFault(
                f"{said}: the key was refused; set OPENAI_API_KEY or llm.api_key", lasting=True
            )
        if status in (404, 405):
            return ModelFault(
                f"{said}: check that it serves {model}, and that the URL ends in /v1", lasting=True
            )
        reason = _reason(error.response.content) or error.response.text
        said += f": {self._safe(reason) or 'no reason given'}"
        if status == 402 or error.code == "insufficient_quota":
            return ModelFault(said, lasting=True)
        if status not in (408, 409, 429) and status < 500:
            return ModelFault(said)
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        if wait is not None and wait > _LONGEST_WAIT:
            return ModelFault(f"{said} (retry after {wait:.0f} s)", lasting=True)
        return ModelFault(said, attempts=3, wait=wait)

    def _safe(self, text: str) -> str:
        return clip(redact(text.replace(self._key, "[key]") if self._key else text), 200)


def _status_meant(error: "openai.APIStatusError") -> int:
    if error.status_code != 400:
        return error.status_code
    complaint = error.response.text
    return 401 if _BAD_KEY.search(complaint) else 404 if _NO_SUCH_MODEL.search(complaint) else 400


def _reason(body: bytes) -> str:
    try:
        return Complaint.model_validate_json(body).message
    except ValidationError:
        return ""


def _retry_after(header: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    date = parsedate_tz(header)
    return max(mktime_tz(date) - time.time(), 0) if date else None
