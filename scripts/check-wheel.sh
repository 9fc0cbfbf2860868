#!/bin/sh
# Builds the wheel, installs it outside the checkout, and runs the demo from it.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# As root, the server's unprivileged account has to reach its folder in here.
chmod 755 "$work"

.venv/bin/python -m build --installer uv --outdir "$work/dist" . >"$work/build.log" 2>&1 ||
    { cat "$work/build.log"; exit 1; }
.venv/bin/python -m venv --without-pip "$work/venv"
.venv/bin/uv pip install --quiet --python "$work/venv" --constraint constraints.txt "$work"/dist/*.whl
cd "$work"
export VLEDGER_DB="$work/data"
venv/bin/vledger demo >demo.txt
grep -q "Most likely judge has changed" demo.txt
venv/bin/vledger --ledger demo verify
