"""Every command, and every query of the command line and the web app, asked of any ledger."""

import json

from fastapi.routing import iter_route_contexts

from verdict_ledger.cli.main import vledger

# Each query's words. The names in braces are filled in from the ledger.
QUERIES = """
    status
    status --where arm=a
    why {item} --rubric {rubric} --prompts
    card {item} --rubric {rubric}
    cards --search word
    cards --case {case}
    cards --rater judge --since 2
    queue
    log --item {item}
    gaps --rubric {rubric}
    coverage
    coverage answer
    agreement --rubric {rubric} --min 0.5
    agreement --rubric {rubric} --dimension {dimension} --group-by arm
    agreement --rubric {rubric} --round {round}
    drift --check
    methods
    methods --since 2
    progress
    imports list
    duplicates list
    documents
    round list
    round show {round}
    retest list
    retest show again
    trial list
    trial show tried
    validate --rubric {rubric} --judge judge --min-sensitivity 0.5
    validate --rubric {rubric} --trial tried
    estimate --rubric {rubric} --judge judge --group-by arm --against a --min 0.5
    estimate --rubric {rubric} --judge judge --min 0.5 --judged
    compare old new --rubric {rubric} --judge judge --min-difference 0 --judged
    compare old new --rubric {rubric} --judge judge --round {round} --min-difference 0
    judges --check
    judges --at-risk --rubric {rubric} --judge judge
    rubric list
    rubric show {rubric}
    replay --rubric {rubric} --version 1
    senate show
    senate show {case}
    user list
    receipt {item} --rubric {rubric}
    export --format cards
    export --format references
    export --format references --status approved --rubric {rubric} -o {folder}/papers.ris
    export --format history --rubric {rubric}
    export --format coverage
    report -o {folder}/report.html
    report {item} --rubric {rubric} -o {folder}/report.html
    plot flow -o {folder}/flow.svg
""".strip().splitlines()


def commands(command=vledger, path=()):
    """Each command, with the words that lead to it."""
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


def ask_the_command(cli, names, *options):
    """The queries that were refused. Any error but a `LedgerError` is raised."""
    refused = set()
    for query in QUERIES:
        words = [*query.format(**names).split(), *options]
        as_text, as_json = cli.run(*words, code=None), cli.run(*words, "--json", code=None)
        assert as_text.code == as_json.code != 2, (words, as_text.err, as_json.err)
        if as_json.code == 1:
            refused.add(query.strip())
        else:
            json.loads(as_json.out)
    return refused


def ask_the_app(client, names):
    """Each page and route that only reads, with whichever of those names it takes."""
    for route in iter_route_contexts(client.app.routes):
        if "GET" in (route.methods or ()) and "{" not in route.path:
            reply = client.ask(route.path, **names, name=names["round"])
            assert reply.status_code < 500, (route.path, reply.text)
