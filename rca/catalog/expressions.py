"""CEL expressions on API objects, run by cel-cpp, which bounds the steps that one may take."""

from functools import cache
from typing import Annotated, Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_optional, ext_strings
from pydantic import AfterValidator

# How the library says that a field is not there, is null, or is past the end of its list.
_ABSENT = ("Key not found in map", "Applying SELECT to non-message type", "Index error")


class ExpressionError(Exception):
    """An expression cannot be worked out for one object."""


@cache
def _environment(*names: str) -> cel.Env:
    return cel.NewEnv(
        variables=dict.fromkeys(names, cel.Type.DYN) | {"now": cel.Type.TIMESTAMP},
        extensions=[ext_optional.ExtOptional(), ext_strings.ExtStrings()],
    )


@cache
def _compiled(source: str) -> cel.Expression:
    try:
        return _environment("object", "item").compile(source)
    except RuntimeError as error:
        first_line = str(error).splitlines()[0]
        raise ValueError(f"not a CEL expression: {first_line.split('<input>:')[-1]}") from None


def evaluate(source: str, variables: dict[str, Any]) -> Any:
    """Its value; None if it reads a field that the object does not have."""
    try:
        result = _compiled(source).eval(data=variables)
        value = result.plain_value()
    except RuntimeError as error:
        raise ExpressionError(_cause(str(error))) from None
    if result.type() != cel.Type.ERROR:
        return value
    if any(words in str(value) for words in _ABSENT):
        return None
    raise ExpressionError(_cause(str(value)))


def _cause(error: str) -> str:
    """Without its status code, and cut at the first quote: the rest may show the whole object."""
    return error.partition(": ")[2].replace('"', "'").partition("'")[0].partition(" [")[0].strip()


def reads_item(source: str) -> bool:
    """Whether a valid expression uses the variable `item`."""
    # The library lists no variables, but its type checker refuses one that was not declared.
    try:
        _environment("object").compile(source)
    except RuntimeError:
        return True
    return False


def _valid(source: str) -> str:
    _compiled(source)
    return source


def _valid_condition(source: str) -> str:
    if (gives := _compiled(source).return_type()) not in (cel.Type.BOOL, cel.Type.DYN):
        raise ValueError(f"gives {gives.name().lower()}, where true or false is needed")
    return source


Expression = Annotated[str, AfterValidator(_valid)]
Condition = Annotated[str, AfterValidator(_valid_condition)]
