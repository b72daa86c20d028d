"""Errors that a user can act on. The command prints them as one line, with no traceback."""

from pydantic import ValidationError


class RcaError(Exception):
    """Something around the product is wrong: a server, a folder, a permission."""

    exit_status = 1


class InputError(RcaError):
    """What the user gave cannot be used. Trying again will not help."""

    exit_status = 2

    @classmethod
    def from_validation(cls, where: object, error: ValidationError) -> "InputError":
        """Name the file, the first bad field and the cause, but not the value: it may be secret."""
        first = error.errors(include_url=False, include_input=False)[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        return cls(": ".join(filter(None, (str(where), field.lstrip("."), cause))))
