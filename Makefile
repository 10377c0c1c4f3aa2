# Every target does its own set-up. All that it needs is Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
STUBS ?= core

.PHONY: demo test lint stubs lock

demo: $(INSTALLED)
	$(BIN)/sayso mine demo/calls.csv --project demo --out out
	@echo "Open file://$(CURDIR)/out/report.html"

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(MAKE) -s stubs STUBS="$$fresh" && \
		diff -r -x __init__.py -x __pycache__ "$$fresh/sayso_core/v1" core/sayso_core/v1 && \
		echo "The gRPC stubs are current."

stubs: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc -Iproto \
		--python_out="$(STUBS)" --mypy_out="quiet:$(STUBS)" \
		--grpc_python_out="$(STUBS)" --mypy_grpc_out="quiet,only_sync:$(STUBS)" \
		proto/sayso_core/v1/*.proto

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Sayso needs Python 3.11 or later: run make with PYTHON=/path/to/one.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(INSTALLED): $(BIN)/uv pyproject.toml requirements.lock
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode -r requirements.lock -e .
	touch $@
