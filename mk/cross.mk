# The kernels on CPUs that this machine is not, under qemu-user.

CROSS := build/cross
HOST := $(shell uname -m)
# On the machine's own architecture, its own compiler and libraries serve.
compiler_for = $(if $(filter $(1),$(HOST)),$(CXX),$(1)-linux-gnu-g++)
require_tool = command -v $(1) >/dev/null || { echo "$(1) is missing: apt install $(2)"; exit 1; }
build_check = $(MAKE) -f tests/native/Makefile -j $(JOBS) OUT=$(CROSS)/$(1) \
	CXX="$(call compiler_for,$(1))" FLAGS=-static

.PHONY: cross-check cross-check-aarch64 cross-check-x86_64 cross-check-package

cross-check: cross-check-aarch64 cross-check-x86_64 ## Check NEON, AVX2 and a CPU without AVX under qemu
ifeq ($(HOST),x86_64)
cross-check: cross-check-package
endif

cross-check-aarch64:
	@$(call require_tool,$(call compiler_for,aarch64),g++-aarch64-linux-gnu)
	@$(call require_tool,qemu-aarch64,qemu-user)
	$(call build_check,aarch64)
	qemu-aarch64 $(CROSS)/aarch64/check neon

cross-check-x86_64:
	@$(call require_tool,$(call compiler_for,x86_64),g++-x86-64-linux-gnu)
	@$(call require_tool,qemu-x86_64,qemu-user)
	$(call build_check,x86_64)
	qemu-x86_64 -cpu Nehalem $(CROSS)/x86_64/check baseline
	qemu-x86_64 -cpu max $(CROSS)/x86_64/check avx2

# The installed package must choose the baseline by itself, and hold no AVX on the way there.
cross-check-package: install
	@$(call require_tool,qemu-x86_64,qemu-user)
	qemu-x86_64 -cpu Nehalem $(BIN)/python -m tests.safety.tour baseline
