import pytest

from verdict_ledger.domain.rubrics.form_choices import choice_in, chosen
from verdict_ledger.domain.rubrics.model import Dimension
from verdict_ledger.domain.rubrics.scales import Scale

STEPS = Dimension(type="ordinal", labels=[-1, 0, 3, 4], aliases={"top": 4}, not_applicable=["N/A"])
WORDS = Dimension(type="ordinal", labels=["No", "Partly", "Yes"])
BOOLEAN = Dimension(type="boolean")


@pytest.mark.parametrize(
    ("dimension", "text", "label"),
    [
        *((STEPS, text, 4) for text in ("4 - Good", "4:Good", "4. Good", "4 = top", "4) Good")),
        *(
            (STEPS, text, 4)
            for text in (" 4  (good) ", "Good (4)", "[4] Good", "4 \u2013 Très bon")
        ),
        (STEPS, "-1 - Harmful", -1),
        (STEPS, "0: None", 0),
        (STEPS, "n/a: fewer than 2 arms", "N/A"),
        (STEPS, "9 - N/A", "N/A"),
        *((STEPS, text, None) for text in ("3 - 4", "3/4", "3 or 4", "3 (or 4)", "4 (out of 10)")),
        *((STEPS, text, None) for text in ("3 - top", "7 - top", "0 - N/A", "3 - Fair, 4 - Good")),
        (STEPS, "3.5 - Fair", None),
        (WORDS, "2: Yes", "Yes"),
        (WORDS, "Yes (unsure)", None),
        (WORDS, "N/A: no", None),
        (BOOLEAN, "0 - No", False),
        (BOOLEAN, "1 - No", None),
        (Dimension(type="number", min=0, max=1), "0,5 (middling)", 0.5),
    ],
)
def test_a_choice_is_read_only_if_it_can_mean_one_label(dimension, text, label):
    choice = choice_in(text)
    assert (choice and chosen(Scale("d", dimension), choice)) == label
