"""A Python function as the judge. Whatever goes wrong in it is a failure, and never a verdict."""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import cache
from typing import Any

from verdict_ledger.adapters.judge.advice import TIMED_OUT
from verdict_ledger.adapters.judge.call import Call, CallResult, shared_fields
from verdict_ledger.adapters.judge.client import KEY_VARIABLE, storable
from verdict_ledger.adapters.judge.forms import Form, Ruling
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Failure
from verdict_ledger.domain.items.own_calls import pipeline_call
from verdict_ledger.domain.text import check_data, listed

_KEYS = ("scores", "reasons", "messages", "reply")
_DETAIL_CHARACTERS = 500


def ask_function(
    function: Callable[[Content], Any], timeout: float, call: Call, _: object
) -> CallResult:
    """An `Answerer` that calls a function once. The item was just read, so it needs no check."""
    # A function has no settings for a server to refuse, so its results need not wait for that.
    call.settings.settled = True
    began = time.monotonic()
    answer = _run_with_timeout(timeout, function, call.form.content.model_copy(deep=True))
    seconds = round(time.monotonic() - began, 3)
    fields: dict[str, Any] = shared_fields(call) | {
        "provenance": pipeline_call(call.judge.prompt_id, None, None, seconds)
    }

    def failed(failure: Failure, detail: str) -> CallResult:
        # A library's error may quote the key that it was given.
        detail = storable(detail, [os.environ.get(KEY_VARIABLE, "")])[:_DETAIL_CHARACTERS]
        may_be_outage = failure == "no_reply" and not call.unanswered_before
        return CallResult(
            call, RecordFailure(**fields, failure=failure, detail=detail), may_be_outage
        )

    if answer is None:
        return failed("no_reply", TIMED_OUT)
    if error := answer.exception():
        return failed("no_reply", f"The function raised {type(error).__name__}: {error}")
    try:
        given = _fields(answer.result(), call.form)
        exchange = given.get("messages"), given.get("reply")
        fields["provenance"] = pipeline_call(call.judge.prompt_id, *exchange, seconds)
        ruling = _ruling(given, call.form)
    except InvalidInput as fault:
        return failed("unusable", str(fault))
    remarks: dict[str, Any] = {"note": ruling.note, "details": ruling.details}
    return CallResult(call, Rate(**fields, kind="judge", scores=ruling.scores, **remarks), False)


def _run_with_timeout(
    seconds: float, function: Callable[[Content], Any], content: Content
) -> Future[Any] | None:
    """Run the function, and return its finished future, or None if it times out.

    A coroutine is then cancelled. A thread cannot be, so its late answer is dropped.
    """
    answer: Future[Any] = Future()

    async def awaited(result: Awaitable[Any]) -> None:
        try:
            answer.set_result(await result)
        # Even SystemExit, which would otherwise stop the loop for every later call.
        except BaseException as error:
            answer.set_exception(error)

    def run() -> None:
        try:
            if inspect.isawaitable(result := function(content)):
                with _starting:
                    loop = _event_loop(os.getpid())
                tasks.append(asyncio.run_coroutine_threadsafe(awaited(result), loop))
            else:
                answer.set_result(result)
        except BaseException as error:
            answer.set_exception(error)

    tasks: list[Future[None]] = []
    threading.Thread(target=run, daemon=True).start()
    if wait([answer], seconds).done:
        return answer
    for task in tasks:
        task.cancel()
    return None


_starting = threading.Lock()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One loop for each process, since an async client stays on the loop that it first used."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="judge", daemon=True).start()
    return loop


def _fields(returned: object, form: Form) -> Mapping[str, Any]:
    """What the function returned, with bare scores moved under the key `scores`."""
    if not isinstance(returned, Mapping):
        raise InvalidInput(f"The function must return a dict of scores, not {quoted(returned)}.")
    if not isinstance(returned.get("scores"), Mapping):
        remarks = {
            k: returned[k] for k in _KEYS[1:] if k in returned and k not in form.scorer.scales
        }
        return {"scores": {k: v for k, v in returned.items() if k not in remarks}} | remarks
    for key in returned.keys() - _KEYS:
        raise InvalidInput(f"The function returned {quoted(key)}. Allowed: {listed([*_KEYS])}.")
    return returned


def _ruling(given: Mapping[str, Any], form: Form) -> Ruling:
    scores = form.scorer.read({n: v for n, v in given["scores"].items() if v is not None})
    for name, scale in form.scales.items():
        if name not in scores and not scale.dimension.when:
            raise InvalidInput(f"The function gave no score for {name}.")
    ruling = form.as_asked(Ruling(dict(scores), {}))
    check_data(reasons := given.get("reasons"), "reasons")
    if isinstance(reasons, dict):
        return replace(ruling, details=reasons)
    if not isinstance(reasons, str | None):
        raise InvalidInput(f"reasons must be text, or a dict by dimension, not {quoted(reasons)}.")
    return replace(ruling, note=reasons)
