# Random programs against NumPy, and random layout strings against their grammar.

MINUTES ?= 20
# Extra arguments for either fuzzer, as in `make fuzz FUZZ_ARGS="--size large"`.
FUZZ_ARGS ?=
FUZZED := tests/tensor/test_random_graphs.py tests/safety/test_guard_pages.py \
	tests/record/test_layout_names.py::test_any_text_is_parsed_or_refused
# A crash leaves no report, so the fuzzer notes each case here before it runs it.
FUZZ_CASE := build/fuzz-case

FUNCTIONS ?= 30000
FIRST_SEED ?= 0

.PHONY: fuzz fuzz-functions

# Half of the time goes to tests.fuzz, and half to Hypothesis, which saves a failing example in
# .hypothesis/ and tries it first on the next run.
fuzz: install $(VENV)/.group-test ## Draw fresh test cases for MINUTES=20, or until one fails
	@mkdir -p $(dir $(FUZZ_CASE)) && rm -f $(FUZZ_CASE)
	@$(BIN)/python -m tests.fuzz --seconds $$((30 * $(MINUTES))) --failures 1 \
		--progress $(FUZZ_CASE) $(FUZZ_ARGS) || { test -f $(FUZZ_CASE) && \
		echo "Replay: $(BIN)/python -m tests.fuzz --only $$(cat $(FUZZ_CASE))" $(FUZZ_ARGS); exit 1; }
	@end=$$(($$(date +%s) + 30 * $(MINUTES))); while [ $$(date +%s) -lt $$end ]; do \
		HYPOTHESIS_PROFILE=fuzz FUZZ_EXAMPLES=300 $(BIN)/python -m pytest -qx $(FUZZED) $(ARGS) || exit; \
	done

# xargs runs the two halves at once, and fails if either does. Unlike a job in the background,
# both stop on Ctrl-C.
fuzz-functions: install $(VENV)/.group-test ## Compare FUNCTIONS=30000 random functions, plain and fused
	@half=$$(($(FUNCTIONS) / 2)); printf '%s\n' \
		"--seed $(FIRST_SEED) --count $$half" \
		"--seed $$(($(FIRST_SEED) + half)) --count $$(($(FUNCTIONS) - half)) --stress" | \
		xargs -L 1 -P 2 $(BIN)/python -m tests.fuzz_functions $(FUZZ_ARGS)

.PHONY: check-inexact

check-inexact: install $(VENV)/.group-test ## Try every float32 in the unary functions of exact=False
	$(BIN)/python -m tests.analyses.accuracy $(ARGS)
