"""Read a model's reply, however it is wrapped, and state its shape in few tokens."""

import json
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from rca.errors import InputError
from rca.llm.faults import InvalidReply
from rca.llm.text import clip
from rca.secrets import redact
from rca.state import Model

Reply = TypeVar("Reply", bound=Model)

_LONGEST_REPLY = 60_000  # characters; a server may ignore the limit on tokens
_LONGEST_COMMAND = 320


class Shape(Model):
    """A server that does not enforce the schema lets a model write `null` for nothing."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


def at_most(items: int) -> Any:
    """A server that enforces the schema stops a rambling model here; for others, it is cut."""
    return Field(json_schema_extra={"maxItems": items}), BeforeValidator(
        lambda value: value[:items] if isinstance(value, list) else value
    )


def _line(length: int) -> Any:
    return Field(json_schema_extra={"maxLength": length}), AfterValidator(
        lambda value: clip(redact(value), length + length // 8)
    )


def _whole(command: str) -> str:
    """A command is never altered. One that fills its limit may have been cut off there."""
    fits = len(command) < _LONGEST_COMMAND and command.replace("\n", "").isprintable()
    return command.strip() if fits else ""


LOWER = BeforeValidator(lambda word: str(word).lower())
UPPER = BeforeValidator(lambda word: str(word).upper())
Command = Annotated[
    str, Field(json_schema_extra={"maxLength": _LONGEST_COMMAND}), AfterValidator(_whole)
]
Name = Annotated[str, *_line(120)]
Sentence = Annotated[str, *_line(400)]
Ids = Annotated[list[Annotated[str, *_line(40)]], *at_most(10)]
Paragraph = Annotated[str, *_line(1200)]


class Quoted(Shape):
    id: Name
    quote: Sentence


@cache
def schema_of(reply: type[Model]) -> dict[str, Any]:
    """The schema in the form that strict structured output needs, with nothing a prompt says."""
    full = reply.model_json_schema()

    def bare(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return bare(full["$defs"][node["$ref"].rpartition("/")[2]])
        kept: dict[str, Any] = {
            k: node[k] for k in ("type", "enum", "maxItems", "maxLength") if k in node
        }
        if "items" in node:
            kept["items"] = bare(node["items"])
        if fields := node.get("properties"):
            kept["properties"] = {name: bare(field) for name, field in fields.items()}
            kept |= {"required": list(fields), "additionalProperties": False}
        return kept

    return bare(full)


def outline_of(reply: type[Model]) -> str:
    """The same shape as an example, in a third of the tokens."""

    def example(node: dict[str, Any]) -> Any:
        if fields := node.get("properties"):
            return {name: example(field) for name, field in fields.items()}
        if "items" in node:
            return [example(node["items"])]
        return True if node["type"] == "boolean" else "|".join(node.get("enum", ()))

    return json.dumps(example(schema_of(reply)), separators=(",", ":"))


def parse_reply(content: str, reply: type[Reply]) -> Reply:
    """The last JSON object of the right shape: drafts and reasoning come before the answer."""
    _, _, answer = content[-_LONGEST_REPLY:].rpartition("</think>")
    problem = "it holds no complete JSON object"
    for candidate in reversed(_objects(answer)):
        try:
            return reply.model_validate_json(candidate)
        except ValidationError as error:
            problem = str(InputError.from_validation("", error))
    raise InvalidReply(problem)


def _objects(text: str) -> list[str]:
    decoder = json.JSONDecoder()
    found = []
    start = text.find("{")
    while start >= 0:
        try:
            end = decoder.raw_decode(text, start)[1]
            found.append(text[start:end])
        except json.JSONDecodeError as error:
            # Going on from the error, not from the next brace, keeps a fragment of a broken reply
            # from passing for the whole.
            end = max(error.pos, start + 1)
        except (RecursionError, ValueError):  # nested or numbered beyond reason
            break
        start = text.find("{", end)
    return found
