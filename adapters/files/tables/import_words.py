"""`Draft.options` is released as words for the command line, so this one module spells flags."""

from collections.abc import Iterable, Iterator

from verdict_ledger.domain.remedies import Option

_TAKE_A_VALUE = {
    "columns": "--column",
    "encoding": "--encoding",
    "missing": "--missing",
    "quotes": "--quotes",
    "separator": "--separator",
    "sheet": "--sheet",
    "wide": "--wide",
}
_SWITCHES = {"rater_from_file": "--rater-from-file"}


def import_words(options: Iterable[Option]) -> list[str]:
    words = []
    for option in options:
        if option.name in _SWITCHES:
            words.append(_SWITCHES[option.name])
        else:
            words += [_TAKE_A_VALUE[option.name], option.example]
    return words


def options_in(words: Iterable[str]) -> Iterator[Option]:
    """What `import_words` made them from."""
    names, rest = {flag: name for name, flag in (_TAKE_A_VALUE | _SWITCHES).items()}, iter(words)
    for word in rest:
        yield Option(names[word], "" if names[word] in _SWITCHES else next(rest))
