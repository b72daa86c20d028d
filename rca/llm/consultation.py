"""One node's dealings with the model: ask, repair a bad reply, and keep the account."""

import hashlib
import json
import time
from collections.abc import Iterable

from rca.llm.completion import Completion
from rca.llm.endpoint import ChatRequest, Endpoint
from rca.llm.faults import InvalidReply, ModelFault, PromptTooLong, Refusal
from rca.llm.masking import Mask
from rca.llm.question import Question
from rca.llm.replies import Reply, parse_reply, schema_of
from rca.llm.text import estimate_tokens
from rca.state import NodeUse

_MARGIN = 150  # tokens for the chat template and a correction
_SMALLEST_BUDGET = 300  # tokens of facts, below which asking is pointless


class Consultation:
    def __init__(
        self, endpoint: Endpoint, use: NodeUse, mask: Mask | None = None, unavailable: str = ""
    ) -> None:
        self._endpoint = endpoint
        self._mask = mask
        self._unavailable = unavailable
        self.use = use

    def is_news(self, subjects: Iterable[str]) -> bool:
        """Whether there is anything to ask about that this node has not asked about before."""
        names = sorted(subjects)
        digest = hashlib.sha256("\n".join(names).encode()).hexdigest()[:12]
        if not names or digest == self.use.about:
            return False
        self.use.about = digest
        return True

    def drop(self, claims: int = 1) -> None:
        self.use.dropped_claims += claims

    async def ask(self, question: Question[Reply]) -> Reply:
        if self._unavailable:
            raise ModelFault(self._unavailable, lasting=True)
        schema = schema_of(question.reply)
        fixed = estimate_tokens(question.instructions + json.dumps(schema)) + _MARGIN
        room = self._endpoint.settings.context_tokens - fixed
        reply_tokens = min(question.reply_tokens, room // 2)
        budget = min(question.fact_tokens, room - reply_tokens)
        correction = ""
        while True:
            facts, self.use.cut = question.facts(budget, self._mask.hide if self._mask else str)
            request = ChatRequest(
                self.use.model, question.instructions, facts + correction, schema, reply_tokens
            )
            try:
                completion = await self._send(request)
                return self._read(completion, question.reply)
            except PromptTooLong:
                budget = min(budget, estimate_tokens(facts)) // 2
                if budget < _SMALLEST_BUDGET:
                    raise
            except InvalidReply as invalid:
                if correction:
                    raise ModelFault(f"the reply was invalid twice: {invalid}") from None
                correction = f"\n\n## Your last reply was rejected\n{invalid}. Reply again."
                choice = completion.choices[0]
                answering = choice.text.lstrip().startswith(("{", "`"))
                if choice.finish_reason == "length" and not answering:
                    # A reasoning model spends the limit before it starts to answer.
                    reply_tokens = max(reply_tokens, room - estimate_tokens(facts))

    async def _send(self, request: ChatRequest) -> Completion:
        async with self._endpoint.turn():
            started = time.monotonic()
            self.use.calls += 1
            try:
                completion = await self._endpoint.complete(request)
            finally:
                self.use.seconds = round(self.use.seconds + time.monotonic() - started, 3)
        usage = completion.usage
        if usage and usage.prompt_tokens:
            self.use.prompt_tokens += usage.prompt_tokens
            self.use.reply_tokens += usage.completion_tokens or 0
            if _was_cut(request, usage.prompt_tokens):
                raise PromptTooLong(request.model)
        else:
            sent = request.system + request.user + json.dumps(request.schema)
            self.use.prompt_tokens += estimate_tokens(sent)
            self.use.reply_tokens += estimate_tokens(completion.choices[0].text)
            self.use.estimated = True
        return completion

    def _read(self, completion: Completion, reply: type[Reply]) -> Reply:
        choice = completion.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Refusal
        content = choice.text
        try:
            return parse_reply(self._mask.restore(content) if self._mask else content, reply)
        except InvalidReply:
            if choice.finish_reason == "length":
                raise InvalidReply("it was cut off, and must be shorter") from None
            raise


def _was_cut(request: ChatRequest, read: int) -> bool:
    """Ollama drops the start of a long prompt, the instructions first, and reports no error.

    The only sign is that it read exactly as many tokens as its context holds.
    """
    is_context_size = read >= 1024 and read.bit_count() == 1
    return is_context_size and read < estimate_tokens(request.system + request.user)
