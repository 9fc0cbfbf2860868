"""Which differences of spacing leave a text the same."""


def spaced_alike(value: object) -> object:
    """Text with each run of white space made one space. Any other value is unchanged."""
    return " ".join(value.split()) if isinstance(value, str) else value


def differ_only_in_spacing(one: object, other: object) -> bool:
    """Whether two texts are the same apart from spacing.

    The same lines with other indentation count as another text, since they may be another program.
    """
    if spaced_alike(one) != spaced_alike(other):
        return False
    one_lines, other_lines = _lines(one), _lines(other)
    same_lines = [*map(spaced_alike, one_lines)] == [*map(spaced_alike, other_lines)]
    return not same_lines or _indents(one_lines) == _indents(other_lines)


def _lines(text: object) -> list[str]:
    return [line for line in str(text).splitlines() if line.strip()]


def _indents(lines: list[str]) -> list[int]:
    """The indentation of each line but the first, which is stripped when a file is read."""
    return [len(line) - len(line.lstrip()) for line in lines[1:]]
