PYTHON ?= python3
MODEL ?= en
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --quiet

# The install copies cli.py and models/, so it is redone when they change.
INSTALLED_FROM := pyproject.toml cli.py models/en/model.json

.PHONY: demo setup setup-dev test test-all lint model lists

demo: setup
	$(BIN)/relsim score cheap inexpensive
	$(BIN)/relsim explain cheap expensive
	$(BIN)/relsim similar sofa -n 5

setup: .venv/installed

setup-dev: .venv/installed-dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: $(INSTALLED_FROM) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: $(INSTALLED_FROM) models/de/model.json | $(BIN)/python
	$(INSTALL) --editable ".[dev]" ./models/de
	touch $@ .venv/installed

# Without bytecode, each process that a test starts compiles spaCy and SciPy again. Idle BLAS threads spin.
PYTEST := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/python -m pytest

test: setup-dev
	$(PYTEST) -m "not slow"

test-all: setup-dev
	$(PYTEST)

lint: setup-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

NEEDS_DATA = $(if $(DATA),,$(error Name the folder of inputs that docs/contributing.md lists: make $@ DATA=...))

model: setup
	$(NEEDS_DATA)
	$(INSTALL) --editable ".[build]"
	$(BIN)/relsim build models/$(MODEL)/recipe.toml --data "$(DATA)" --output models/$(MODEL)
	$(MAKE) setup

lists: setup
	$(NEEDS_DATA)
	$(INSTALL) german-nouns wordfreq
	$(BIN)/python -m spacy_relsim.building.word_lists models/$(MODEL)/recipe.toml "$(DATA)"
