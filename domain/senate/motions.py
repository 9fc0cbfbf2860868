"""The motions that the Senate can vote on. `rulings` carries them out."""

from typing import Literal

MotionKind = Literal["dismiss", "recalibrate", "reopen", "redo", "suspend", "reinstate", "amend"]
# What each one does, as the command's help and the case's page tell a proposer.
MOTIONS: dict[MotionKind, str] = {
    "dismiss": "Close the case and change nothing",
    "recalibrate": "Give the raters an instruction",
    "reopen": "Flag the decisions at risk, for a reconciler to check",
    "redo": "Take back one rater's doubted ratings, so that they are done again",
    "suspend": "Stop a rater's new work, and flag the decisions at risk",
    "reinstate": "Accept a suspended rater's ratings again",
    "amend": "Adopt a new version of a rubric",
}
ABOUT_A_RATER: tuple[MotionKind, ...] = ("redo", "suspend", "reinstate")
FLAGGING: tuple[MotionKind, ...] = ("reopen", "suspend")
