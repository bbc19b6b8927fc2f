"""Work that needs a server, written once for the synchronous and the asynchronous client.

It is a generator that yields requests and is sent their replies.
"""

from collections.abc import Awaitable, Callable, Generator
from typing import Any, TypeVar

from .transport import Request, RequestError

Result = TypeVar("Result")
Steps = Generator[Request, Any, Result]


def advance(steps: Steps[Result], reply: Any = None) -> Request | Result:
    """The next request, or the result. A `reply` that is an error is raised where it was asked for."""
    try:
        return steps.throw(reply) if isinstance(reply, RequestError) else steps.send(reply)
    except StopIteration as stop:
        return stop.value


def drive(steps: Steps[Result], step: Request | Result, send: Callable[[Request], Any]) -> Result:
    """The result of `steps`, whose latest request is `step`."""
    while isinstance(step, Request):
        try:
            reply = send(step)
        except RequestError as error:
            reply = error
        step = advance(steps, reply)
    return step


async def drive_async(
    steps: Steps[Result], step: Request | Result, send: Callable[[Request], Awaitable[Any]]
) -> Result:
    """As `drive`."""
    while isinstance(step, Request):
        try:
            reply = await send(step)
        except RequestError as error:
            reply = error
        step = advance(steps, reply)
    return step
