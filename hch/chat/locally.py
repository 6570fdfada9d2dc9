"""A language model's turn in the library, where there is nobody to pass it to."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from hch.agent import MAX_MISTAKES
from hch.chat import client
from hch.chat.options import Options
from hch.effects import Escalate
from hch.history import Transcript
from hch.turns import Turn

MAX_FAULTS = 4
MAX_WAIT_SECONDS = 60


def generate(options: Options, transcript: Transcript, turn: Turn) -> str:
    if not (options.url and options.model):
        raise ValueError('Name the server and the model: LanguageModel(url="http://…/v1", model="…").')
    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread is running an event loop already.
        try:
            return thread.submit(asyncio.run, _converse(options, transcript, turn)).result()
        except client.Fault as fault:
            raise ConnectionError(f"The language model failed. {fault.cause}") from None


async def _converse(options: Options, transcript: Transcript, turn: Turn) -> str:
    passing = retry_if_exception(lambda f: isinstance(f, client.Fault) and f.kind in ("busy", "down"))
    patiently = AsyncRetrying(retry=passing, stop=stop_after_attempt(MAX_FAULTS), wait=_pause, reraise=True)
    async with client.connect() as connection:
        for _ in range(MAX_MISTAKES):
            reply: client.Reply = await patiently(client.call, connection, options, transcript, turn)
            if reply.mistake is None:
                return reply.action
            options, turn = reply.options, turn.after_mistake(reply.action, reply.mistake)
    return Escalate(transcript, turn).perform()


def _pause(state: RetryCallState) -> float:
    asked_for: float = getattr(state.outcome and state.outcome.exception(), "wait", 0)
    return min(max(2.0 ** (state.attempt_number - 1), asked_for), MAX_WAIT_SECONDS)
