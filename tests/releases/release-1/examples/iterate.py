"""Improve an answer until it is good enough: python examples/iterate.py MODEL QUERY

One model writes, verifies and judges here, at the server in OPENAI_BASE_URL. In real use, give
each job its own, and let the verifier consult sources.
"""

import sys

from openai import OpenAI

from verdict_ledger import Ledger


def iterate(ledger, item, query, *, write, verify, judge, rounds=5):
    """`write` gets what the last round lacked. Every draft is kept, as a revision."""
    lacking = []
    for _ in range(rounds):
        answer = write(query, lacking)
        ledger.submit(item, rubric="coverage", query=query, text=answer)
        ledger.judge("coverage", items=[item], model=judge)
        coverage = ledger.coverage(item)
        if coverage.next_action == "verify_facts":
            ledger.acting_as("verifier").factuality(item, verify(answer))
            coverage = ledger.coverage(item)
        if coverage.stop:
            break
        lacking = coverage.answer_refinements + [s.suggestion for s in coverage.suggestions]
        if coverage.next_action == "verify_and_correct":
            lacking.append("Correct the factual errors.")
    return coverage


def main(model, query):
    def ask(prompt):
        messages = [{"role": "user", "content": prompt}]
        reply = OpenAI().chat.completions.create(model=model, messages=messages)
        return reply.choices[0].message.content

    with Ledger(by="pipeline") as ledger:
        coverage = iterate(
            ledger,
            "example",
            query,
            write=lambda query, lacking: ask("\n".join([query, *lacking])),
            verify=lambda answer: ask(
                f"How factual is this? Reply with only a number from 0 to 1.\n{answer}"
            ),
            judge=model,
        )
    print([step.overall_text for step in coverage.trend], coverage.next_action)


if __name__ == "__main__":
    main(*sys.argv[1:])
