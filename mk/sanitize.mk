# The tests under AddressSanitizer and UBSan, and the thread pool under ThreadSanitizer.

SANITIZED := build/sanitize
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
# Python's own allocator would hide its objects from ASan, and never frees everything.
SANITIZER_SETTINGS = PYTHONMALLOC=malloc UBSAN_OPTIONS=print_stacktrace=1 \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)"
sanitized_pytest = $(call pytest_in_build,$(SANITIZED),$(SANITIZER_SETTINGS),--capture=sys $(1))
QUICK_TESTS := tests/safety/test_guard_pages.py tests/safety/test_callers.py \
	tests/safety/test_collection.py \
	tests/tensor/test_random_graphs.py::test_random_programs_match_numpy

.PHONY: sanitize sanitize-quick sanitize-build sanitize-kernels sanitize-pool

sanitize: sanitize-kernels sanitize-pool $(VENV)/.group-test ## Run the tests under ASan, UBSan and TSan
	$(call sanitized_pytest,--ignore tests/interop --ignore tests/test_examples.py)

sanitize-quick: sanitize-kernels sanitize-pool $(VENV)/.group-test ## The same for the tests of memory and threads alone
	$(call sanitized_pytest,$(QUICK_TESTS))

sanitize-build: $(VENV)/.group-build
	@$(call require_library,libasan.so)
	test -f $(SANITIZED)/build.ninja || $(WITH_VENV) CXX="$(CXX)" meson setup $(SANITIZED) \
		-Dboundscheck=true -Doptimization=1 -Db_ndebug=false -Db_lundef=false \
		-Dcpp_args="$(SANITIZERS) -g1" -Dcpp_link_args="$(SANITIZERS)"
	$(WITH_VENV) ninja -C $(SANITIZED) -j $(JOBS)

sanitize-kernels: sanitize-build
	$(MAKE) -f tests/native/Makefile -j $(JOBS) OUT=$(SANITIZED)/native CXX="$(CXX)" \
		FLAGS="$(SANITIZERS) -g1" KERNELS="$$(echo $(SANITIZED)/_ext/kernels/libkernels_*.a)"
	$(SANITIZED)/native/check

# ThreadSanitizer cannot start under the address randomisation of some newer kernels.
sanitize-pool:
	@$(call require_library,libtsan.so)
	@mkdir -p $(SANITIZED)
	$(CXX) -std=c++17 -O1 -g -fsanitize=thread -pthread -I_ext -o $(SANITIZED)/threads \
		tests/native/threads.cpp _ext/runtime/pool.cpp _ext/runtime/buffer_cache.cpp \
		_ext/system/posix.cpp
	export TSAN_OPTIONS=halt_on_error=1; \
		if setarch -R true 2>/dev/null; then setarch -R $(SANITIZED)/threads; else $(SANITIZED)/threads; fi

require_library = test -f "$$($(CXX) -print-file-name=$(1))" || \
	{ echo "$(CXX) has no $(1): use GCC on Linux (apt install g++), as in make CXX=g++"; exit 1; }
