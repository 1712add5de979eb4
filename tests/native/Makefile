# Builds the standalone check of the kernels into $(OUT)/check. Run from the repository's root, by
# `make sanitize` and `make cross-check`. KERNELS names libraries that are already built, if any.

override FLAGS += -std=c++17 -ffp-contract=off -ftrapping-math -fno-math-errno -fno-strict-aliasing -Wno-psabi

# As in _ext/kernels/meson.build.
ifneq ($(findstring aarch64,$(shell $(CXX) -dumpmachine)),)
ISAS := baseline neon
FLAGS_baseline := -DLT_PORTABLE
else
ISAS := baseline avx2 avx512
FLAGS_baseline := -msse4.2
FLAGS_avx2 := -mavx2 -mf16c -mfma
FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mbmi2
endif

NARROW_MOVES := %/cells.cpp %/channels.cpp %/narrow_strips.cpp %/transpose.cpp
sources_for = $(filter-out $(if $(filter avx512,$(1)),$(NARROW_MOVES),%/squares.cpp %/wide_strips.cpp),$(wildcard _ext/kernels/*.cpp _ext/kernels/*/*.cpp))
KERNELS ?= $(foreach isa,$(ISAS),$(patsubst _ext/kernels/%.cpp,$(OUT)/$(isa)/%.o,$(call sources_for,$(isa))))
SOURCES := $(filter-out %/threads.cpp %/pool.cpp %/buffer_cache.cpp, \
	$(wildcard tests/native/*.cpp _ext/runtime/*.cpp))

$(OUT)/check: $(SOURCES:%.cpp=$(OUT)/%.o) $(KERNELS)
	$(CXX) $(FLAGS) -pthread -o $@ $^

$(OUT)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) -Og -MMD -MP -I_ext -c -o $@ $<

define kernels_for
$(OUT)/$(1)/%.o: _ext/kernels/%.cpp
	@mkdir -p $$(@D)
	$(CXX) $(FLAGS) -O2 -MMD -MP $(FLAGS_$(1)) -DLT_ISA=$(1) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call kernels_for,$(isa))))

-include $(wildcard $(OUT)/*/*.d $(OUT)/*/*/*.d)
