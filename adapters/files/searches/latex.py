"""LaTeX's accents and symbols, as plain text.

Databases put a bare `%`, `&` or `$` in an abstract, and a LaTeX reader would lose what follows it.
So the library is given one command at a time, and the text between commands stays as it is.
"""

import re
from functools import cache, lru_cache

from pylatexenc.latex2text import LatexNodes2Text

_LETTER = r"(?:\\[ij](?![a-zA-Z])|[a-zA-Z])"
_PIECE = re.compile(
    rf"""(?P<accent>\\[`'^"~=.](?:\{{{_LETTER}\}}|{_LETTER})
              |\\[uvHckrdb](?:\{{{_LETTER}\}}|\ {_LETTER}))
    | \\(?P<escaped>[%&$\#_{{}}\ ])
    | \\(?:text(?:it|bf|sc|rm|sf|tt|sl|subscript|superscript)|math(?:it|bf|rm|sf)
         |text|emph|mbox|url|ensuremath|it|bf|em|rm|sc)(?![a-zA-Z])\ ?
    | (?P<command>\\[a-zA-Z]+)
    | (?P<tie>(?<=[a-zA-Z.])~(?=[a-zA-Z]))
    | [{{}}]""",
    re.VERBOSE,
)
# A formula has a command, a subscript or a superscript. The text between two prices has none.
_FORMULA = re.compile(
    r"(?<!\\)\$(?![\s\d][^$]{0,80}\$\d)(?=[^$]{0,80}[\\^_<>])([^$]{1,80})(?<!\\)\$"
)
# The library lacks these, which Zotero writes.
_MORE = {r"\textgreater": ">", r"\textless": "<", r"\textbar": "|"}


def plain_text(latex: str) -> str:
    return _PIECE.sub(_plain_piece, _FORMULA.sub(r"\1", latex))


def _plain_piece(piece: re.Match[str]) -> str:
    if command := piece["accent"] or piece["command"]:
        return _symbol(command)
    return piece["escaped"] or (" " if piece["tie"] else "")


@cache
def _converter() -> LatexNodes2Text:
    return LatexNodes2Text()


@lru_cache(maxsize=4096)
def _symbol(command: str) -> str:
    """A command that is no single symbol is kept as it was written."""
    try:
        symbol: str = _MORE.get(command) or _converter().latex_to_text(command)
    # A command that lacks its arguments can fail in the library with any error.
    except Exception:
        return command
    return symbol if 0 < len(symbol.strip()) <= 2 else command
