PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint fix constraints

demo: .venv/.installed
	@$(BIN)/tagsmith demo

test: lint
	$(BIN)/pytest -q

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fix: .venv/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# Pin whatever is newest, but for PyTorch, whose pin moves by hand. Use the oldest supported Python.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet --editable ".[dev]" $$(grep ^torch== constraints.txt)
	build/pins/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing tagsmith into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/.installed
