"""Telling when a server has cut a prompt without saying so.

Ollama drops the start of a prompt that outgrows the model's context, and that is where the rubric
is. It does the same in the middle of a reply that fills the context. It then answers as usual, and
the only trace is that `prompt_tokens` counts what was left of the prompt.
"""

import re

from verdict_ledger.domain.items.events import Exchange

OLLAMA = "fp_ollama"
# Marks and letters beyond ASCII never end a word here, since one token may span them.
_WORD = re.compile("[0-9A-Za-z][0-9A-Za-z'\x80-\U0010ffff]*")
# A shorter prompt fits any default context, so a low count is only the server's way of counting.
_FEW_WORDS = 1_000
# Just under 2,048, the fewest tokens that Ollama leaves of a prompt in any default context.
_FEW_TOKENS = 2_000
# The chat template's own tokens may merge with the first or last word of the padding.
_SPARE = 8


def is_impossibly_low(exchange: Exchange) -> bool:
    """Whether the server counted fewer tokens than words. A count of 0 means it does not count."""
    words = sum(len(_WORD.findall(message["content"])) for message in exchange.messages)
    return words > _FEW_WORDS and 0 < (exchange.prompt_tokens or 0) < words


def room_to_prove(exchange: Exchange) -> int | None:
    """The tokens that the context must hold if nothing was cut. None if any context holds them."""
    if not exchange.prompt_tokens:
        return None
    needed = exchange.prompt_tokens + (exchange.completion_tokens or 1)
    return needed if needed > _FEW_TOKENS else None


def padded(messages: list[dict[str, str]], tokens: int) -> list[dict[str, str]]:
    """The messages, at least that many tokens longer. The start is kept, to use the cache."""
    *earlier, last = messages
    return [*earlier, last | {"content": last["content"] + " word" * (tokens + _SPARE)}]
