PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test lint bench browser lock

run: setup
	$(BIN)/uxo-dss serve $(ARGS)

setup: .venv/.ready

.venv/.ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.ready-dev: requirements-dev.txt .venv/.ready
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

# The tests use a Chromium or Chrome on PATH. Failing that, Debian's; failing that, Playwright's.
browser: .venv/.ready-dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| { [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] \
	     && apt-get update -qq && apt-get install -y -qq chromium >/dev/null; } \
	|| $(BIN)/playwright install chromium

test: browser
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: browser
	$(BIN)/python -m benchmarks $(ARGS)

lock: .venv/.ready-dev
	$(BIN)/uv pip compile pyproject.toml $(LOCK) -o requirements.txt
	$(BIN)/uv pip compile pyproject.toml $(LOCK) --all-extras -c requirements.txt -o requirements-dev.txt

LOCK := --quiet --universal --python-version 3.11 --no-header --no-annotate
