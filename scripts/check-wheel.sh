#!/bin/sh
# Installs the product outside the checkout, from a built wheel and from a git URL, and runs the
# demo from each.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# As root, the server's unprivileged account has to reach its folder in here.
chmod 755 "$work"

run_demo() (
    folder=$work/$1
    .venv/bin/python -m venv --without-pip "$folder/venv"
    .venv/bin/uv pip install --quiet --python "$folder/venv" --constraint constraints.txt "$2"
    cd "$folder"
    export VLEDGER_DB="$folder/data"
    venv/bin/vledger demo >demo.txt
    grep -q "Most likely judge has changed" demo.txt
    venv/bin/vledger --ledger demo verify
)

.venv/bin/python -m build --installer uv --outdir "$work/dist" . >"$work/build.log" 2>&1 ||
    { cat "$work/build.log"; exit 1; }
run_demo from-wheel "$work"/dist/*.whl

# A repository of the files as they stand, since the checkout may be shallow or have unsaved edits.
snapshot() { git --git-dir "$work/repo.git" --work-tree . "$@"; }
git init --quiet --bare "$work/repo.git"
snapshot add --all
snapshot -c user.name=check -c user.email= -c commit.gpgsign=false commit --quiet --no-verify -m Snapshot
run_demo from-git "git+file://$work/repo.git"
