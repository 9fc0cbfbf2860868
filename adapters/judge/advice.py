"""A failure's detail is stored as plain text. What to do about it is added when it is reported."""

from verdict_ledger.domain.remedies import Option, remedy

TIMED_OUT = "The call timed out."
CUT_OFF = "The reply reached its limit of tokens."
PROMPT_CUT = "The server cut the prompt to fit the model's context."
_ADVICE = {
    TIMED_OUT: remedy("See ", Option("timeout"), "."),
    CUT_OFF: remedy("See ", Option("max_tokens"), "."),
    PROMPT_CUT: remedy("Give it a larger one: for Ollama, set OLLAMA_CONTEXT_LENGTH."),
}


def with_advice(detail: str) -> str:
    return detail + _ADVICE[detail] if detail in _ADVICE else detail
