"""Printing a judge's run, and the prompts and replies of its calls."""

from verdict_ledger.cli.render.cards import show_conversation
from verdict_ledger.cli.render.terminal import (
    field,
    fields,
    heading,
    hint,
    indented,
    paragraph,
    safe,
    say,
    short,
    some,
    table,
)
from verdict_ledger.cli.wording import for_terminal
from verdict_ledger.domain.items.conversations import Messages
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.judges.certificate_sentences import retested
from verdict_ledger.projections.reports.narration import LogEntry
from verdict_ledger.services.judging.report import JudgeReport, LapseRetest


def show_judge_report(report: JudgeReport) -> None:
    if report.preview:
        heading(f"The prompt for {report.preview.item}")
        show_conversation(report.preview.messages)
        say()
    if report.dry_run:
        calls = "up to " * bool(report.result and report.planned) + counted(report.planned, "call")
        say(f"Would make {calls}. Nothing was sent or recorded.")
    elif not report.planned:
        anew = report.already_judged and not report.trial
        say("Nothing is due." + " --again judges rated items anew." * bool(anew))
    else:
        if report.failed > report.judged:
            say(f"Most calls failed: {report.failed:,} of {report.failed + report.judged:,}.")
        say(f"Judged {report.judged:,} ({report.repaired:,} repaired); {report.failed:,} failed.")
        field("Tokens", f"{report.prompt_tokens:,} in, {report.completion_tokens:,} out", width=15)
    stale = f"{report.stale:,} rated under other words or documents; --stale rates them again"
    unread = report.without_full_text
    facts = [
        *(("Adapted", sentence) for sentence in report.adapted),
        ("Rated before", report.already_judged),
        ("No text", report.without_content - len(unread)),
        (
            "No full text",
            unread and f"{len(unread):,} skipped until one is attached: {some(unread)}",
        ),
        ("Stale", report.stale and stale),
        ("Past --limit", report.remaining),
        ("Asked before", report.asked_before and f"{report.asked_before:,}; --again asks anew"),
        ("Still at risk", not report.dry_run and report.at_risk),
    ]
    fields(((name, value) for name, value in facts if value), width=15)
    for retest in report.retests:
        _show_retest(retest)
    for caution in report.cautions:
        paragraph(caution)
    if report.failures:
        heading("Failures, which the next run tries again")
        rows = (
            (f.item, f.rater, f.failure, short(for_terminal(f.detail), 160))
            for f in report.failures[:10]
        )
        table([], rows, indent=2)
    if report.trial and report.result:
        say(safe(f"The retest {report.trial} says: {report.result}."))
        hint("retest", "show", report.trial)
    elif report.trial and (report.judged or report.already_judged):
        hint("trial", "show", report.trial)
    elif report.judged:
        hint("cards", "--rubric", report.rubric)


def _show_retest(retest: LapseRetest) -> None:
    heading(f"The certificate of {retest.rater} lapsed, since its share of approvals moved")
    later = f"The retest {retest.retest} has settled nothing yet. The next run goes on with that."
    tokens = f"{retest.prompt_tokens:,} tokens in and {retest.completion_tokens:,} out"
    indented(
        retested(retest.retest, retest.result) if retest.result else later,
        f"It cost {counted(retest.calls, 'call')}, with {tokens}.",
    )
    if retest.result == "changed":
        hint("judges", "--at-risk")


def show_exchanges(entry: LogEntry) -> None:
    """A repair repeats the first prompt, so only its new messages are shown."""
    heading(f"The call to {entry.data['rater']} at position {entry.position}")
    before: Messages = []
    for exchange in entry.data["provenance"]["exchanges"]:
        new = [message for message in exchange["messages"] if message not in before]
        reply = exchange["reply"] or ""
        show_conversation([*new, {"role": "reply", "content": reply}])
        before = [*exchange["messages"], {"role": "assistant", "content": reply}]
