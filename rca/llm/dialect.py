"""A request, and the form in which one server takes it."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

_FORMAT = re.compile(r"response_format|json_schema|json_object|grammar", re.I)
_EFFORT = re.compile(r"reasoning.effort|support (thinking|reasoning)", re.I)

REASONING_TOKENS = 16_000  # a cap, which is not billed unless it is used


@dataclass(frozen=True)
class ChatRequest:
    model: str
    system: str
    user: str
    schema: dict[str, Any]
    reply_tokens: int  # enough for the answer alone
    spare_tokens: int  # what the prompt leaves of the context


@dataclass(frozen=True)
class Dialect:
    """What a server accepts and what its model needs. Both are learned from its answers."""

    format: Literal["json_schema", "json_object", "text"] = "json_schema"
    limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    temperature: bool = True
    effort: str = ""
    reasons: bool = False  # so a reply needs far more tokens than its answer has
    within_context: bool = False  # the server refuses a limit that its context cannot hold

    def reply_tokens(self, request: ChatRequest) -> int:
        if not self.reasons:
            return request.reply_tokens
        floor = request.reply_tokens if self.within_context else REASONING_TOKENS
        return max(floor, min(request.spare_tokens, 2 * REASONING_TOKENS))

    def parameters(self, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {"model": request.model, self.limit: self.reply_tokens(request)}
        if self.temperature:
            body["temperature"] = 0
        if self.effort:
            body["reasoning_effort"] = self.effort
        if self.format == "json_schema":
            named = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif self.format == "json_object":
            body["response_format"] = {"type": "json_object"}
        body["messages"] = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.user},
        ]
        return body

    def after(self, status: int, complaint: str) -> "Dialect | None":
        """What to try next, if the complaint may be about a parameter."""
        rejected = status in (400, 422)
        if rejected and self.limit == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit="max_completion_tokens")
        if rejected and self.temperature and "temperature" in complaint:
            return replace(self, temperature=False)
        if rejected and self.effort and _EFFORT.search(complaint):
            return replace(self, effort="")
        if rejected and self.reasons and not self.within_context and self.limit in complaint:
            return replace(self, within_context=True)
        if self.format != "text" and (rejected or _FORMAT.search(complaint)):
            return replace(self, format="json_object" if self.format == "json_schema" else "text")
        return None
