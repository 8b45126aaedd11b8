PYTHON ?= python3
BIN := .venv/bin
ON_DEBIAN := [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ]
INSTALL := apt-get update -qq && apt-get install -y -qq
ON_PATH := command -v chromium || command -v chromium-browser || command -v google-chrome

.PHONY: run test check browser

run: .venv/.app
	$(BIN)/gcb app

test: .venv/.tools browser
	$(BIN)/python -m pytest

check: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hadolint Dockerfile

# Root on Debian gets the system's Chromium; everyone else gets Playwright's, which needs no rights.
# Root there gets Firefox too. Without one its test is skipped, except in CI.
browser: .venv/.tools
	@($(ON_PATH)) >/dev/null \
	|| { $(ON_DEBIAN) && $(INSTALL) chromium && chromium --version; } \
	|| $(BIN)/playwright install chromium
	@if ! (command -v firefox-esr || command -v firefox) >/dev/null && $(ON_DEBIAN); \
	then $(INSTALL) firefox-esr; fi

.venv/.app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/.tools: .venv/.app requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
