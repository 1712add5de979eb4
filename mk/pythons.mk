# The gates depend on each Python's bytecode, so their tests run on every one.

PYTHONS ?= 3.11 3.12 3.13 3.14 3.15
VERSION ?= 3.14t
OWN_PYTHON = $(shell $(BIN)/python -c 'import sys; print(*sys.version_info[:2], sep=".")')
venv_for = $(if $(filter $(1),$(OWN_PYTHON)),$(VENV),build/venv-$(1))
# Takes a folder, and the packages to put there.
conda_create = command -v micromamba >/dev/null || { echo "this target needs micromamba"; exit 1; }; \
	micromamba create --quiet --yes --prefix "$(abspath $(1))" --channel conda-forge $(2)

.PHONY: test-pythons test-python test-core test-gates

test-pythons: $(VENV)/.created ## Test the gates on PYTHONS="3.11 3.12 3.13 3.14 3.15" (needs micromamba)
	set -e; $(foreach version,$(PYTHONS), \
		$(if $(filter $(version),$(OWN_PYTHON)),,$(MAKE) build/python-$(version);) \
		$(MAKE) test-gates VENV=$(call venv_for,$(version)) PYTHON=build/python-$(version)/bin/python;)

# The whole suite, less the tests that need a library with no wheel for a new Python yet.
test-python: build/python-$(VERSION) ## Run the suite on VERSION=3.15, or on the free-threaded 3.14t
	$(MAKE) test-core VENV=build/venv-$(VERSION) PYTHON=$</bin/python

test-core: install $(VENV)/.group-test-core
	$(BIN)/python -m pytest -q $(ARGS)

build/python-%:
	$(call conda_create,$@,$(if $(filter %t,$*),"python=$(*:t=).*=*_cp$(subst .,,$*)",python=$*))

test-gates: install $(VENV)/.group-test-core
	$(BIN)/python -m pytest -q tests/functions $(ARGS)
	LAZYTENSOR_STRESS=1 $(BIN)/python -m pytest -q tests/functions $(ARGS)
