"""An Inspect AI log, as JSON or as an .eval archive: its samples, which are the items."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verdict_ledger.adapters.files.formats.entries import at, digest, expect, id_text
from verdict_ledger.adapters.files.formats.inspect_messages import conversation_of
from verdict_ledger.adapters.files.formats.inspect_scores import score_votes
from verdict_ledger.adapters.files.formats.votes import JUDGE, Entries, Unread, Vote, guarded
from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.items.content import Content

# The files that describe the run. An unfinished run has only the second.
_HEADERS = ("header.json", "_journal/start.json")


def is_log(source: Source) -> bool:
    if source.is_archive:
        return not set(_HEADERS).isdisjoint(source.archive().namelist())
    return source.is_json_document and bool(at(source.document, "eval", "task"))


def votes(source: Source, options: Options) -> Entries:
    parts = _parts_of_archive(source) if source.is_archive else _parts_of_json(source)
    run = expect(at(header := next(parts), "eval"), dict, f"{source.name}: eval")
    if at(header, "status") in ("started", "cancelled", "error") or _never_ended(source):
        yield Unread("the run", "runs that stopped early, and may lack samples", passed_over=True)
    found = False
    for number, sample in enumerate(parts, 1):
        found = True
        yield from guarded(f"sample {number}", _sample, sample, run, options)
    if not found:
        raise source.fault("it holds no samples. Was it run with --no-log-samples?")


def _never_ended(source: Source) -> bool:
    return source.is_archive and _HEADERS[0] not in source.archive().namelist()


def _parts_of_json(source: Source) -> Iterator[Any]:
    """The log's header, and then each sample."""
    yield source.document
    yield from expect(source.document.get("samples") or [], list, f"{source.name}: samples")


def _parts_of_archive(source: Source) -> Iterator[Any]:
    """The log's header, and then each sample."""
    with source.archive() as archive:
        names = dict.fromkeys(archive.namelist())
        samples = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
        for name in [next((name for name in _HEADERS if name in names), _HEADERS[0]), *samples]:
            try:
                size = min(archive.getinfo(name).file_size, limits.FILE_BYTES)
                with archive.open(name) as member:
                    text = member.read(size + 1).decode()
            # Each compression method raises its own kinds of error.
            except Exception as error:
                raise source.fault(f"{name} cannot be unpacked ({error})") from None
            yield source.parse_json(text)


def _text_of(content: object) -> str:
    """A message's text, whether its content is a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(
            str(part["text"]) for part in content if at(part, "type") == "text" and "text" in part
        )
    return content if isinstance(content, str) else ""


def _scorers_id(run: dict[str, Any]) -> str | None:
    """A `prompt_id` made from the scorers' names and options, which hold their instructions.

    The grading model is left out, because each rating records it separately.
    """
    if not (isinstance(scorers := run.get("scorers"), list) and scorers):
        return None
    named = ((at(scorer, "name"), at(scorer, "options")) for scorer in scorers)
    return digest(
        [
            (name, options | {"model": None} if isinstance(options, dict) else options)
            for name, options in named
        ]
    )


def _sample(place: str, entry: object, run: dict[str, Any], options: Options) -> Entries:
    sample = expect(entry, dict, "A sample")
    input = f"{options.id_prefix or run.get('task')}-{id_text(sample.get('id'), 'id')}"
    epoch = id_text(sample.get("epoch", 1), "epoch")
    item = input if epoch == "1" else f"{input}-epoch-{epoch}"
    question, target = sample.get("input"), sample.get("target")
    if isinstance(question, list):
        question = "\n".join(
            _text_of(at(m, "content")) for m in question if at(m, "role") == "user"
        )
    if isinstance(target, list):
        target = "\n".join(map(str, target))
    content = Content(
        query=_text_of(question).strip() or item,
        text=_text_of(at(sample, "output", "choices", 0, "message", "content")).strip() or None,
        evidence=_text_of(target).strip() or None,
        # This model wrote the answer. It is not the judge.
        source=_text_of(run.get("model")) or None,
    )
    item_vote = Vote(place, item, content=content, input=input)
    if messages := conversation_of(sample):
        # An agent may hand in an answer that is not its last message, and that is what is scored.
        is_last = messages[-1]["role"] == "assistant" and (
            messages[-1]["content"].strip() == content.text
        )
        as_conversation = {
            "messages": messages,
            "query": None,
            "text": None if is_last else content.text,
        }
        item_vote.content, item_vote.plain_content = (
            content.model_copy(update=as_conversation),
            content,
        )
    yield item_vote
    base = replace(item_vote, run=_text_of(run.get("run_id")) or None)
    base.prompt_id = _scorers_id(run) if options.system else None
    scores = expect(sample.get("scores") or {}, dict, "scores")
    if not scores and options.system and sample.get("error"):
        # A system must not look better for having crashed on the hard inputs.
        cause = f"The sample ended in an error. {_text_of(at(sample, 'error', 'message'))}".strip()
        judged = replace(base, names=(JUDGE,), kind="judge", has_default_name=True)
        yield replace(judged, failure=cause, failure_kind="no_reply")
    elif not scores:
        yield Unread(place, "samples with no score", passed_over=True)
    yield from score_votes(base, scores, sample, run)
