"""Random rubrics, as the data of a rubric file, each a small step from the one before."""

from copy import deepcopy

NAMES = ("depth", "tone", "fit", "size")
LABELS = (
    [1, 2, 3],
    ["1", "2", "3"],
    [1.0, 2.0, 3.0],
    ["1.0", "2.0", "3.0"],
    [3, 1, 2],
    [0, 1],
    [1, 2, 3, 4, 5],
    ["low", "mid", "high"],
    ["high", "low", "mid"],
    ["none", 1, 2],
)
BANDS = ({}, [0, 5], [0, 3, 7], {"poor": 0, "good": 5}, {"poor": 0, "good": 8})


def values_of(spec):
    """Scores that a dimension takes."""
    if spec["type"] == "number":
        return [0, 2.5, 5, 7.25, spec["max"]]
    return spec.get("labels") or [False, True]


def first_rubric(chance, name):
    names = chance.sample(NAMES, chance.randint(1, 3))
    data = {"name": name, "dimensions": {n: _dimension(chance) for n in names}, "policy": {}}
    _new_rule(chance, data, [])
    return _made_valid(data)


def next_rubric(chance, earlier):
    """`earlier` holds every version so far, from which a dimension or a rule may come back."""
    earlier = deepcopy(earlier)
    data = deepcopy(earlier[-1])
    # Compared as text, since 1 and 1.0 are different labels and order counts.
    unchanged = repr(data)
    while repr(data) == unchanged:
        for change in chance.choices(CHANGES, k=chance.randint(1, 2)):
            change(chance, data, earlier)
        data = _made_valid(data)
    return data


def _dimension(chance):
    spec = {
        "type": chance.choice(["ordinal", "ordinal", "nominal", "nominal", "boolean", "number"])
    }
    if spec["type"] == "number":
        spec |= {"min": 0, "max": chance.choice([10, 10.0, 20]), "bands": chance.choice(BANDS)}
    elif spec["type"] != "boolean":
        spec["labels"] = chance.choice(LABELS)
    return spec | {"weight": chance.choice([0, 0.5, 1])}


def _add_or_replace(chance, data, earlier):
    data["dimensions"][chance.choice(NAMES)] = _dimension(chance)


def _drop(chance, data, earlier):
    if len(data["dimensions"]) > 1:
        del data["dimensions"][chance.choice(list(data["dimensions"]))]


def _restore(chance, data, earlier):
    data["dimensions"] = chance.choice(earlier)["dimensions"] | data["dimensions"]


def _revert(chance, data, earlier):
    data |= chance.choice(earlier)


def _reorder(chance, data, earlier):
    dimensions = list(data["dimensions"].items())
    data["dimensions"] = dict(chance.sample(dimensions, len(dimensions)))


def _relabel(chance, data, earlier):
    spec = chance.choice(list(data["dimensions"].values()))
    if spec["type"] == "number":
        spec["bands"] = chance.choice(BANDS)
    elif labels := spec.get("labels"):
        spec["labels"] = chance.choice(
            [
                chance.sample(labels, len(labels)),
                [str(label) for label in labels],
                [int(x) if str(x).isdigit() else x for x in labels],
                [float(x) if str(x).isdigit() else x for x in labels],
            ]
        )


def _reweigh(chance, data, earlier):
    chance.choice(list(data["dimensions"].values()))["weight"] = chance.choice([0, 0.3, 2, -1])


def _new_rule(chance, data, earlier):
    data["approve"] = {"composite": chance.choice([0.5, 2, 4])} if chance.random() < 0.5 else {}
    for name, spec in data["dimensions"].items():
        if chance.random() < 0.6:
            two = chance.sample(values_of(spec), 2)
            listed = spec["type"] == "nominal" and chance.random() < 0.5
            data["approve"][name] = two if listed else two[0]


def _drop_or_restore_rule(chance, data, earlier):
    data["approve"] = {} if data["approve"] else chance.choice(earlier)["approve"]


def _new_policy(chance, data, earlier):
    data["policy"] = {
        "min_ratings": chance.randint(1, 3),
        "min_human_ratings": chance.randint(0, 2),
        "flag_gap": chance.randint(1, 3),
        "kappa_floor": chance.choice([0, 0.6, 0.95]),
        "borderline": chance.choice([None, [1, 3]]),
        "consensus": chance.random() < 0.4,
        "independent_reconciler": chance.random() < 0.2,
    }


def _widen(chance, data, earlier):
    for spec in data["dimensions"].values():
        if spec["type"] == "nominal" and "other" not in spec["labels"]:
            spec["labels"] = [*spec["labels"], "other"]


def _condition(chance, data, earlier):
    if len(names := list(data["dimensions"])) > 1:
        on, name = sorted(chance.sample(names, 2), key=names.index)
        when = {on: chance.choice(values_of(data["dimensions"][on]))}
        data["dimensions"][name] |= {"when": when, "weight": 0}


def _off_the_scale(chance, data, earlier):
    name = chance.choice(list(data["dimensions"]))
    data["dimensions"][name] |= {"not_applicable": chance.choice([["N/A"], []]), "weight": 0}
    data["approve"].pop(name, None)


CHANGES = (
    _add_or_replace,
    _drop,
    _drop,
    _restore,
    _restore,
    _revert,
    _reorder,
    _relabel,
    _relabel,
    _reweigh,
    _new_rule,
    _drop_or_restore_rule,
    _new_policy,
    _widen,
    _condition,
    _off_the_scale,
)


def _made_valid(data):
    """Without the weights and clauses that no longer have anything to apply to."""
    dimensions = data["dimensions"]
    for spec in dimensions.values():
        quoted = any(isinstance(x, str) and x[0].isdigit() for x in spec.get("labels", []))
        if spec["type"] == "nominal" or quoted:
            spec.pop("weight", None)
    before = {}
    for name, spec in dimensions.items():
        if spec.get("weight") or name in data["approve"]:
            spec.pop("not_applicable", None)
        for on, label in spec.get("when", {}).items():
            if spec.get("weight") or repr(label) not in map(repr, before.get(on, ())):
                del spec["when"]
        before[name] = () if spec["type"] == "number" else values_of(spec)
    weighted = any(spec.get("weight") for spec in dimensions.values())
    if not weighted:
        data["policy"].pop("borderline", None)

    def applies(name, required):
        if name not in dimensions:
            return name == "composite" and weighted
        if isinstance(required, list) and dimensions[name]["type"] != "nominal":
            return False
        allowed = {str(value).removesuffix(".0") for value in values_of(dimensions[name])}
        wanted = required if isinstance(required, list) else [required]
        return all(str(value).removesuffix(".0") in allowed for value in wanted)

    data["approve"] = {name: x for name, x in data["approve"].items() if applies(name, x)}
    return data
