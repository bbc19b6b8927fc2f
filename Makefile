PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup test lint model

demo: setup
	$(BIN)/relsim score cheap inexpensive
	$(BIN)/relsim explain cheap expensive
	$(BIN)/relsim similar sofa -n 5

setup: .venv/installed

# The install copies cli.py and models/, so it is redone when they change.
.venv/installed: pyproject.toml cli.py models/en/model.json $(wildcard models/*.xz)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

test: setup
	$(BIN)/python -m pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

VECTORS ?= en_core_web_lg

model: setup
	$(if $(DATA),,$(error Name the folder with corpus/, similarity/ and relations/: make model DATA=...))
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m models.build "$(DATA)" --vectors "$(VECTORS)"
	$(MAKE) setup
