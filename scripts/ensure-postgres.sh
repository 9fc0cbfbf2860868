#!/bin/sh
# Installs PostgreSQL if the ledger cannot find it: from Debian as root, and otherwise from
# conda-forge into this checkout.
set -eu

found() {
    .venv/bin/python -c 'from verdict_ledger.adapters.postgres.local.programs import find_programs as f; f()' \
        2>/dev/null
}

found && exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql
    found && exit 0
fi
for conda in micromamba mamba conda; do
    if command -v "$conda" >/dev/null; then
        [ -x .postgres/bin/postgres ] ||
            "$conda" create -y -q -p "$PWD/.postgres" --override-channels -c conda-forge 'postgresql>=15'
        ln -sf "$PWD/.postgres/bin/postgres" .venv/bin/postgres
        found && exit 0
    fi
done
echo 'PostgreSQL 15 or later is needed. Install it (apt install postgresql, or' >&2
echo 'brew install postgresql@17), or install micromamba, and run make again.' >&2
exit 1
