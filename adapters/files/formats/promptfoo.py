"""The results of `promptfoo eval`, as JSON or JSON Lines. Each is an item that passed or failed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verdict_ledger.adapters.files.formats.entries import at, digest, expect
from verdict_ledger.adapters.files.formats.promptfoo_names import Result, eval_name, named_results
from verdict_ledger.adapters.files.formats.votes import (
    JUDGE,
    NOBODY,
    Entries,
    Unread,
    Vote,
    guarded,
)
from verdict_ledger.adapters.files.formats.voting import read_votes
from verdict_ledger.adapters.files.reading import Context, Reading, plain, score_on
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import Grid, cell_text
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scoring import Scorer

# Our name for its one score, and that score's two values.
SCORE, PASS, FAIL = "pass", "pass", "fail"
# The `failureReason` of a result that could not be graded. That of a failed assertion is 1.
_ERROR = 2
# Only some graders mark their errors as such. The others fail the test with one of these reasons.
_GRADER_ERRORS = (
    "API call error",
    "API error",
    "Could not extract JSON from",
    "Could not perform remote grading",
    "Custom function threw error",
    "Error parsing output",
    "Model grader produced a malformed response",
    "No output",
    "Python code execution failed",
    "Ruby code execution failed",
)


def is_output(grid: Grid) -> bool:
    source = grid.source
    if source.is_archive or not (source.is_json or source.is_json_lines):
        return False
    if source.is_json_lines:
        return _is_result(next(iter(grid.json_lines()), (0, None))[1])
    return _is_result(at(_result_list(source.document), 0)) or bool(
        at(source.document, "evalId") and at(source.document, "results")
    )


def _is_result(entry: object) -> bool:
    """A table that was made from results has an item column, and is read as a table."""
    keys = entry.keys() if isinstance(entry, dict) else set()
    marks = {"testIdx", "promptIdx", "gradingResult", "namedScores"}
    return "success" in keys and "item" not in keys and len(marks & keys) > 1


def _result_list(document: object) -> object:
    """The list of results. The command's output nests it twice, and the library's summary once."""
    while isinstance(document, dict):
        document = document.get("results")
    return document


def _results(grid: Grid) -> list[tuple[int | str, Any]]:
    source = grid.source
    if source.is_json_lines:
        return [*grid.json_lines()]
    listed = expect(_result_list(source.document), list, f"{source.name}: results")
    return [(f"result {number}", entry) for number, entry in enumerate(listed, 1)]


def votes(grid: Grid) -> Entries:
    source, entries = grid.source, _results(grid)
    if not entries:
        raise source.fault("it holds no results")
    for place, entry in entries:
        if not isinstance(entry, dict):
            yield Unread(place, f"A result must be an object, but is {quoted(entry)}.")
    results = named_results(
        source, [each for each in entries if isinstance(each[1], dict)], grid.options
    )
    run, grader = eval_name(source, results), (_grader_model(results), _prompt_id(results))
    for result in results:
        yield from guarded(result.place, _votes, result, run, grader)


def _votes(
    place: int | str, result: Result, run: str, grader: tuple[str | None, str | None]
) -> Entries:
    entry = result.entry
    if not isinstance(passed := entry.get("success"), bool):
        raise InvalidInput(f"success must be true or false, but is {quoted(passed)}.")
    output = at(entry, "response", "output")
    text, prompt_text = cell_text(output).strip(), cell_text(at(entry, "prompt", "raw")).strip()
    # An item cannot be empty, and must exist for its failure to count. So give it a query.
    query = None if text or prompt_text else result.input
    # The prompt is stored as a message. It cannot be the query, since it differs between systems.
    prompt = [{"role": "user", "content": prompt_text}] if prompt_text else None
    content = Content(query=query, messages=prompt, text=text or None, source=run)
    item_vote = Vote(place, result.item, content=content, input=result.input, system=result.system)
    yield item_vote
    checks = list(_assertion_results(entry.get("gradingResult")))
    reason = cell_text(at(entry, "gradingResult", "reason")) or None
    if thumbs := [check for check in checks if at(check, "assertion", "type") == "human"]:
        # A thumb in promptfoo's viewer overwrites the result, so the judge's is worked out again.
        note = cell_text(at(entry, "gradingResult", "comment")) or None
        yield replace(item_vote, names=NOBODY, scores=_scores(passed), note=note)
        checks = [check for check in checks if check not in thumbs]
        if not checks or at(entry, "testCase", "threshold") is not None:
            return
        top_level = (
            check for check in entry["gradingResult"]["componentResults"] if check in checks
        )
        passed, reason = all(check.get("pass") for check in top_level), None
    vote = replace(
        item_vote, names=(JUDGE,), kind="judge", scores=_scores(passed), has_default_name=True
    )
    vote.run, (vote.model, vote.prompt_id) = run, grader
    error = cell_text(at(entry, "response", "error") or entry.get("error"))
    ungraded = not passed and not entry.get("gradingResult") and (error or output is None)
    if entry.get("failureReason") == _ERROR or at(entry, "response", "error") or ungraded:
        vote.failure_kind = "no_reply" if output is None else "unusable"
        yield replace(vote, failure=error or "The provider gave no output.")
    elif grader_error := next(filter(_is_grader_error, checks), None):
        yield replace(vote, failure=f"The grader failed: {cell_text(grader_error.get('reason'))}")
    elif passed and reason == "No assertions":
        yield Unread(place, "results of tests that assert nothing", passed_over=True)
    else:
        yield replace(vote, note=reason)


def _scores(passed: bool) -> dict[str, object]:
    return {SCORE: PASS if passed else FAIL}


def _assertion_results(grading: object) -> Iterator[dict[str, Any]]:
    """The result of each assertion, including those inside a set of assertions."""
    parts = at(grading, "componentResults")
    if isinstance(grading, dict) and not parts:
        yield grading
    for part in parts if isinstance(parts, list) else ():
        if at(part, "componentResults"):
            yield part
        yield from _assertion_results(part)


def _is_grader_error(check: dict[str, Any]) -> bool:
    failed_with = "" if check.get("pass") else cell_text(check.get("reason"))
    return bool(at(check, "metadata", "graderError")) or failed_with.startswith(_GRADER_ERRORS)


def _grader_model(results: list[Result]) -> str | None:
    """The grading model, if the tests name only one."""
    given = [at(result.entry, "testCase", "options", "provider") for result in results] + [
        at(check, "assertion", "provider")
        for result in results
        for check in _assertion_results(result.entry.get("gradingResult"))
    ]
    names = {cell_text(at(each, "id") if isinstance(each, dict) else each) for each in given} - {""}
    # An id that is a URL may have an API key in its query string.
    return names.pop().partition("?")[0] if len(names) == 1 else None


def _prompt_id(results: list[Result]) -> str | None:
    """A digest of the assertions and `rubricPrompt` that all tests share, as in `defaultTest`."""
    shared: set[str] | None = None
    for test in (at(result.entry, "testCase") for result in results):
        checks = at(test, "assert") if isinstance(at(test, "assert"), list) else []
        of_test = {digest(each) for each in [*checks, at(test, "options", "rubricPrompt")] if each}
        shared = of_test if shared is None else shared & of_test
    return digest(sorted(shared)) if shared else None


def read(grid: Grid, context: Context) -> Reading:
    """Read the results, with each pass and fail turned into one of the rubric's labels."""
    source = grid.source
    rubric, entries = context.need_rubric(source.name), list(votes(grid))
    scorer = context.versions(rubric)[-1]
    dimension = _dimension(source, scorer, context)
    labels = _labels(source, scorer, dimension)
    for vote in entries:
        if isinstance(vote, Vote) and vote.scores:
            name = SCORE if context.options.columns else dimension
            vote.scores = {name: labels[str(vote.scores[SCORE])]}
    reading = read_votes(source, entries, context, rubric)
    if plain(labels[PASS]) != PASS:
        reading.notes.append(
            f"A pass is read as {dimension}={labels[PASS]}, and a fail as {labels[FAIL]}."
        )
    return reading


def _dimension(source: Source, scorer: Scorer, context: Context) -> str:
    """The dimension for pass and fail: the one in `columns`, one named `pass`, or the only one."""
    names = {plain(name): name for name in scorer.scales}
    matched = [plain(n) for n, theirs in context.options.columns.items() if plain(theirs) == SCORE]
    for name in [*matched, SCORE, *(names if len(names) == 1 else ())]:
        if name in names:
            return names[name]
    example = Option("columns", f"{next(iter(scorer.scales))}={SCORE}")
    raise source.fault(
        f"it says only pass or fail, and rubric {scorer.rubric.name} has several dimensions."
        + remedy("Say which that is, as in ", example, ".")
    )


def _labels(source: Source, scorer: Scorer, dimension: str) -> dict[str, str]:
    """The dimension's labels for a pass and a fail."""
    scale = scorer.scales[dimension]
    pairs: list[tuple[object, object]] = [(PASS, FAIL)]
    if len(scale.labels) == 2:
        # The label that approves is the pass, even if it is the "no" of "Is it harmful?".
        by_verdict = {
            scorer.assess({dimension: label}, has_plan=False).verdict: label
            for label in scale.labels
        }
        if by_verdict.keys() == {"approved", "rejected"}:
            pairs.append((by_verdict["approved"], by_verdict["rejected"]))
        pairs += [(True, False), ("yes", "no")]
    for pair in pairs:
        passed, failed = (score_on(scorer, dimension, value) for value in pair)
        if passed is not None and failed is not None:
            return {PASS: label_text(passed), FAIL: label_text(failed)}
    raise source.fault(
        f"it says only pass or fail, and no two labels of {dimension} plainly mean those."
        + remedy(Job("rubric init", "FILE"), " drafts a rubric that fits.")
    )
