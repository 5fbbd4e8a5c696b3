PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo demo-study test lint verify bench docs allowance

demo: .venv/has-core
	$(BIN)/poise run sorn --steps 5000000 --seed 1

demo-study: .venv/has-core
	$(BIN)/python examples/study.py

test: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/has-backends
	$(BIN)/pytest -s verification

docs: .venv/has-dev
	$(BIN)/python docs/make_parameters.py
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --jobs 2 --conf-dir docs . build/site
	@echo "The manual is at build/site/README.html"

allowance: .venv/has-core
	$(BIN)/poise experiment measures --full --out runs/measures
	$(BIN)/python -c 'import json; print(json.dumps(json.load(open("runs/measures/summary.json"))["by_size"], indent=1))' > src/poise/analysis/allowance.json

bench: .venv/has-bench
	set -e; for script in benchmarks/bench_*.py; do $(BIN)/python $$script; done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else \
		"poise needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12 demo")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/has-core: pyproject.toml | $(BIN)/python
	@echo "Installing poise into .venv (once, about a minute)"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	@echo "Installing poise[$*] into .venv (once, a few minutes)"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
