# The gates depend on each Python's bytecode, so their tests run on every one.

PYTHONS ?= 3.11 3.12 3.13 3.14 3.15
OWN_PYTHON = $(shell $(BIN)/python -c 'import sys; print(*sys.version_info[:2], sep=".")')
venv_for = $(if $(filter $(1),$(OWN_PYTHON)),$(VENV),build/venv-$(1))

.PHONY: test-pythons test-gates

test-pythons: $(VENV)/.created ## Test the gates on PYTHONS="3.11 3.12 3.13 3.14 3.15" (needs micromamba)
	set -e; $(foreach version,$(PYTHONS), \
		$(if $(filter $(version),$(OWN_PYTHON)),,$(MAKE) build/python-$(version);) \
		$(MAKE) test-gates VENV=$(call venv_for,$(version)) PYTHON=build/python-$(version)/bin/python;)

build/python-%:
	@command -v micromamba >/dev/null || { echo "micromamba is needed to get Python $*"; exit 1; }
	micromamba create --quiet --yes --prefix "$(abspath $@)" --channel conda-forge python=$*

test-gates: install $(VENV)/.group-test-core
	$(BIN)/python -m pytest -q tests/functions $(ARGS)
	LAZYTENSOR_STRESS=1 $(BIN)/python -m pytest -q tests/functions $(ARGS)
