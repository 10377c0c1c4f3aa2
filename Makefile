# Every target does its own set-up. All that it needs is Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PORT ?= 0
STUBS ?= core

.PHONY: demo test lint check-image stubs lock browser promtool

demo: $(INSTALLED)
	$(BIN)/python demo/run.py --port $(PORT)

test: $(INSTALLED) browser promtool
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(MAKE) -s stubs STUBS="$$fresh" && \
		diff -r -x __init__.py -x __pycache__ "$$fresh/sayso_core/v1" core/sayso_core/v1 && \
		echo "The gRPC stubs are current."

check-image: $(INSTALLED)
	$(BIN)/python -m tests.deploy.image

stubs: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc -Iproto \
		--python_out="$(STUBS)" --mypy_out="quiet:$(STUBS)" \
		--grpc_python_out="$(STUBS)" --mypy_grpc_out="quiet,only_sync:$(STUBS)" \
		proto/sayso_core/v1/*.proto

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

# The system's Chromium if there is one, else Debian's for root, else Playwright's own.
browser: $(INSTALLED)
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || \
		{ [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release && apt-get update -qq && \
			apt-get install -y -qq --no-install-recommends chromium fonts-liberation >/dev/null; } || \
		$(BIN)/playwright install chromium

# conda-forge has no promtool. Debian's package is only unpacked: installing it starts a server.
promtool: $(INSTALLED)
	@command -v promtool >/dev/null || [ -x $(BIN)/promtool ] || { command -v apt-get >/dev/null && \
		{ [ "$$(id -u)" != 0 ] || apt-get update -qq; } && folder=$$(mktemp -d) && \
		package=$$(apt-cache show promtool 2>/dev/null | grep -q . && echo promtool || echo prometheus) && \
		(cd "$$folder" && apt-get download -qq $$package && dpkg-deb -x ./*.deb .) && \
		cp "$$folder/usr/bin/promtool" $(BIN)/ && rm -r "$$folder"; } || \
		echo "Install promtool, or the tests of the alert rules are skipped."

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Sayso needs Python 3.11 or later: run make with PYTHON=/path/to/one.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(INSTALLED): $(BIN)/uv pyproject.toml requirements.lock
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	touch $@
