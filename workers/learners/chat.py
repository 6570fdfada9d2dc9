"""One call to an OpenAI-compatible chat API.

The key is read here and goes nowhere but into the request. Servers quote a wrong key in their errors, and so
may a library, so a fault never holds their words.
"""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, Field, ValidationError

from store.learners.settings import LearnerSettings

KEY_VARIABLE = "PARLEY_LLM_KEY"
MIN_SECRET_LENGTH = 8  # Local servers take a dummy such as "none", which a reply may well hold.
MAX_TOKENS = 400
MAX_RESPONSE_BYTES = 1_000_000
KEEP_ALIVE_SECONDS = 3

_HINTS = {
    400: " The transcript may be too long for the model.",
    401: f" Check {KEY_VARIABLE} on the workers.",
    403: f" Check {KEY_VARIABLE} on the workers.",
    404: " Check the address and the model's name.",
}

Messages = list[dict[str, str]]


@dataclass
class Fault(Exception):
    """If it is `passing`, the call is worth repeating, though not before `wait` seconds."""

    cause: str
    passing: bool = False
    wait: float = 0


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


def complete(settings: LearnerSettings, messages: Messages, keep_alive: Callable[[], object]) -> str:
    """The model's reply, or a `Fault`. The time-out covers the whole call, however slowly bytes arrive."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise Fault(f"{KEY_VARIABLE} holds a character that no key has.")
    try:
        body = asyncio.run(_patiently(settings, messages, key, keep_alive))
        reply = _Completion.model_validate_json(body).choices[0].message.content or ""
    except TimeoutError:
        raise Fault(f"There was no reply within {settings.llm_timeout:g} seconds.", passing=True) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Fault(f"The server could not be reached: {type(error).__name__}.", passing=True) from None
    except ValidationError:
        raise Fault("The server's answer is no chat completion. Check the address.") from None
    return reply.replace(key, "[key]") if len(key) >= MIN_SECRET_LENGTH else reply


async def _patiently(
    settings: LearnerSettings, messages: Messages, key: str, keep_alive: Callable[[], object]
) -> bytes:
    call = asyncio.create_task(asyncio.wait_for(_post(settings, messages, key), settings.llm_timeout))
    while not (await asyncio.wait([call], timeout=KEEP_ALIVE_SECONDS))[0]:
        keep_alive()
    return call.result()


async def _post(settings: LearnerSettings, messages: Messages, key: str) -> bytes:
    url = settings.llm_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    request = {"model": settings.llm_model, "messages": messages, "temperature": 0, "max_tokens": MAX_TOKENS}
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx.AsyncClient(timeout=None, headers=headers) as client,
        client.stream("POST", url, json=request) as response,
    ):
        if (status := response.status_code) != httpx.codes.OK:
            cause = f"The server answered with status {status}.{_HINTS.get(status, '')}"
            wait = response.headers.get("Retry-After", "")
            raise Fault(cause, status in (408, 429) or status >= 500, float(wait) if wait.isdecimal() else 0)
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                raise Fault(f"The server's answer is over {MAX_RESPONSE_BYTES:,} bytes.")
    return bytes(body)
