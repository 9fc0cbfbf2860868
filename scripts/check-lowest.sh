#!/bin/sh
# Installs the lowest version that pyproject.toml allows of each direct dependency, outside the
# checkout, and runs the tests that lean hardest on those libraries.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

install() { .venv/bin/uv pip install --quiet --python "$work/venv" "$@"; }

.venv/bin/python -m venv --without-pip "$work/venv"
install --resolution lowest-direct --requirement pyproject.toml
# What the tests need must not lift any of those versions.
.venv/bin/uv pip freeze --quiet --python "$work/venv" >"$work/lowest.txt"
install --constraint "$work/lowest.txt" --editable . httpx pytest pytest-xdist scikit-learn

"$work/venv/bin/pytest" -q -n auto --dist worksteal -p no:cacheprovider --disable-warnings \
    -k 'not schemathesis' \
    tests/adapters/files/test_dates.py \
    tests/adapters/files/test_export.py \
    tests/adapters/files/test_variants.py \
    tests/adapters/judge/test_runs.py \
    tests/services/test_proofs.py \
    tests/store/test_stored_bytes.py \
    tests/adapters/web/test_api.py \
    tests/adapters/web/test_pages.py \
    tests/cli/test_commands.py::test_each_command_for_people_and_for_programs
