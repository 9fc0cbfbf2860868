"""The templates that the web app and the reports share. Everything in them is escaped."""

from base64 import b64encode
from functools import cache, partial
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from verdict_ledger.adapters.rendering import words
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.remedies import without_remedies
from verdict_ledger.domain.rubrics.conditions import condition_text
from verdict_ledger.domain.rubrics.events import adopter
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scales import Scale
from verdict_ledger.domain.text import counted, listed, upper_first
from verdict_ledger.projections.agreement import sentences as agreement_sentences
from verdict_ledger.projections.cards import sentences as card_sentences
from verdict_ledger.projections.cards.flag_words import FLAG_WORDS
from verdict_ledger.projections.documents import sentences as document_sentences
from verdict_ledger.projections.drift import plain_words
from verdict_ledger.projections.drift import sentences as drift_sentences
from verdict_ledger.projections.drift.dossier import retestable
from verdict_ledger.projections.drift.exposure import describe_exposure
from verdict_ledger.projections.drift.report import blind_spots
from verdict_ledger.projections.releases.systems import System
from verdict_ledger.projections.replay import sentences as replay_sentences
from verdict_ledger.projections.reports import sentences as report_sentences
from verdict_ledger.projections.reports.overview import Overview
from verdict_ledger.projections.write_up.report import Methods
from verdict_ledger.projections.write_up.sentences import methods_blocks


def render(template: str, lookups: words.Lookups, /, **values: Any) -> bytes:
    token = words.lookups.set(lookups)
    try:
        page = _environment().get_template(f"{template}.html").render(values)
    finally:
        words.lookups.reset(token)
    return page.encode(errors="replace")


@cache
def assets(folder: str) -> dict[str, str]:
    found = files(__package__).joinpath("templates", folder).iterdir()
    return {file.name: file.read_text("utf-8") for file in found}


def stylesheet() -> str:
    styles = assets("styles")
    return "".join(styles[name] for name in sorted(styles, key=lambda n: (n != "base.css", n)))


def link(path: str, /, **query: object) -> str:
    """A page's address. Ids go in the query, as a browser would alter them in a path."""
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, errors='replace')}" if given else path


def _chart(name: str, overview: Overview) -> str:
    from verdict_ledger.adapters.rendering.charts import draw

    return _data_uri(draw(name, overview, "svg"))


def _flow_chart(methods: Methods) -> str:
    from verdict_ledger.adapters.rendering.flow_chart import draw_flow

    return _data_uri(draw_flow(methods.reviews, methods.as_of, "svg"))


def _release_chart(systems: list[System], compared: list[str]) -> tuple[list[System], str]:
    from verdict_ledger.adapters.rendering.release_chart import draw_systems, systems_to_draw

    shown = systems_to_draw(systems, compared)
    return shown, _data_uri(draw_systems(shown, compared))


def _data_uri(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


@cache
def _environment() -> Environment:
    sections = [folder.name for folder in files(__package__).joinpath("templates").iterdir()]
    environment = Environment(
        # Templates are loaded by name alone, so each name must be unique across the folders.
        loader=ChoiceLoader([PackageLoader(__package__, f"templates/{name}") for name in sections]),
        autoescape=True,
        finalize=words.with_dates,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": partial(agreement_sentences.number, blank="–"),
        "whole": "{:,}".format,
        "percent": "{:.0%}".format,
        "interval": partial(agreement_sentences.interval, places=2, blank="–"),
        "upper_first": upper_first,
        "label": label_text,
        "plain": without_remedies,
        "words": lambda name: name.replace("_", " "),
        "date": words.date_of,
        "status_in": words.status_in,
        "in_words_of": words.in_words_of,
        "flag_words": FLAG_WORDS.__getitem__,
        "counted": counted,
        "listed": listed,
        "exposure": describe_exposure,
        "coefficient": NAMES.__getitem__,
    }
    environment.globals |= {
        "link": link,
        "item_in": words.item_in,
        "chart": _chart,
        "flow_chart": _flow_chart,
        "release_chart": _release_chart,
        "methods_blocks": methods_blocks,
        "stylesheet": stylesheet,
        "Scale": Scale,
        "condition_text": condition_text,
        "adopter": adopter,
        "blind_spots": blind_spots,
        "retestable": retestable,
        "card_sentences": card_sentences,
        "agreement_sentences": agreement_sentences,
        "document_sentences": document_sentences,
        "drift_sentences": drift_sentences,
        "plain_words": plain_words,
        "status_words": lambda rubric: partial(words.status_in, rubric=rubric),
        "replay_sentences": replay_sentences,
        "report_sentences": report_sentences,
    }
    return environment
