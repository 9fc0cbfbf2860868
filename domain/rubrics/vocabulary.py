"""A review includes and excludes papers, where other rubrics approve and reject items."""

from verdict_ledger.domain.rubrics.model import Rubric, label_text

_IN_A_REVIEW = {"approved": "included", "rejected": "excluded"}


def is_review(rubric: Rubric) -> bool:
    """Whether it approves by a choice between including and excluding."""
    for name in rubric.approve.keys() & rubric.dimensions.keys():
        labels = {label_text(label).lower() for label in rubric.dimensions[name].labels}
        if labels & {"include", "included"} and labels & {"exclude", "excluded"}:
            return True
    return False


def status_word(status: str, rubric: Rubric) -> str:
    """A status as people read it. Storage, filters and JSON always use the status itself."""
    return _IN_A_REVIEW.get(status, status) if is_review(rubric) else status


def item_word(rubric: Rubric) -> str:
    return "paper" if is_review(rubric) else "item"
