# Random programs against NumPy, and random layout strings against their grammar.

MINUTES ?= 20
FUZZED := tests/tensor/test_random_graphs.py tests/safety/test_guard_pages.py \
	tests/record/test_layout_names.py::test_any_text_is_parsed_or_refused

.PHONY: fuzz

# Hypothesis saves a failing example in .hypothesis/, and the next run tries that first.
fuzz: install $(VENV)/.group-test ## Draw fresh test cases for MINUTES=20, or until one fails
	@end=$$(($$(date +%s) + 60 * $(MINUTES))); while [ $$(date +%s) -lt $$end ]; do \
		HYPOTHESIS_PROFILE=fuzz FUZZ_EXAMPLES=300 $(BIN)/python -m pytest -qx $(FUZZED) $(ARGS) || exit; \
	done
