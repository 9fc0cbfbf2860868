"""One call to a judge about one item: ask, check the reply, and allow one repair."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from verdict_ledger.adapters.judge.client import Answer, Endpoint
from verdict_ledger.adapters.judge.forms import Form
from verdict_ledger.adapters.judge.prompt import Prompt
from verdict_ledger.adapters.judge.replies import read_reply
from verdict_ledger.adapters.judge.settings import Settings
from verdict_ledger.domain.documents.showing import ShownToJudge
from verdict_ledger.domain.errors import InvalidInput, JudgeError
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.events import Failure, Provenance
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.catalogue import SubRequirement


@dataclass(frozen=True, slots=True)
class Judge:
    """Whom to ask: a model with its settings, under a rater's handle."""

    rater: str
    model: str
    # Sampling settings, as they go into the request.
    settings: dict[str, Any]
    run: str | None = None
    # Only a judge that is a function has this. An endpoint's prompt follows from the rubric.
    prompt_id: str | None = None

    def is_like(self, model: str | None, prompt_id: str | None) -> bool:
        """Whether it is the judge that gave an earlier rating, or was certified."""
        return model == self.model and self.prompt_id in (None, prompt_id)


@dataclass(frozen=True, slots=True)
class Call:
    """A prompt for one item, with the state of the ledger that it was made from."""

    judge: Judge
    item: str
    revision: int
    # How many versions the rubric had, and the catalogue's entry, when the prompt was made.
    versions: int
    requirement: SubRequirement | None
    form: Form
    prompt: Prompt
    settings: Settings
    # The judge's last call on this item got no reply either.
    unanswered_before: bool = False
    # How many withdrawals the item had had.
    withdrawals: int = 0
    shown: ShownToJudge = field(default_factory=ShownToJudge)


@dataclass(frozen=True, slots=True)
class CallResult:
    call: Call
    command: Rate | RecordFailure
    # Whether the failure suggests that the server is down, or would refuse any item.
    may_be_outage: bool

    @property
    def is_outdated(self) -> bool:
        """Whether the call was sent with settings that have since been adapted."""
        sent = self.command.provenance.settings if self.command.provenance else {}
        return any(
            name not in self.call.settings.used for name in sent.keys() - {"response_format"}
        )


# Makes a call. It runs its second argument before each request, and that raises to stop it.
Answerer = Callable[[Call, Callable[[], None]], CallResult]


def shared_fields(call: Call) -> dict[str, Any]:
    """The fields that a call's rating and its failure share."""
    judge = call.judge
    item = {"rubric": call.form.scorer.rubric.name, "item": call.item, "revision": call.revision}
    return item | {"rater": judge.rater, "model": judge.model, "run": judge.run}


def ask(endpoint: Endpoint, call: Call, before_sending: Callable[[], None]) -> CallResult:
    prompt, messages = call.prompt, call.prompt.messages
    exchanges, ruling = [], None
    failure: Failure | None
    for _ in ("first", "repair"):
        answer, settings = _ask_adapting_settings(endpoint, call, messages, before_sending)
        exchanges.append(answer.exchange)
        failure, detail = answer.failure, answer.detail
        if failure:
            break
        try:
            ruling = read_reply(answer.exchange.reply or "", call.form)
            break
        except InvalidInput as error:
            failure, detail = "unusable", endpoint.storable(str(error))[:500]
        messages = _repair(prompt.messages, detail)
    provenance = Provenance(
        endpoint=endpoint.address, settings=settings, prompt_id=prompt.id, exchanges=exchanges
    )
    fields: dict[str, Any] = shared_fields(call) | {"provenance": provenance}
    if ruling is None:
        # A server that rejects an item a second time may well object to that item alone.
        may_be_outage = failure == "no_reply" and (answer.passing or not call.unanswered_before)
        failed = RecordFailure(**fields, failure=failure or "unusable", detail=detail)
        return CallResult(call, failed, may_be_outage)
    return CallResult(call, Rate(**fields, kind="judge", **asdict(ruling)), may_be_outage=False)


def _ask_adapting_settings(
    endpoint: Endpoint,
    call: Call,
    messages: list[dict[str, str]],
    before_sending: Callable[[], None],
) -> tuple[Answer, dict[str, Any]]:
    """The answer, and the settings that were sent.

    If the server refuses a setting, adapt it and ask again. A refused request costs nothing.
    """
    while True:
        sent = call.settings.request(call.prompt.schema)
        answer = endpoint.ask(call.judge.model, messages, sent, before_sending)
        if not answer.fault:
            call.settings.settled |= answer.failure != "no_reply"
            return answer, sent
        if call.settings.adapt(answer.fault, call.prompt.schema, sent):
            continue
        name = "response_format" if answer.fault.refused_part else None
        name = answer.fault.unsupported if answer.fault.unsupported in sent else name
        if name in sent:
            raise JudgeError(
                f"{call.judge.model} does not take {name}. {answer.detail}"
                + remedy("Leave it out with ", Option("settings", f"{name}=null"), ".")
            )
        return answer, sent


def _repair(messages: list[dict[str, str]], fault: str) -> list[dict[str, str]]:
    """Add the fault to the last message, and not as a new turn of the conversation.

    When a conversation outgrows its context, Ollama drops the old turns.
    """
    *earlier, last = messages
    correction = (
        f"Your last reply cannot be used: {fault} Send the whole JSON object again, corrected."
    )
    return [*earlier, last | {"content": f"{last['content']}\n\n{correction}"}]
