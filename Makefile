PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test lint bench programs browser kernels lock

run: setup
	$(BIN)/uxo-dss serve $(ARGS)

setup: .venv/.ready

.venv/.ready: requirements.txt pyproject.toml
	$(PYTHON) check_platform.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --only-binary :all: -r requirements.txt -e .
	touch $@

.venv/.ready-dev: requirements-dev.txt .venv/.ready
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

# The tests use Chromium or Chrome, nginx, and LibreOffice with its Python bridge.
DEBIAN := chromium nginx-light openssl libreoffice-calc python3-uno
programs:
	@if [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! dpkg -s $(DEBIAN) >/dev/null 2>&1; \
	then apt-get update -qq && apt-get install -y -qq --no-install-recommends $(DEBIAN) >/dev/null; fi

browser: .venv/.ready-dev programs
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| $(BIN)/playwright install chromium

kernels: setup
	$(BIN)/python -m dss_core.forecast.warm_up

# The two workers fill two cores, so further threads for linear algebra only contend.
test: browser
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile $(ARGS)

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
