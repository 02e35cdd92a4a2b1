PYTHON ?= python3
BIN := .venv/bin
SCHEMAS := tests/standin/node_modules/.package-lock.json
# Those that need no outside repository.
BENCHMARKS ?= commands check reconcile backtest action features reports context agents stats limits sharp
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

.PHONY: setup program demo test lint lock bench

setup: program $(SCHEMAS)

# An editable install compiles nothing, and with PYTHONDONTWRITEBYTECODE set, nor would any run.
program: .venv/.installed
	@$(BIN)/python -m compileall -q bot

# The file pins every dependency. Without --no-deps, Python 3.11's pip looks up the newest release for each extra.
.venv/.installed: pyproject.toml requirements-dev.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --require-hashes -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

$(SCHEMAS): tests/standin/package.json
	@command -v npm >/dev/null && (cd tests/standin && npm install --ignore-scripts --no-audit --no-fund --no-package-lock) \
		&& touch $@ || echo "npm is missing or failed, so tests will not check requests against GitHub's schemas."

demo: program
	$(BIN)/morph demo

test: setup
	$(BIN)/pytest --quiet --numprocesses auto --dist worksteal

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: program
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

lock:
	$(LOCK) pyproject.toml --output-file requirements.txt
	$(LOCK) pyproject.toml --group dev --constraint requirements.txt --output-file requirements-dev.txt
	echo uv | $(LOCK) - --constraint requirements-dev.txt --output-file requirements-uv.txt
