PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
KILLS ?= 200
SEED ?= 1
ON_POSTGRESQL ?= not long or soak
# The tests start many processes, and each would compile all of duly again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-thorough test-long test-postgresql test-split soak lint bench

run: .venv/.run
	@$(BIN)/duly

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal -m 'not long and not thorough'

test-thorough: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal -m 'thorough and not long'

test-long: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m long

test-postgresql: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal --postgresql -m '$(ON_POSTGRESQL)'

test-split: .venv/.dev
	unshare --net sh -c 'ip link set lo up && $(BIN)/pytest -q --postgresql --own-network tests/leader/test_split_network.py'

soak: .venv/.dev
	$(BIN)/pytest -q -s -m soak --kills $(KILLS) --seed $(SEED)
	$(BIN)/pytest -q -s -m soak --kills $(KILLS) --seed $(SEED) --postgresql

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "duly needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml manifest.yml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable . </dev/null
	@touch $@

.venv/.dev: pyproject.toml manifest.yml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]' </dev/null
	@touch $@ .venv/.run
