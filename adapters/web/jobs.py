"""Every route of the app, under the job that it does.

A job's right, and what it shows, are declared here once, for its pages and its API routes alike.
A route that is not listed cannot be added.
"""

from dataclasses import dataclass

from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.access.rights import Right

API = "/api/v1"


@dataclass(frozen=True)
class WebJob:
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
    "arrive": WebJob("sign in", Shows.NO_RATINGS, pages="GET /", api="GET /me", short=True),
    "rate": WebJob(
        "rate",
        Shows.NO_RATINGS,
        pages="GET /work, GET /rate, POST /rate, POST /work/finish, POST /work/acknowledge",
        api="GET /workload, GET /next, POST /finish",
        short=True,
    ),
    # The right that a command needs depends on what it says: see `api/recording.py`.
    "record a command": WebJob(
        "sign in",
        Shows.RATED_ITEMS,
        api="POST /submit, POST /tag, POST /rate, POST /factuality",
        short=True,
    ),
    "record a batch": WebJob("sign in", Shows.RATED_ITEMS, api="POST /batch"),
    "flag": WebJob("flag", Shows.ONE_ITEM, pages="POST /flag", api="POST /flag", short=True),
    "see an item": WebJob(
        "see items", Shows.ONE_ITEM, pages="GET /why", api="GET /card, GET /why", short=True
    ),
    "see an answer's coverage": WebJob("see items", Shows.RATED_ITEMS, api="GET /coverage"),
    "make a receipt": WebJob("see items", Shows.ONE_ITEM, pages="GET /receipt", api="GET /receipt"),
    "list cards": WebJob("see items", Shows.RATED_ITEMS, pages="GET /cards", api="GET /cards"),
    "list rubrics": WebJob("see items", Shows.NO_RATINGS, api="GET /rubrics", short=True),
    "see the queue": WebJob(
        "see the queue", Shows.RATED_ITEMS, pages="GET /queue", api="GET /queue"
    ),
    "find an item to reconcile": WebJob(
        "reconcile", Shows.RATED_ITEMS, pages="GET /reconcile/next"
    ),
    "reconcile": WebJob(
        "reconcile",
        Shows.ONE_ITEM,
        pages="GET /reconcile, POST /reconcile",
        api="POST /reconcile, POST /retract",
        short=True,
    ),
    "retract all of a rater's work": WebJob("reconcile", Shows.TOTALS, api="POST /retract-all"),
    "see the totals": WebJob(
        "see the whole",
        Shows.TOTALS,
        pages="GET /overview, GET /overview/queries",
        api="GET /status, GET /overview, GET /gaps, GET /coverage-summary, GET /agreement, "
        "GET /drift",
    ),
    # A lead who rates blind gets a page without totals, from which to run a pilot.
    "see the stages": WebJob("see the whole", Shows.NO_RATINGS, pages="GET /stages"),
    "open a pilot while blind": WebJob("administer", Shows.NO_RATINGS, pages="POST /stages/pilot"),
    "see progress": WebJob(
        "see the whole",
        Shows.TOTALS,
        pages="GET /stages/round",
        api="GET /progress, GET /rounds, GET /round",
    ),
    "run rounds and stages": WebJob(
        "administer",
        Shows.TOTALS,
        pages="GET /stages/open, POST /stages/open, POST /stages/close, POST /stages/advance",
        api="POST /round/open, POST /round/close, POST /advance",
    ),
    "see the judges": WebJob(
        "see the whole",
        Shows.TOTALS,
        pages="GET /judges, GET /judges/validation, GET /judges/mistakes, GET /judges/at-risk, "
        "GET /judges/rates, GET /judges/trial",
        api="GET /judges, GET /validate, GET /estimate, GET /trials, GET /trial",
    ),
    "certify": WebJob(
        "administer", Shows.TOTALS, pages="POST /judges/certify", api="POST /certify"
    ),
    "replay": WebJob(
        "see the whole",
        Shows.TOTALS,
        pages="GET /replay, POST /replay, GET /replay/file",
        api="POST /replay",
    ),
    # On the pages this is a button of the replay's form, which asks for this job.
    "adopt": WebJob("administer", Shows.TOTALS, api="POST /adopt"),
    "see the Senate": WebJob(
        "see the Senate",
        Shows.RATED_ITEMS,
        pages="GET /senate, GET /case",
        api="GET /senate, GET /senate/dossier",
    ),
    "see a motion's flips": WebJob(
        "see the Senate", Shows.TOTALS, pages="GET /case/flips", api="GET /senate/flips"
    ),
    "open a case": WebJob(
        "open cases", Shows.RATED_ITEMS, pages="POST /senate/open", api="POST /senate/open"
    ),
    # On the pages this is a button of the form that opens a case, which asks for this job.
    "acknowledge alerts": WebJob("administer", Shows.RATED_ITEMS, api="POST /acknowledge"),
    "seat members": WebJob(
        "administer",
        Shows.RATED_ITEMS,
        pages="POST /senate/seats",
        api="POST /senate/seat, POST /senate/unseat",
    ),
    "propose and vote": WebJob(
        "vote",
        Shows.RATED_ITEMS,
        pages="POST /case/propose, POST /case/vote",
        api="POST /senate/propose, POST /senate/vote",
    ),
    "publish": WebJob(
        "see the whole",
        Shows.TOTALS,
        pages="GET /publish, GET /publish/report, GET /publish/methods, GET /publish/draft, "
        "GET /publish/flow, GET /publish/export, GET /publish/receipt, POST /publish/receipt",
        api="GET /methods, GET /log",
    ),
    "sign a checkpoint": WebJob(
        "see the whole",
        Shows.TOTALS,
        pages="POST /publish/sign, GET /publish/checkpoint, GET /publish/signed",
        api="POST /checkpoint",
    ),
    "back up, or replace the key": WebJob(
        "administer", Shows.TOTALS, pages="GET /publish/backup, POST /publish/new-key"
    ),
    # What would go includes others' notes, and copies in trials and in other stages.
    "erase": WebJob(
        "administer", Shows.TOTALS, pages="GET /why/erase, POST /why/erase", api="POST /erase"
    ),
    # An import by someone who rates blind is kept to items, by the service.
    "import": WebJob(
        "administer",
        Shows.NO_RATINGS,
        pages="GET /import, POST /import/upload, GET /import/preview, POST /import/preview, "
        "GET /import/template, POST /import/template, GET /import/rubric, POST /import/rubric, "
        "POST /import/rubric-file",
    ),
    "see people's progress": WebJob("administer", Shows.RATED_ITEMS, pages="GET /people"),
    "manage people": WebJob(
        "administer",
        Shows.NO_RATINGS,
        pages="GET /start, GET /people/person, GET /people/link, POST /people/invite, "
        "POST /people/reissue, POST /people/roles, POST /people/revoke",
        short=True,
    ),
}
JOB_OF_ROUTE = {route: job for job in JOBS.values() for route in job.routes}
