# Every target sets itself up in .venv; it needs only Python 3.11+, make and a C++ compiler.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Extra arguments for pytest or the benchmark, as in `make test ARGS="-k transpose"`.
ARGS ?=
PHOTO ?=
CPP_FILES = $(shell find _ext tests/native -name '*.cpp' -o -name '*.h')

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
# Two pips must not write to one environment.
.NOTPARALLEL:
.PHONY: help install demo test test-interop lint format bench docs clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

install: $(VENV)/.installed ## Build lazytensor into .venv, as an editable install

demo: install $(VENV)/.group-demo ## Run the main job on a photograph, or on PHOTO=file
	@$(BIN)/python examples/demo.py $(if $(PHOTO),"$(PHOTO)")

test: install $(VENV)/.group-test ## Run the tests; those that need a missing library are skipped
	$(BIN)/python -m pytest -q $(ARGS)

test-interop: $(VENV)/.group-interop test ## The same, with PyTorch, Dask and the rest installed

lint: install $(VENV)/.group-lint ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $$(find _ext -name '*.pyx' -o -name '*.pxd')
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/mypy

format: $(VENV)/.group-lint ## Sort imports, and format the Python and the C++
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP_FILES)

bench: install $(VENV)/.group-peers ## Time lazytensor and its peers (downloads PyTorch and JAX)
	$(BIN)/python -m benchmarks $(ARGS)

docs: install $(VENV)/.group-docs ## Build the manual into site/
	$(BIN)/sphinx-build --quiet --fail-on-warning --doctree-dir build/doctrees docs site

clean: ## Remove what the other targets built, but keep the downloaded packages
	rm -rf build dist site $(VENV)/.installed

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "lazytensor needs Python 3.11 or newer; name one: make PYTHON=python3.12"; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	@touch $@

.PRECIOUS: $(VENV)/.group-%
$(VENV)/.group-%: pyproject.toml | $(VENV)/.created
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@

# An editable install runs ninja on every import, and ninja runs Cython and Meson by name. This
# launcher finds them whether or not the environment has been activated.
$(BIN)/ninja-in-venv: | $(VENV)/.created
	@printf '#!/bin/sh\nPATH="$${0%%/*}:$$PATH" exec ninja "$$@"\n' > $@
	@chmod +x $@

$(VENV)/.installed: $(VENV)/.group-build $(BIN)/ninja-in-venv
	@echo "Compiling lazytensor; the first build takes a few minutes."
	bin="$$(cd $(BIN) && pwd)" && PATH="$$bin:$$PATH" NINJA="$$bin/ninja-in-venv" \
		"$$bin/python" -m pip install --quiet --no-build-isolation --editable .
	@touch $@

-include mk/*.mk
