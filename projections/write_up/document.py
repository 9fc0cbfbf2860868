"""A document as blocks of plain text, and as Markdown with every mark in that text escaped."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

# Control characters, and those that reorder or break the line around them.
_UNSEEN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# CommonMark's marks, and those of GitHub and pandoc. An underscore within a word is not one.
_MARKS = re.compile(
    r"[\\`*\[\]<>&#|~$@^{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=:]", re.IGNORECASE
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
_FORMS = {"title": "# {}", "heading": "## {}", "paragraph": "{}", "bullet": "- {}", "gap": "[{}]"}


class Block(NamedTuple):
    kind: Literal["title", "heading", "paragraph", "bullet", "gap", "verbatim"]
    text: str


def block(
    kind: Literal["title", "heading", "paragraph", "bullet", "gap"], *sentences: str
) -> Block:
    """Join sentences into a block. A "gap" asks the authors for what the log cannot know."""
    return Block(kind, _visible(" ".join(" ".join(sentences).split())))


def verbatim(text: str) -> Block:
    return Block("verbatim", _visible(text.replace("\r\n", "\n").expandtabs(4)))


def _visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: ascii(found.group())[1:-1], text)


def as_markdown(blocks: Iterable[Block]) -> str:
    parts, last = [], None
    for kind, text in blocks:
        if kind == "verbatim":
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
            shown = f"{fence}text\n{text}\n{fence}"
        else:
            shown = _FORMS[kind].format(_NUMBERED.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", text)))
        parts += ["\n" if kind == last == "bullet" else "\n\n" * bool(last), shown]
        last = kind
    return "".join(parts) + "\n"
