"""Rayyan's exclusion reasons and notes, which become the note of the vote that they go with."""

import re
from dataclasses import dataclass, field

from verdict_ledger.adapters.files.formats.votes import Vote
from verdict_ledger.domain.text import folded

_REASON = re.compile(r'"?__EXR__(.*?)"?', re.DOTALL)
# A label's key is in quotation marks, so none can pass for a note.
_NOTE = re.compile(r"notes?(?:[-_]\S*)?", re.I)
_REASONS = re.compile(r"RAYYAN-EXCLUSION-REASONS:([^|]*)")
_TEXT = r'"((?:[^"\\]|\\.)*+)"'
_NOTES_OF = re.compile(rf"[\s,{{]*+{_TEXT}\s*=>\s*\[((?:[\s,]*+{_TEXT})*+)\s*\]", re.DOTALL)


@dataclass(slots=True)
class Decision(Vote):
    """A screening vote."""

    # The rater's own exclusion reasons.
    reasons: tuple[str, ...] = ()


@dataclass(slots=True)
class Remarks:
    """The exclusion reasons and notes that one person has put on one article, and not deleted."""

    reasons: dict[str, None] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.reasons) + len(self.notes)

    def apply_row(self, key: str, value: str) -> None:
        """Add, edit or delete a remark, as one row of the log says."""
        deleted = folded(value) == "deleted"
        if reason := _REASON.fullmatch(key):
            self.reasons.pop(name := reason[1].strip(), None)
            self.reasons |= {} if deleted else {name: None}
        elif deleted:
            self.notes.pop(key, None)
        else:
            # A key with no number of its own cannot be an edit of an earlier note.
            self.notes[value if key.isalpha() else key] = value

    def add_to(self, vote: Decision, *, shared: bool = False) -> None:
        """Make these the vote's note.

        `shared` reasons may be from anyone who excluded the article.
        """
        whose = "Exclusion reasons, from all who excluded it" if shared else "Exclusion reasons"
        reasons = [f"{whose}: {'; '.join(self.reasons)}"] * bool(self.reasons)
        vote.note = "\n".join([*reasons, *self.notes.values()]) or None
        vote.reasons = () if shared else tuple(self.reasons)


def is_remark(key: str) -> bool:
    return bool(_REASON.fullmatch(key) or _NOTE.fullmatch(key))


def reasons_in(notes: str) -> dict[str, None]:
    found = _REASONS.search(notes.partition("USER-NOTES:")[0])
    return dict.fromkeys(filter(None, map(str.strip, found[1].split(",")))) if found else {}


def notes_in(notes: str) -> dict[str, dict[str, str]]:
    """Each person's notes, from `USER-NOTES: {"Ann"=>["One", "Two"]}`."""
    text, at, by_name = notes.partition("USER-NOTES:")[2], 0, {}
    while found := _NOTES_OF.match(text, at):
        texts = re.findall(_TEXT, found[2], re.DOTALL)
        unescaped = (re.sub(r'\\(["\\n])', lambda m: m[1].replace("n", "\n"), t) for t in texts)
        by_name[found[1]], at = {note: note for note in unescaped}, found.end()
    return by_name
