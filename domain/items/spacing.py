"""Which differences of spacing leave a text the same."""


def spaced_alike(value: object) -> object:
    return " ".join(value.split()) if isinstance(value, str) else value


def differ_only_in_spacing(one: object, other: object) -> bool:
    """The same lines with other indentation are another text, since they may be another program."""
    if spaced_alike(one) != spaced_alike(other):
        return False
    ours, theirs = _lines(one), _lines(other)
    same_lines = [*map(spaced_alike, ours)] == [*map(spaced_alike, theirs)]
    return not same_lines or _indents(ours) == _indents(theirs)


def _lines(text: object) -> list[str]:
    return [line for line in str(text).splitlines() if line.strip()]


def _indents(lines: list[str]) -> list[int]:
    """Not the first line's, which reading a file strips."""
    return [len(line) - len(line.lstrip()) for line in lines[1:]]
