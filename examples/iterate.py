"""Improve a plan, and then its answer, until they will do: python examples/iterate.py MODEL QUERY

One model plans, writes, verifies and judges here, at the server in OPENAI_BASE_URL. In real use,
give each job its own, and let the verifier consult sources. It needs `pip install openai`.
"""

import os
import re
import sys

from openai import OpenAI

from verdict_ledger import JudgeError, Ledger, LedgerError

FACTS = ("supported", "refuted", "unclear")


def iterate(ledger, item, query, *, plan, write, verify, judge, rounds=5):
    """`plan` and `write` get what the last round lacked. Every draft is kept, as a revision."""

    def judged(**content):
        revision = ledger.submit(item, rubric="coverage", query=query, **content).card.revision
        # A failed call is recorded, not raised. Without a rating, the next draft would be a guess.
        for failed in ledger.judge("coverage", items=[item], model=judge).failures:
            raise JudgeError(f"The judge gave no rating of revision {revision}. {failed.detail}")
        coverage = ledger.coverage(item, rubric="coverage")
        if coverage.revision != revision:
            raise RuntimeError(f"Someone else revised {item} while revision {revision} was judged.")
        return coverage

    def fixes(level):
        return [s.suggestion for s in coverage.suggestions if s.level in (level, "both")]

    aspects, lacking = [], []
    for _ in range(rounds):
        if not (aspects := plan(query, aspects, lacking)):
            raise RuntimeError("The planner gave no aspects.")
        coverage = judged(plan=aspects, text="")
        if coverage.plan_band in ("good", "excellent"):
            break
        lacking = coverage.plan_refinements + fixes("plan")

    lacking = []
    for _ in range(rounds):
        if not (answer := write(query, aspects, lacking)).strip():
            raise RuntimeError("The writer gave no answer.")
        coverage = judged(plan=aspects, text=answer)
        if coverage.next_action == "verify_facts":
            facts = verify(answer)
            if not (checked := sum(map(len, facts.values()))):
                raise RuntimeError(f"The verifier checked no fact of revision {coverage.revision}.")
            score = round(len(facts["supported"]) / checked, 3)
            ledger.acting_as("verifier").factuality(
                item, score, rubric="coverage", revision=coverage.revision, **facts
            )
            coverage = ledger.coverage(item, rubric="coverage")
        # A doubt is for a person to settle.
        if coverage.stop or coverage.next_action == "review":
            break
        lacking = coverage.answer_refinements + fixes("answer")
        lacking += [f"Correct this: {fact}" for fact in coverage.facts["refuted"]]
        lacking += [f"Support or drop this: {fact}" for fact in coverage.facts["unclear"]]
        # A weak plan holds the overall score down, however good the answer is.
        if not coverage.good_enough and coverage.plan_band != "excellent":
            aspects = plan(query, aspects, coverage.plan_refinements + fixes("plan"))
    return coverage


def main(model, query):
    # A local server needs no key, but the library wants one.
    client = OpenAI(api_key=os.environ.get("OPENAI_API_KEY") or "none")

    def ask(request, **lists):
        parts = [f"{title}:\n" + "\n".join(lines) for title, lines in lists.items() if lines]
        messages = [{"role": "user", "content": "\n\n".join([request, *parts])}]
        reply = client.chat.completions.create(model=model, messages=messages)
        return reply.choices[0].message.content or ""

    def lines(text):
        return [
            words
            for line in text.splitlines()
            if (words := re.sub(r"^\s*([-*]|\d+[.)])\s", "", line).strip())
        ]

    def plan(query, aspects, lacking):
        request = f"List the aspects that an answer must cover, one a line and no more.\n{query}"
        return lines(ask(request, Draft=aspects, Lacking=lacking))

    def write(query, aspects, lacking):
        return ask(query, Cover=aspects, Lacking=lacking)

    def verify(answer):
        request = "List its facts, one a line, each after supported:, refuted: or unclear:."
        found = [line.partition(":") for line in lines(ask(request, Text=[answer]))]
        return {kind: [fact for word, _, fact in found if word.lower() == kind] for kind in FACTS}

    with Ledger(by="pipeline") as ledger:
        coverage = iterate(
            ledger, "example", query, plan=plan, write=write, verify=verify, judge=model
        )
    print([step.overall_text for step in coverage.trend], coverage.next_action)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (LedgerError, RuntimeError) as error:
        sys.exit(f"Stopped: {error}")
