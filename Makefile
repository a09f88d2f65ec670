# Each target does its own set-up. It needs only Python 3.11 or later.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
TORCH := torch==2.13.0

.PHONY: demo test unit test-real test-lowest bench lint install install-real

demo: install
	$(BIN)/moot demo

# Side by side, since many tests only wait for a server or a process.
test:
	$(MAKE) --no-print-directory -j2 lint unit

unit: install
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n auto --dist worksteal

test-real: install-real
	$(BIN)/pytest -m real --durations 10

# The oldest release that pyproject.toml allows of each dependency, under the tests that use them most.
LOWEST_TESTS ?= tests/models tests/scale/test_caching.py tests/collector tests/analysis tests/report tests/study \
	tests/readers/test_libraries.py tests/games/test_workshop.py tests/test_docs.py
test-lowest: $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .venv-lowest
	$(UV) pip install --quiet --python .venv-lowest --resolution lowest-direct --editable . \
		'pytest>=9' 'hypothesis>=6.150' 'httpx>=0.27' 'opentelemetry-exporter-otlp-proto-http>=1.30'
	.venv-lowest/bin/pytest $(LOWEST_TESTS)

# Scripts that need a folder of data say so and skip. Run it on a quiet machine.
bench: install
	@failed=0; for script in benchmarks/*.py; do echo "== $$script"; $(BIN)/python $$script || failed=1; done; exit $$failed

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: $(UV)
	$(UV) sync --locked --inexact --quiet --python $(PYTHON)

# Torch comes through pip, so that pip's own settings can choose the CPU build (see docs/development.md).
install-real: $(UV)
	$(UV) sync --locked --inexact --quiet --python $(PYTHON) --group real
	.tools/bin/pip --python $(BIN)/python install --quiet $(TORCH) accelerate

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
