from tests.support.basics import SCREENING

ITEM = {"item": "c1", "rubric": "evidence"}
ANYONE = "rater reconciler auditor pipeline admin seat nothing"
ITEMS = "rater reconciler auditor pipeline admin seat"
WHOLE = "reconciler auditor pipeline admin seat"
SENATE = "auditor admin seat"
WHY = {"reason": "Because"}
TOML = {"toml": SCREENING}
