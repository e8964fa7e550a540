PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
# These run again with every index checked.
KERNEL_TESTS = tests/methods/blend tests/lexicon tests/text/test_scanner.py tests/model_file tests/ranking

# For test-lowest and test-newest, which each make an environment of their own.
ENVIRONMENTS ?= build
NEWEST_PYTHON ?= python3.14
UV ?= $(BIN)/uv

.PHONY: demo test lint fix constraints test-lowest test-newest interop

demo: .venv/.installed
	@$(BIN)/tagsmith demo

# A worker has one core, and takes whole files so that their servers and models are made once.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q $(KERNEL_TESTS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fix: .venv/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# With each dependency at its lower bound. Use the oldest supported Python.
test-lowest: $(UV)
	$(UV) venv --clear --python $(PYTHON) $(ENVIRONMENTS)/lowest
	$(UV) pip compile pyproject.toml --extra all --resolution lowest-direct --quiet \
		--python $(ENVIRONMENTS)/lowest --output-file $(ENVIRONMENTS)/lowest/pins.txt
	$(UV) pip install --editable ".[all,test]" --quiet \
		--python $(ENVIRONMENTS)/lowest --constraints $(ENVIRONMENTS)/lowest/pins.txt
	$(ENVIRONMENTS)/lowest/bin/pytest -q

# From wheels alone. gensim has none for a new Python, so tests of `topics` and `neural` skip.
test-newest: $(UV)
	$(UV) venv --clear --python $(NEWEST_PYTHON) $(ENVIRONMENTS)/newest
	$(UV) pip install --editable ".[app,server,postgres,cluster,test]" --quiet \
		--python $(ENVIRONMENTS)/newest --only-binary :all: --no-binary tagsmith
	$(ENVIRONMENTS)/newest/bin/pytest -q -p missing_extras

# Against Bluesky's own servers and snac, on loopback. It needs Node 22, Redis, PostgreSQL and snac.
interop: .venv/.installed-dev interop/node_modules
	$(BIN)/pytest -q interop

interop/node_modules: interop/package.json
	cd interop && npm install --no-audit --no-fund --no-package-lock
	@touch $@

# Pin whatever is newest, but for PyTorch, whose pin moves by hand. Use the oldest supported Python.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet --editable ".[dev]" $$(grep ^torch== constraints.txt)
	build/pins/bin/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/pip
	$(INSTALL) uv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing tagsmith into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/.installed
