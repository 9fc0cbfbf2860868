"""Every route of the app, under the job that it does.

A job's right, and what it shows, are declared here once, for its pages and its API routes alike.
A route that is not listed cannot be added.
"""

from dataclasses import dataclass

from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.access.rights import Right

API = "/api/v1"


@dataclass(frozen=True)
class Job:
    right: Right
    shows: Shows
    pages: str = ""
    # Without the prefix that all of the API's routes have.
    api: str = ""
    # Say so only if the job reads one item or one user, however large the ledger is. Any other
    # job takes its turn among the long requests: see `capacity.py`.
    short: bool = False

    @property
    def routes(self) -> list[str]:
        """Each is a method and a path, as in "GET /api/v1/cards"."""
        listed = f"{self.pages}, {self.api.replace(' /', f' {API}/')}"
        return [route.strip() for route in listed.split(",") if route.strip()]


# These hold nothing of the ledger's, so they need no user.
OPEN_ROUTES = {
    "GET /sign-in",
    "POST /sign-in",
    "POST /sign-out",
    "GET /join",
    "POST /join",
    "GET /style.css",
    "GET /scripts/{name}",
    "GET /healthz",
}

JOBS = {
    "arrive": Job("sign in", Shows.NO_RATINGS, pages="GET /", api="GET /me", short=True),
    "rate": Job(
        "rate",
        Shows.NO_RATINGS,
        pages="GET /work, GET /rate, POST /rate, POST /work/finish, POST /work/acknowledge",
        api="GET /workload, GET /next, POST /finish",
        short=True,
    ),
    # The right that a command needs depends on what it says: see `api/recording.py`.
    "record a command": Job(
        "sign in",
        Shows.RATED_ITEMS,
        api="POST /submit, POST /tag, POST /rate, POST /factuality",
        short=True,
    ),
    "record a batch": Job("sign in", Shows.RATED_ITEMS, api="POST /batch"),
    "flag": Job("flag", Shows.ONE_ITEM, pages="POST /flag", api="POST /flag", short=True),
    "see an item": Job(
        "see items", Shows.ONE_ITEM, pages="GET /why", api="GET /card, GET /why", short=True
    ),
    "see an answer's coverage": Job("see items", Shows.RATED_ITEMS, api="GET /coverage"),
    "make a receipt": Job("see items", Shows.ONE_ITEM, pages="GET /receipt", api="GET /receipt"),
    "list cards": Job("see items", Shows.RATED_ITEMS, pages="GET /cards", api="GET /cards"),
    "list rubrics": Job("see items", Shows.NO_RATINGS, api="GET /rubrics", short=True),
    "see the queue": Job("see the queue", Shows.RATED_ITEMS, pages="GET /queue", api="GET /queue"),
    "find an item to reconcile": Job("reconcile", Shows.RATED_ITEMS, pages="GET /reconcile/next"),
    "reconcile": Job(
        "reconcile",
        Shows.ONE_ITEM,
        pages="GET /reconcile, POST /reconcile",
        api="POST /reconcile, POST /retract",
        short=True,
    ),
    "retract all of a rater's work": Job("reconcile", Shows.TOTALS, api="POST /retract-all"),
    "see the totals": Job(
        "see the whole",
        Shows.TOTALS,
        pages="GET /overview, GET /overview/queries",
        api="GET /status, GET /overview, GET /gaps, GET /coverage-summary, GET /agreement, "
        "GET /drift",
    ),
    # A lead who rates blind gets a page without totals, from which to run a pilot.
    "see the stages": Job("see the whole", Shows.NO_RATINGS, pages="GET /stages"),
    "open a pilot while blind": Job("administer", Shows.NO_RATINGS, pages="POST /stages/pilot"),
    "see progress": Job(
        "see the whole",
        Shows.TOTALS,
        pages="GET /stages/round",
        api="GET /progress, GET /rounds, GET /round",
    ),
    "run rounds and stages": Job(
        "administer",
        Shows.TOTALS,
        pages="GET /stages/open, POST /stages/open, POST /stages/close, POST /stages/advance",
        api="POST /round/open, POST /round/close, POST /advance",
    ),
    "see the judges": Job(
        "see the whole",
        Shows.TOTALS,
        pages="GET /judges, GET /judges/validation, GET /judges/mistakes, GET /judges/at-risk, "
        "GET /judges/rates, GET /judges/trial",
        api="GET /judges, GET /validate, GET /estimate, GET /trials, GET /trial",
    ),
    "certify": Job("administer", Shows.TOTALS, pages="POST /judges/certify", api="POST /certify"),
    "replay": Job(
        "see the whole",
        Shows.TOTALS,
        pages="GET /replay, POST /replay, GET /replay/file",
        api="POST /replay",
    ),
    # On the pages this is a button of the replay's form, which asks for this job.
    "adopt": Job("administer", Shows.TOTALS, api="POST /adopt"),
    "see the Senate": Job(
        "see the Senate",
        Shows.RATED_ITEMS,
        pages="GET /senate, GET /case",
        api="GET /senate, GET /senate/dossier",
    ),
    "see a motion's flips": Job(
        "see the Senate", Shows.TOTALS, pages="GET /case/flips", api="GET /senate/flips"
    ),
    "open a case": Job(
        "open cases", Shows.RATED_ITEMS, pages="POST /senate/open", api="POST /senate/open"
    ),
    # On the pages this is a button of the form that opens a case, which asks for this job.
    "acknowledge alerts": Job("administer", Shows.RATED_ITEMS, api="POST /acknowledge"),
    "seat members": Job(
        "administer",
        Shows.RATED_ITEMS,
        pages="POST /senate/seats",
        api="POST /senate/seat, POST /senate/unseat",
    ),
    "propose and vote": Job(
        "vote",
        Shows.RATED_ITEMS,
        pages="POST /case/propose, POST /case/vote",
        api="POST /senate/propose, POST /senate/vote",
    ),
    "publish": Job(
        "see the whole",
        Shows.TOTALS,
        pages="GET /publish, GET /publish/report, GET /publish/methods, GET /publish/draft, "
        "GET /publish/flow, GET /publish/export, GET /publish/receipt, POST /publish/receipt",
        api="GET /methods, GET /log",
    ),
    "sign a checkpoint": Job(
        "see the whole",
        Shows.TOTALS,
        pages="POST /publish/sign, GET /publish/checkpoint, GET /publish/signed",
        api="POST /checkpoint",
    ),
    "back up, or replace the key": Job(
        "administer", Shows.TOTALS, pages="GET /publish/backup, POST /publish/new-key"
    ),
    # What would go includes others' notes, and copies in trials and in other stages.
    "erase": Job(
        "administer", Shows.TOTALS, pages="GET /why/erase, POST /why/erase", api="POST /erase"
    ),
    # An import by someone who rates blind is kept to items, by the service.
    "import": Job(
        "administer",
        Shows.NO_RATINGS,
        pages="GET /import, POST /import/upload, GET /import/preview, POST /import/preview, "
        "GET /import/template, POST /import/template, GET /import/rubric, POST /import/rubric, "
        "POST /import/rubric-file",
    ),
    "see people's progress": Job("administer", Shows.RATED_ITEMS, pages="GET /people"),
    "manage people": Job(
        "administer",
        Shows.NO_RATINGS,
        pages="GET /start, GET /people/person, GET /people/link, POST /people/invite, "
        "POST /people/reissue, POST /people/roles, POST /people/revoke",
        short=True,
    ),
}
JOB_OF_ROUTE = {route: job for job in JOBS.values() for route in job.routes}
