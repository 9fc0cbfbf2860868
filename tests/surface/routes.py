"""The surface of the web app. A page reads its form by hand, so only its query is known."""

from fastapi.routing import iter_route_contexts


def describe_app(values, app):
    for route in iter_route_contexts(app.routes):
        for method in (route.methods or set()) - {"HEAD"}:
            place = f"{method} {route.path}"
            exists = values.surface.promise(place, "route")
            if dependant := getattr(route, "dependant", None):
                _describe_inputs(values, place, dependant, exists)
                values.describe(f"{place} reply", route.response_model, given=False)


def _describe_inputs(values, place, dependant, route):
    places = [(f"{place} ?{p.alias}", p) for p in dependant.query_params]
    places += [(f"{place} header {p.alias}", p) for p in dependant.header_params]
    places += [(f"{place} body", p) for p in dependant.body_params]
    for inner, param in places:
        values.surface.promise(inner, "parameter")
        if param.field_info.is_required():
            values.surface.demand(inner, "a value", route)
        else:
            values.surface.default(inner, param.field_info.get_default(call_default_factory=True))
        values.describe(inner, param.field_info.annotation, given=True)
    for dependency in dependant.dependencies:
        _describe_inputs(values, place, dependency, route)
