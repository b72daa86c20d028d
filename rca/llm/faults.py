"""The ways in which asking the model fails. None of them fails an investigation."""

from rca.errors import RcaError
from rca.llm.completion import Usage


class ModelFault(RcaError):
    """This question got no usable answer.

    `attempts` is how often it is worth asking in all. A `lasting` fault would meet every later
    question too, so once those attempts are spent the run stops asking.
    """

    def __init__(
        self, message: str, *, attempts: int = 1, lasting: bool = False, wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.attempts = attempts
        self.lasting = lasting
        self.wait = wait  # seconds that the server asked for


class PromptTooLong(ModelFault):
    """The server's context is smaller than the prompt."""

    def __init__(self, model: str) -> None:
        super().__init__(
            f"the prompt is too long for {model}: set llm.context_tokens to the server's context"
            " size"
        )


class OutOfTokens(ModelFault):
    """Hidden reasoning used up the limit on a reply. `raised`: the limit had allowed for it."""

    def __init__(self, model: str, raised: bool, usage: Usage | None) -> None:
        super().__init__(
            f"{model} spent its whole reply on reasoning: lower llm.reasoning_effort, or raise"
            " llm.context_tokens if the server allows"
        )
        self.raised = raised
        self.usage = usage


class Refusal(ModelFault):
    def __init__(self) -> None:
        super().__init__("the model refused to answer")


class InvalidReply(ModelFault):
    """The message says what is wrong, in words that the model can act on."""
