"""The motions that the Senate can vote on. `rulings` carries them out."""

from typing import Literal

MotionKind = Literal["dismiss", "recalibrate", "reopen", "suspend", "reinstate", "amend"]
# What each one does, as the command's help and the case's page tell a proposer.
MOTIONS: dict[MotionKind, str] = {
    "dismiss": "Close the case and change nothing",
    "recalibrate": "Give the raters an instruction",
    "reopen": "Flag the decisions at risk",
    "suspend": "Refuse a rater's new ratings, and flag what rests on them alone",
    "reinstate": "Accept a suspended rater's ratings again",
    "amend": "Adopt a new version of a rubric",
}
ABOUT_A_RATER: tuple[MotionKind, ...] = ("suspend", "reinstate")
FLAGGING: tuple[MotionKind, ...] = ("reopen", "suspend")
