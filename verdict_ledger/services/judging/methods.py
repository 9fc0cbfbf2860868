"""`Ledger`'s method that runs a model judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verdict_ledger.adapters.files.rubrics import read_rubric
from verdict_ledger.core.arguments import check_choice, check_page
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, bad_option, quoted
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.own_calls import prompt_name
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.remedies import Option
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import check_data, clean_handle, clean_id
from verdict_ledger.services.judging.report import DEFAULT_JUDGE, JudgeReport
from verdict_ledger.services.rubrics.methods import RubricSource

# At temperature 0, a panel on one model would be one opinion several times over.
PANEL_TEMPERATURE = 0.7
_INCOMPATIBLE = {
    "trial": ("again", "stale", "uncovered", "panel"),
    "stale": ("again",),
    "uncovered": ("stale", "panel"),
}


class Judging(Service):
    def judge(
        self,
        rubric: str,
        *,
        model: str,
        call: Callable[[Content], Any] | None = None,
        prompt_id: str | None = None,
        base_url: str | None = None,
        rater: str = DEFAULT_JUDGE,
        items: Sequence[str] = (),
        status: Status | None = None,
        where: Wanted | None = None,
        round: str | None = None,
        again: bool = False,
        stale: bool = False,
        uncovered: bool = False,
        trial: str | None = None,
        candidate: RubricSource | None = None,
        run: str | None = None,
        panel: int = 0,
        panel_models: Sequence[str] = (),
        limit: int | None = None,
        dry_run: bool = False,
        temperature: float | None = None,
        max_tokens: int | None = None,
        settings: Mapping[str, Any] | None = None,
        concurrency: int = 4,
        timeout: float = 300,
        retries: int = 4,
        progress: Progress | None = None,
    ) -> JudgeReport:
        """Have a model, or a function of yours, rate the items that this judge has not rated.

        Replies are recorded as they arrive, so a second run pays only for what the first did not
        finish. A server's key comes from OPENAI_API_KEY. `JudgeError` is raised if the server
        cannot be used, or if eight calls in a row get no reply.

        Args:
            rubric: The rubric's name.
            model: The model's name, as the server knows it. With `call`, any name that you choose.
            call: A function to be the judge, in place of a server. It may be async. It gets an
                item's `Content`. It returns a dict of scores, or a dict with `scores` and any of
                `reasons`, `messages` and `reply`. It does not go with `base_url`, `panel`,
                `temperature`, `max_tokens` or `settings`.
            prompt_id: Required with `call`: a name for the function's prompt, such as "v1". Change
                it whenever the prompt, settings or code change.
            base_url: The address of an OpenAI-compatible server. The default is OPENAI_BASE_URL.
            rater: The judge's handle. Keep it when the model changes, so that drift shows.
            items: Only the items with these ids. The default is all of the rubric's items.
            status: Only items with this status, such as "pending".
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            round: Only this round's items.
            again: Also rate items that the judge has rated, legacy verdicts included. An unfinished
                pass is finished before another starts.
            stale: Rate again only the items that the judge rated under other wording, with another
                `prompt_id`, or without a document that they now have.
            uncovered: Rate again only the decisions that no certificate covers.
            trial: Record the run as a trial of this name, which decides nothing. If it is a
                retest's name, the run answers that retest.
            candidate: With `trial`: a rubric to rate by, as for `adopt`. The default is the one in
                force.
            run: A label for the run. With `again`, each item is rated once under that label.
            panel: How many more judges, up to 20, to ask about items with a borderline composite.
                They are named after `rater`, as `judge-1` and so on.
            panel_models: The panel's models, used in turn. The default is `model`.
            limit: At most this many items. A retest that the run holds has the same limit, counted
                separately.
            dry_run: Count the calls and give the first prompt. Nothing is sent or recorded.
            temperature: The sampling temperature. The default is 0, or 0.7 for a panel.
            max_tokens: The longest reply, in tokens. The default is the server's.
            settings: Any other fields of the request. The value None leaves a field out.
            concurrency: How many calls run at once, from 1 to 256.
            timeout: Seconds in all for each try.
            retries: Further tries after a time-out, or a status of 408, 409, 429 or 5xx. A function
                is never retried.
            progress: Called with how much is done and the total, as the work goes on.
        """
        # httpx and jsonschema are slow to load, and no other command should wait for them.
        from verdict_ledger.adapters.judge.call import Answerer, Judge, ask
        from verdict_ledger.adapters.judge.client import Endpoint
        from verdict_ledger.adapters.judge.function import ask_function
        from verdict_ledger.services.judging.asking import Asking
        from verdict_ledger.services.judging.judge_run import JudgeRun
        from verdict_ledger.services.judging.restoring import Restorer
        from verdict_ledger.services.judging.selection import Chosen

        check_choice("status", status, Status)
        check_page(limit, 0)
        modes = {"again": again, "stale": stale, "uncovered": uncovered, "panel": panel}
        request = {"temperature": temperature, "max_tokens": max_tokens, "settings": settings}
        _check_together(trial=trial, candidate=candidate, **modes)
        _check_function(call, prompt_id, base_url=base_url, panel=panel or None, **request)
        for name, value, low, high in (
            ("panel", panel, 0, 20),
            ("concurrency", concurrency, 1, 256),
            ("timeout", timeout, 0.001, 86_400),
            ("retries", retries, 0, 100),
            ("temperature", temperature or 0, 0, 100),
            ("max_tokens", 1 if max_tokens is None else max_tokens, 1, 100_000_000),
        ):
            if not low <= value <= high:
                raise InvalidInput(f"{name} must be from {low} to {high:,}.", name)
        first_settings = {"temperature": temperature or 0, "max_tokens": max_tokens} | dict(
            settings or {}
        )
        check_data(first_settings, "settings")
        for name in sorted(first_settings.keys() & {"model", "messages", "stream", "n"}):
            raise InvalidInput(f"{name} is set by the ledger, and cannot be a setting.", "settings")
        first = Judge(
            clean_handle(rater),
            clean_id(model, "model"),
            first_settings,
            run and clean_id(run, "run"),
        )
        if call:
            first = replace(first, settings={}, prompt_id=prompt_name(prompt_id))
        panel_defaults = {"temperature": PANEL_TEMPERATURE} if temperature is None else {}
        models = [clean_id(name, "model") for name in panel_models] or [first.model]
        members = [
            replace(
                first,
                rater=clean_handle(f"{first.rater}-{seat + 1}"),
                model=models[seat % len(models)],
                settings=first_settings | panel_defaults | dict(settings or {}),
            )
            for seat in range(panel)
        ]
        endpoint = None if dry_run or call else Endpoint(base_url, timeout=timeout, retries=retries)
        if endpoint and endpoint.storable(logged := f"{first_settings} {models} {first}") != logged:
            raise InvalidInput(
                "A setting holds the key, which would then be in the log.", "settings"
            )
        chosen = Chosen([items] if isinstance(items, str) else list(items), status, where, round)

        answerer: Answerer | None = partial(ask, endpoint) if endpoint else None
        if call and not dry_run:
            answerer = partial(ask_function, call, timeout)

        def new_run() -> JudgeRun:
            return JudgeRun(Asking(self._session, rubric, answerer, concurrency, progress), chosen)

        try:
            if trial is not None:
                name = clean_id(trial, "trial", limits.NAME_CHARACTERS)
                candidate_rubric = None if candidate is None else read_rubric(candidate)
                return new_run().run_trial(first, name, candidate_rubric, limit)
            restorer = Restorer(self._session, rubric, new_run, [first, *members], dry_run, limit)
            # A certificate that is restored first may leave nothing uncovered to ask about.
            restorer.settle()
            if uncovered:
                report = new_run().run_uncovered(first, again=again, limit=limit)
            else:
                report = new_run().run(first, members, again=again, stale=stale, limit=limit)
            restorer.settle()
            return replace(
                report, retests=restorer.retests, cautions=restorer.cautions + report.cautions
            )
        finally:
            if endpoint:
                endpoint.close()


def _check_together(**given: object) -> None:
    if given["candidate"] and not given["trial"]:
        why = ", since only a rubric in force can decide anything."
        raise bad_option("candidate", "needs ", Option("trial", "NAME"), why, field="trial")
    for name, others in _INCOMPATIBLE.items():
        for other in others:
            if given[name] and given[other]:
                raise bad_option(name, "does not go with ", Option(other), ".", field=other)


def _check_function(call: object, prompt_id: str | None, **for_an_endpoint: object) -> None:
    if call is None:
        if prompt_id is not None:
            why = ", since the ledger makes an endpoint's prompt itself."
            raise InvalidInput(f"`prompt_id` needs `call`{why}", "prompt_id")
        return
    if not callable(call):
        raise bad_option("call", f"must be a function, not {quoted(call)}.")
    if prompt_id is None:
        why = ": a name that you change whenever its prompt or settings change, such as 'v1'."
        raise bad_option("call", "needs ", Option("prompt_id"), why, field="prompt_id")
    for name, value in for_an_endpoint.items():
        if value not in (None, {}):
            why = ", since a function makes its own requests."
            raise bad_option("call", "does not go with ", Option(name), why, field=name)
