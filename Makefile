PYTHON ?= python3
ENGINE ?= docker
VENV ?= .venv
BIN := $(VENV)/bin
WEB_TOOLS := tests/web/tools

.PHONY: run test test-slow test-image lint generate bench soak

run: $(VENV)/.run
	@$(BIN)/quatro serve $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest -n 3 --dist worksteal -m 'not slow' $(ARGS)

test-slow: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist worksteal -m slow $(ARGS)

test-image: $(VENV)/.dev
	$(ENGINE) build -f deploy/Dockerfile -t quatro-trial $(ARGS) .
	ENGINE=$(ENGINE) IMAGE=quatro-trial $(BIN)/pytest tests/deploy/try_image.py

lint: $(VENV)/.dev $(WEB_TOOLS)/node_modules/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix $(WEB_TOOLS) run --silent lint

generate: $(VENV)/.dev $(WEB_TOOLS)/node_modules/.ready
	$(BIN)/python -m quatro.api.openapi openapi.yaml
	$(BIN)/python sdk/generator/generate.py openapi.yaml sdk/quatro_sdk
	$(BIN)/python -m sdk.generator.javascript openapi.yaml sdk/js
	node sdk/generator/bundle.mjs sdk/js
	node sdk/generator/bundle-site.mjs service/quatro/web service/quatro/web/bundles

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

soak: $(VENV)/.dev
	SOAK_GAMES=30 SOAK_MOVES=100000 $(BIN)/pytest -s --timeout 3600 tests/faults/test_soak.py $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Quatro needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: setup.cfg pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	@touch $@

$(VENV)/.dev: setup.cfg pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@ $(VENV)/.run

$(WEB_TOOLS)/node_modules/.ready: $(WEB_TOOLS)/package.json
	cd $(WEB_TOOLS) && npm install --silent --no-audit --no-fund
	@touch $@
