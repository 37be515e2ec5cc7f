PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e

.PHONY: run test

# Extract the default classes from the sample that ships with the program.
run: .venv/.run
	$(BIN)/knowitall-daemon start --until-idle --logs brief 2>&1
	@echo 'To have these commands, first run: . $(BIN)/activate'

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/knowitall-daemon setup --encoder-only
	$(BIN)/python -m compileall -q daemon workers storage  # Tests start hundreds of processes.
	$(BIN)/pytest -n 2

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[test,events,browse]'
	touch $@ .venv/.run
