# Other libraries' own tests, each run as a fused function.

# Modules or packages of tests to run instead, as in `make test-other-suites SUITES=scipy.signal`.
SUITES ?=

.PHONY: test-other-suites

test-other-suites: install $(VENV)/.group-test $(VENV)/.group-interop ## Run tests of NumPy, SciPy and scikit-learn through lt.fuse
	$(BIN)/python -m tests.other_suites $(SUITES)
