"""Reading a request's body, up to a limit."""

from fastapi import HTTPException, Request

from rca.errors import InputError
from rca.parsing import MB

MAX_BODY_BYTES = 16 * MB
BODY = "request body"


class TooLargeError(InputError):
    pass


async def read_body(request: Request, *types: str) -> bytes:
    # Any web page can post a form or plain text here. For JSON or YAML a browser asks first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() not in types:
        raise HTTPException(415, f"Content-Type must be {' or '.join(types)}")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise TooLargeError(f"{BODY}: larger than the limit of {MAX_BODY_BYTES // MB} MB")
    return bytes(body)
