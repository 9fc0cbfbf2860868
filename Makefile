PYTHON ?= python3
BIN := .venv/bin
PIP ?= $(BIN)/pip

.PHONY: demo test faults lint reference benchmark setup
# Both installs write to one environment.
.NOTPARALLEL:

demo: .venv/runnable
	@sh scripts/ensure-postgres.sh
	$(BIN)/vledger demo
	@echo 'Before any of these, put vledger on your PATH: . $(BIN)/activate'

test: setup
	$(BIN)/pytest -n auto --dist worksteal
	$(BIN)/pytest tests/domain/rubrics/test_scoring.py -q --cov=verdict_ledger.domain.rubrics.scoring --cov-fail-under=100

faults: setup
	VLEDGER_TEST_ROUNDS=200 $(BIN)/pytest -n auto tests/faults

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: setup
	$(BIN)/python -m scripts.reference

benchmark: setup
	$(BIN)/python -m benchmarks.$(or $(OF),speed) $(ARGS)

setup: .venv/installed
	@sh scripts/ensure-postgres.sh

# The product alone.
.venv/runnable: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) install --quiet --constraint constraints.txt --editable .
	touch $@

# The product, and the tools that test it.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/runnable
