"""What a chat endpoint answers, in the forms that servers really use."""

from pydantic import AliasChoices, AliasPath, Field

from rca.state import Model


class Usage(Model):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Part(Model):
    text: str = ""


class Message(Model):
    content: str | list[Part] | None = None
    reasoning_content: str | None = None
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


class Complaint(Model):
    message: str = Field(validation_alias=AliasChoices(AliasPath("error", "message"), "error"))
