"""One node's dealings with the model: ask, repair a bad reply, and keep the account."""

import hashlib
import time
from collections.abc import Iterable

from rca.llm.completion import Completion, Usage
from rca.llm.dialect import ChatRequest
from rca.llm.endpoint import Endpoint
from rca.llm.faults import InvalidReply, ModelFault, OutOfTokens, PromptTooLong, Refusal
from rca.llm.masking import Mask
from rca.llm.question import Question
from rca.llm.replies import Reply, parse_reply, schema_of
from rca.llm.text import clip, estimate_tokens, fewest_tokens, inert
from rca.state import NodeUse

_USUAL_CONTEXT = 8192  # the questions' budgets are for this, and grow with a larger one
_MOST_GROWTH = 6
_SMALLEST_COUNT = 500  # of tokens read; a count below it leaves out what the server had cached
_MARGIN = 200  # tokens for the chat template and a correction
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
        context = self._endpoint.settings.context_tokens
        room = context - estimate_tokens(question.instructions) - _MARGIN
        reply_tokens = min(question.reply_tokens, room // 2)
        wanted = question.fact_tokens * min(max(context / _USUAL_CONTEXT, 1), _MOST_GROWTH)
        budget = min(int(wanted), room - reply_tokens)
        correction = ""
        while True:
            facts, self.use.cut = question.facts(budget, self._hide)
            user = facts + correction
            spare = room - estimate_tokens(user)
            request = ChatRequest(
                self.use.model, question.instructions, user, schema, reply_tokens, spare
            )
            try:
                reply = self._read(await self._send(request), question.reply)
                if correction or not (objection := question.objection(reply)):
                    return reply
                correction = self._correction(objection)
            except OutOfTokens as fault:
                if fault.raised:
                    raise
            except PromptTooLong:
                budget = min(budget, estimate_tokens(facts)) // 2
                if budget < _SMALLEST_BUDGET:
                    raise
            except InvalidReply as invalid:
                if correction:
                    raise ModelFault(f"the reply was invalid twice: {invalid}") from None
                correction = self._correction(str(invalid))

    def _hide(self, text: str) -> str:
        return self._mask.hide(text) if self._mask else text

    def _correction(self, problem: str) -> str:
        said = inert(self._hide(clip(problem, 400)))
        return f"\n\n## Your last reply was rejected\n{said}. Reply again."

    async def _send(self, request: ChatRequest) -> Completion:
        async with self._endpoint.turn():
            started = time.monotonic()
            self.use.calls += 1
            try:
                completion = await self._endpoint.complete(request)
            except OutOfTokens as fault:
                self._count(request, fault.usage, "")
                raise
            finally:
                self.use.seconds = round(self.use.seconds + time.monotonic() - started, 3)
        self._count(request, completion.usage, completion.choices[0].text)
        if completion.usage and _was_cut(request, completion.usage.prompt_tokens or 0):
            raise PromptTooLong(request.model)
        return completion

    def _count(self, request: ChatRequest, usage: Usage | None, reply: str) -> None:
        if usage and usage.prompt_tokens:
            self.use.prompt_tokens += usage.prompt_tokens
            self.use.reply_tokens += usage.completion_tokens or 0
        else:
            self.use.prompt_tokens += estimate_tokens(request.system + request.user)
            self.use.reply_tokens += estimate_tokens(reply)
            self.use.estimated = True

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

    The sign is its count of the tokens read: far fewer than were sent or, by release, the size of
    its context, one less, or half of it and two or three more.
    """
    sent = request.system + request.user
    if read < _SMALLEST_COUNT:
        return False
    most = estimate_tokens(sent)
    filled = any((read + short).bit_count() == 1 for short in (0, 1)) and most > read
    halved = any((read - over).bit_count() == 1 for over in (2, 3)) and most > 2 * read
    return filled or halved or read < fewest_tokens(sent)
