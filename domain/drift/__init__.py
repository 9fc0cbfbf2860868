"""Drift: the monitors that watch agreement over time, and the alerts that they raise.

A rating adds observations to series (`observations`, `series`). An *observation* is what the manual
calls a comparison: two raters' labels for one item. Each observation multiplies each monitor's
score by a factor (`factors`, `monitors`), and a high score raises an alert (`evidence`), whose
cause is then inferred (`causes`). `watch.Watch` runs all of this for one rubric.

The two raters of a comparison are its *sides*, 0 and 1. A rater's series and the team's are
*pooled*, since their sides change from one item to the next.
"""
