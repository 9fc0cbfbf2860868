"""The templates that the web app and the reports share. Everything in them is escaped."""

from base64 import b64encode
from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from verdict_ledger.domain.agreement.alerts import explain_cause
from verdict_ledger.domain.agreement.coefficients import NAMES, Coefficient
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scales import Scale
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.drift.dossier import describe_exposure
from verdict_ledger.projections.reports.overview import Overview


def render(template: str, /, **values: Any) -> bytes:
    page = _environment().get_template(f"{template}.html").render(values)
    return page.encode(errors="replace")


@cache
def asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text("utf-8")


def link(path: str, /, **query: object) -> str:
    """Ids go in the query, since in a path a browser would resolve slashes and dots."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, errors='replace')}" if given else path


def _chart(name: str, overview: Overview) -> str:
    from verdict_ledger.adapters.rendering.charts import draw

    return f"data:image/svg+xml;base64,{b64encode(draw(name, overview, 'svg')).decode()}"


def _number(value: float | None, places: int = 2) -> str:
    return "–" if value is None else f"{value:z,.{places}f}"


def _interval(found: Coefficient) -> str:
    return "–" if found.low is None else f"{_number(found.low)} to {_number(found.high)}"


def _moment(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M} UTC"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": _number,
        "whole": "{:,}".format,
        "percent": "{:.0%}".format,
        "interval": _interval,
        "moment": _moment,
        "label": label_text,
        "words": lambda name: name.replace("_", " "),
        "counted": counted,
        "listed": listed,
        "cause": explain_cause,
        "exposure": describe_exposure,
        "coefficient": NAMES.__getitem__,
    }
    environment.globals |= {"link": link, "chart": _chart, "asset": asset, "Scale": Scale}
    return environment
