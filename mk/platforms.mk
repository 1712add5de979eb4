# Builds for other systems, on x86-64 Linux. Each has a folder with its Python, its packages and
# its build. mk/platforms/ describes them to Meson.

PLATFORMS := build/platforms
conda_name_aarch64 := linux-aarch64
conda_name_windows := win-64
conda_name_macos := osx-arm64
wheel_tag_aarch64 := manylinux_2_28_aarch64
wheel_tag_windows := win_amd64
wheel_tag_macos := macosx_14_0_arm64
packages_aarch64 := lib/python3.13/site-packages
packages_windows := Lib/site-packages
packages_macos := lib/python3.13/site-packages
# The tests and what they read, without the package's sources, which would hide the built one.
TESTED := README.md _ext benchmarks docs examples pyproject.toml tests

.PHONY: test-aarch64 test-windows build-macos wheel
.PRECIOUS: $(PLATFORMS)/%/.created

$(PLATFORMS)/%/.created: pyproject.toml | $(VENV)/.created
	test -d $(@D)/python || { CONDA_OVERRIDE_GLIBC=2.28 CONDA_OVERRIDE_OSX=14; \
		export CONDA_OVERRIDE_GLIBC CONDA_OVERRIDE_OSX; \
		$(call conda_create,$(@D)/python,--platform $(conda_name_$*) python=3.13); }
	$(BIN)/python -m pip install --quiet --upgrade --no-warn-conflicts --no-compile --only-binary :all: \
		--python-version 3.13 --platform $(wheel_tag_$*) $(older_tags_$*) \
		--target $(@D)/python/$(packages_$*) --group test-core array-api-compat colorama
	@touch $@

older_tags_aarch64 := --platform manylinux2014_aarch64

build-for-%: $(PLATFORMS)/%/.created $(VENV)/.group-build $(VENV)/.group-platforms
	test -f $(PLATFORMS)/$*/meson/build.ninja || $(WITH_VENV) meson setup $(PLATFORMS)/$*/meson \
		--cross-file mk/platforms/$*.ini \
		$(addprefix -Dpython.build_config=,$(abspath $(wildcard mk/platforms/$*.json))) \
		-Dpython.platlibdir=$(abspath $(PLATFORMS))/$*/python/$(packages_$*) -Dpython.bytecompile=-1
	$(WITH_VENV) ninja -C $(PLATFORMS)/$*/meson -j $(JOBS)
	rm -rf $(PLATFORMS)/$*/python/$(packages_$*)/lazytensor $(PLATFORMS)/$*/tree
	$(WITH_VENV) meson install -C $(PLATFORMS)/$*/meson --quiet --no-rebuild
	mkdir $(PLATFORMS)/$*/tree && cp -R $(TESTED) $(PLATFORMS)/$*/tree

test-aarch64: ## Run the suite on AArch64 Linux, under qemu
	@$(call require_tool,aarch64-linux-gnu-g++,g++-aarch64-linux-gnu)
	@$(call require_tool,qemu-aarch64,qemu-user)
	$(MAKE) build-for-aarch64
	cp mk/platforms/qemu-python $(PLATFORMS)/aarch64/python/bin
	cd $(PLATFORMS)/aarch64/tree && ../python/bin/qemu-python -m pytest -q $(ARGS)

test-windows: ## Run the suite on Windows' Python, under Wine
	@$(call require_tool,wine,wine wine64)
	$(MAKE) build-for-windows
	echo 'import sys; sys.modules["_wmi"] = None' > \
		$(PLATFORMS)/windows/python/$(packages_windows)/wine.pth
	cd $(PLATFORMS)/windows/tree && $(CURDIR)/mk/platforms/wine-python -m pytest -q $(ARGS)

build-macos: build-for-macos ## Compile and link for macOS on Arm; nothing here can run it

# Built against an old C library, and with the parts of the C++ library that it uses, a wheel asks
# little of the system that it is put on.
MANYLINUX := $(PLATFORMS)/manylinux
wheel: $(VENV)/.group-build $(VENV)/.group-platforms ## Build a manylinux wheel into dist/, and try it
	test -d $(MANYLINUX)/tools || { $(call conda_create,$(MANYLINUX)/tools,gxx_linux-64=14 sysroot_linux-64=2.28); }
	rm -rf $(MANYLINUX)/unrepaired $(MANYLINUX)/repaired
	$(WITH_VENV) CXX=$(abspath $(MANYLINUX))/tools/bin/x86_64-conda-linux-gnu-g++ \
		python -m pip wheel --quiet --no-deps --no-build-isolation -C build-dir=$(MANYLINUX)/$(OWN_PYTHON) \
		-C setup-args=-Dcpp_link_args="-static-libstdc++ -Wl,--gc-sections,--exclude-libs,ALL" \
		--wheel-dir $(MANYLINUX)/unrepaired .
	$(WITH_VENV) auditwheel repair --strip --plat manylinux_2_28_x86_64 --only-plat \
		--wheel-dir $(MANYLINUX)/repaired $(MANYLINUX)/unrepaired/*.whl
	$(BIN)/python -m tests.try_wheel $(MANYLINUX)/repaired/*.whl
	mkdir -p dist && cp $(MANYLINUX)/repaired/*.whl dist
