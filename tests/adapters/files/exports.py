"""Synthetic exports of other tools, in the shapes that their source gives."""

import json

from tests.adapters.files.saving import delimited

NAN = float("nan")
RUBRIC = """
name = "{}"
[dimensions.fact]
type = "ordinal"
labels = ["I", "C"]
[dimensions.tone]
type = "ordinal"
labels = ["I", "C"]
[approve]
fact = "C"
"""


def at(minute, second=0):
    return f"2026-02-01T10:{minute:02}:{second:02}.000Z"


def by(author, minute=5):
    return {"author": author, "reason": "The target is wrong", "timestamp": at(minute)}


def edited(first, *edits):
    """Each edit is a value and its provenance."""
    later = [{"value": v, "answer": "UNCHANGED", "provenance": who} for v, who in edits]
    return {"value": edits[-1][0], "history": [{"value": first}, *later]}


def inspect_log(scores, scorers=(), run="one", **sample):
    header = {"task": "t", "run_id": run, "scorers": list(scorers)}
    samples = [{"id": 1, "input": "Why?", "scores": scores, **sample}]
    return json.dumps({"eval": header, "samples": samples})


def panel(*votes, models=("lab/a", "lab/b", "lab/c"), **sample):
    metadata = {"grading": [{}, {"model": "a"}]} | ({"panel": {"votes": votes}} if votes else {})
    spec = {"name": "fact", "options": {"model": [{"model": model} for model in models]}}
    return inspect_log({"fact": {"value": "I", "metadata": metadata}}, [spec], **sample)


def score(value, source="ANNOTATION", minute=0, **more):
    """A row of Langfuse's, with no author unless one is given."""
    return {
        "id": f"{source}{minute}",
        "traceId": "t1",
        "timestamp": at(minute),
        "source": source,
        "name": "fact",
        "dataType": "CATEGORICAL",
        "value": 0,
        "stringValue": value,
    } | more


def rows(*scores):
    return json.dumps(scores)


def predictions(task=1, **models):
    def opinion(n, label, **more):
        result = [{"from_name": "fact", "type": "choices", "value": {"choices": [label]}}]
        return {"id": n, "result": result, "created_at": at(n), **more}

    made = [opinion(ord(m[-1]) % 50, label, model_version=m) for m, label in models.items()]
    return json.dumps([{"id": task, "data": {"text": "Hello"}, "predictions": made}])


def rayyan(*steps):
    cells = [[at(n), 11, *step] for n, step in enumerate(steps)]
    return delimited([["created_at", "user_id", "article_id", "key", "value"], *cells]).decode()


FLAT = [
    ["annotation_id", "annotator", "id", "lead_time", "fact", "text"],
    [1, 7, 1, 4.2, "C", "Hello"],
]
KEYED = inspect_log({"one": {"value": {"fact": "C"}}, "two": {"value": {"fact": "I", "tone": "C"}}})
LABELLED = rayyan(
    (100, "included", -1),
    (100, '"Included?"', 1),
    (101, "included", 1),
    (101, '"INCLUDED"', 1),
    (101, '"INCLUDED"', "deleted"),
    (101, "included", "deleted"),
    (101, "included", 1),
)
# The ledger in first_readings.backup is the first release's import of each, with these options,
# under a rubric of the same name. So none of these may change.
FIRST_RELEASE = {
    "screening": (LABELLED, {}),
    "withdrawn": (
        inspect_log({"fact": edited("C", (NAN, by("a@example.org"))), "tone": {"value": "I"}}),
        {},
    ),
    "invalidated": (inspect_log({"fact": {"value": "C"}}, invalidation=by("ann")), {}),
    "keyed": (KEYED, {}),
    "panel": (panel("C", "I", "I"), {}),
    "old-panel": (panel(), {}),
    "added": (inspect_log({"fact": {"history": [{"value": "C", "answer": "UNCHANGED"}]}}), {}),
    "sources": (rows(score("C", "EVAL"), score("C", "API"), score("I", "API", 1)), {}),
    "renamed": (rows(score("C", "EVAL")), {"rater": "grader"}),
    "models": (predictions(v1="C", v2="I"), {}),
    "named-models": (predictions(v1="C", v2="I"), {"rater": "grader"}),
    "edited": (inspect_log({"fact": edited("I", ("C", by("ann")))}), {}),
    "updated": (rows(score("C", authorUserId="u1", createdAt=at(0), updatedAt=at(9))), {}),
    "model": (predictions(v1="C"), {}),
}
