PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --quiet

# The install copies cli.py and models/, so it is redone when they change.
INSTALLED_FROM := pyproject.toml cli.py models/en/model.json $(wildcard models/*.xz)

.PHONY: demo setup setup-dev test test-all lint model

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

.venv/installed-dev: $(INSTALLED_FROM) | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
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

VECTORS ?= en_core_web_lg

model: setup
	$(if $(DATA),,$(error Name the folder with corpus/, similarity/ and relations/: make model DATA=...))
	$(INSTALL) --editable ".[benchmarks]"
	$(BIN)/python -m models.build "$(DATA)" --vectors "$(VECTORS)"
	$(MAKE) setup
