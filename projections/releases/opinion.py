"""Whether a judge's own verdicts may decide a gate, with no new labels from people."""

from collections.abc import Sequence
from dataclasses import replace

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK, Caution
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.judges.certificates import CertificateState, covering
from verdict_ledger.domain.judges.gates import gate_on
from verdict_ledger.domain.judges.restoring import lapse_to_retest
from verdict_ledger.domain.releases.differences import rate_of, shares
from verdict_ledger.domain.releases.outputs import Output, by_the_judge
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.judges import certificate_sentences
from verdict_ledger.projections.judges.validation import Estimate


def uncertified_caution(
    outputs: Sequence[Output], certificates: list[CertificateState], governance: Governance
) -> Caution | None:
    """A caution if none of the judge's valid `certificates` covers some output's verdict."""
    valid, rated = (
        [s for s in certificates if s.is_valid],
        [(o.rating, o) for o in outputs if o.rating],
    )
    if rated and (judge := rated[0][0].judge) in governance.suspended:
        return Caution("uncertified", f"The Senate has suspended {judge}.")
    if not (
        uncovered := [(r, output) for r, output in rated if not covering(valid, r, output.tags)]
    ):
        return None
    rating, first = uncovered[0]
    if earlier := covering(certificates, rating, first.tags):
        state = f"has lapsed. {earlier.lapse.text}" if earlier.lapse else "is not yet in force."
        why = f"the one for its version {state}"
    else:
        why = certificate_sentences.why_uncovered(certificates, rating, first.tags)
    return Caution(
        "uncertified",
        f"No valid certificate covers {len(uncovered):,} of the {counted(len(rated), 'verdict')}, "
        f"such as that on {first.item}: "
        + (why or "this judge has never been certified.")
        + _what_to_do(certificates, rating.version),
    )


def _what_to_do(certificates: list[CertificateState], version: str) -> str:
    last = next(
        (standing for standing in reversed(certificates) if standing.version == version), None
    )
    if last and lapse_to_retest(last):
        first = " It has been restored once, so first have people rate a new random round."
        return first * bool(last.unchecked) + remedy(
            Job("judge"), " retests the judge, and restores it if only the answers have changed."
        )
    retest = last.retested.event if last and last.retested else None
    advice = f" {certificate_sentences.retested(retest.retest, retest.result)}" if retest else ""
    advice += remedy("Have people rate a random round, and run ", Job("certify"), ".")
    if any(not standing.lasting and standing.version != version for standing in certificates):
        uncovered = Job("judge", Option("uncovered"))
        advice += remedy("Or have the certified version rate them, with ", uncovered, ".")
    return advice


def with_opinion(
    estimate: Estimate, outputs: Sequence[Output], minimum: float, uncovered: Caution | None
) -> Estimate:
    """The same estimate, with its gate on the judge's own share of the chosen items."""
    marks = by_the_judge(outputs)
    rate, too_little = rate_of(marks), len(shares(marks, None)[0]) < LEAST_TO_CHECK
    gate = gate_on("judged", minimum, rate, too_little, "uncertified" if uncovered else None)
    # With no labels at all, their cautions are about a figure that nobody asked for.
    cautions = estimate.cautions if estimate.items else []
    if missing := sum(not output.verdict for output in outputs):
        text = (
            f"The judge has no verdict on {counted(missing, 'item')}, so its bounds allow for any."
        )
        cautions = [*cautions, Caution("no_verdict", text)]
    return replace(
        estimate, opinion=rate, gates=[gate], cautions=[*cautions, *filter(None, [uncovered])]
    )
