"""What a chat endpoint answers, in the forms that servers really use."""

from pydantic import AliasChoices, AliasPath, Field

from rca.llm.text import estimate_tokens
from rca.state import Model


class Usage(Model):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = Field(
        None, validation_alias=AliasPath("completion_tokens_details", "reasoning_tokens")
    )


class Part(Model):
    text: str = ""


class Message(Model):
    content: str | list[Part] | None = None
    reasoning_content: str | None = Field(
        None, validation_alias=AliasChoices("reasoning_content", "reasoning")
    )
    refusal: str | None = None


class Choice(Model):
    message: Message = Field(default_factory=Message)
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        content = self.message.content
        if isinstance(content, list):
            return "".join(part.text for part in content)
        # A server that expects reasoning files a finished answer under it when none comes first.
        misfiled = self.finish_reason == "stop" and self.message.reasoning_content
        return content or misfiled or ""


class Completion(Model):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def shows_reasoning(self) -> bool:
        choice = self.choices[0]
        counted = self.usage and self.usage.reasoning_tokens
        return bool(counted or choice.message.reasoning_content or "<think>" in choice.text)

    def ran_out_reasoning(self, limit: int) -> bool:
        """The limit was spent, but not on the answer. Gemini shows the answer's first tokens."""
        choice = self.choices[0]
        answering = choice.text.lstrip().startswith(("{", "`"))
        rambled = answering and estimate_tokens(choice.text) > limit // 2
        return choice.finish_reason == "length" and (self.shows_reasoning or not rambled)


class Complaint(Model):
    message: str = Field(validation_alias=AliasChoices(AliasPath("error", "message"), "error"))
