# Tests a build other than the editable one, such as that of another compiler.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# Meson and ninja run one another, and Cython, by name.
WITH_VENV = PATH="$(abspath $(BIN)):$$PATH"
OTHER_BUILD = build/$(notdir $(CXX))
# Those that depend most on the compiler: the bits and flags of every kernel, and memory safety.
COMPILER_TESTS ?= tests/engine tests/record/test_folds.py tests/safety/test_guard_pages.py \
	tests/tensor/test_random_graphs.py tests/tensor/test_shortcuts.py

# Takes a Meson build, variables to export, and pytest's arguments. It runs in a copy of the
# sources that holds that build's modules, with the editable install turned off.
define pytest_in_build
rm -rf $(1)/tree $(1)/staged && mkdir $(1)/tree
cp -R README.md _ext benchmarks docs examples pyproject.toml tests $(1)/tree
$(WITH_VENV) meson install -C $(1) --quiet --no-rebuild --destdir staged
mv "$$(find $(1)/staged -path '*-packages/lazytensor' -prune)" $(1)/tree
cd $(1)/tree && export PYTHONPATH="$$PWD" $(2) \
	MESONPY_EDITABLE_SKIP="$$MESONPY_EDITABLE_SKIP:$$(printf '%s:' "$(CURDIR)"/build/cp*)" && \
	"$(abspath $(BIN))/python" -c 'import lazytensor._native as n; assert "/tree/" in n.engine.__file__' && \
	"$(abspath $(BIN))/python" -m pytest -q $(3) $(ARGS)
endef

.PHONY: test-compiler

test-compiler: $(VENV)/.group-build $(VENV)/.group-test ## Build with CXX=clang++ or another, and test the kernels
	test -f $(OTHER_BUILD)/build.ninja || $(WITH_VENV) CXX="$(CXX)" meson setup $(OTHER_BUILD)
	$(WITH_VENV) ninja -C $(OTHER_BUILD) -j $(JOBS)
	$(call pytest_in_build,$(OTHER_BUILD),,$(COMPILER_TESTS))
