# Format, clang-tidy and warnings as errors. A stamp for each file keeps a second run short.

CODE_FOLDERS := $(wildcard harness variants kernels reports tests docs python results)
C_FILES := $(call sources,$(CODE_FOLDERS),*.c)
CUDA_FILES := $(call sources,$(CODE_FOLDERS),*.cu)
# These need the macros of their configs, so it is the tests that compile them.
TUNABLE := $(filter-out %.ini,$(wildcard docs/examples/kernels/*))
HEADERS := $(call sources,$(CODE_FOLDERS),*.h) $(call sources,$(CODE_FOLDERS),*.cuh)
FORMATTED := $(C_FILES) $(filter %.cpp,$(TUNABLE)) $(SHIM) $(CUDA_FILES) $(HEADERS) $(wildcard reports/assets/*.js)
PYTHON_FILES := $(call sources,$(CODE_FOLDERS),*.py)
PLACEHOLDERS := -DREVISION='""' -DBUILD_ID='""' -DARCHITECTURES='""' $(OP_DEFINES)

.PHONY: lint format check-format check-layers

lint: check-format check-layers build/lint/python.ok $(patsubst %,build/lint/%.ok,$(filter-out $(TUNABLE),$(CUDA_FILES) $(C_FILES)) $(SHIM))
	@echo "lint passed"

format: | build/lint/python/bin/ruff
	@clang-format -i $(FORMATTED)
	@build/lint/python/bin/ruff format -q --no-cache $(PYTHON_FILES)

check-layers:
	@awk -f harness/make/layers.awk $(filter-out tests/% docs/%,$(FORMATTED))

check-format:
	@clang-format --dry-run --Werror $(FORMATTED)

build/lint/%.c.ok: %.c $(filter %.h,$(HEADERS)) .clang-tidy
	$(call quietly,LINT) $(COMPILE) $(PLACEHOLDERS) -Werror -c $< -o $@.o
	@clang-tidy --quiet $(TIDY) $< -- $(PREPROCESS) $(PLACEHOLDERS) $(LANGUAGE) 2>$@.log || { cat $@.log; exit 1; }
	@rm $@.o && touch $@

build/lint/%.cpp.ok: %.cpp %.h .clang-tidy
	$(call quietly,LINT) $(COMPILE_SHIM) -Werror -fsyntax-only $<
	@clang-tidy --quiet $< -- $(PREPROCESS) $(SHIM_LANGUAGE) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

# clang-tidy cannot parse CUDA 13's device headers, so kernels are held to the compilers' warnings.
# The code is thrown away, and optimising it would take most of the time: hence --Ofast-compile.
LINT_GENCODE := -gencode=arch=compute_90,code=compute_90 \
                $(foreach arch,75 80 89 100 120,-gencode=arch=compute_$(arch),code=sm_$(arch))
build/lint/%.cu.ok: %.cu $(filter kernels/%,$(HEADERS))
	$(call quietly,LINT) $(COMPILE_KERNEL) $(LINT_GENCODE) --Ofast-compile=max \
	    -Werror all-warnings -Xcompiler -Werror -c $< -o $@.o
	@rm $@.o && touch $@

# An example leaves its callbacks' unused parameters unmarked, as a user's plugin would.
build/lint/docs/examples/plugin/%.c.ok: LANGUAGE += -Wno-unused-parameter
build/lint/docs/examples/plugin/%.c.ok: COMPILE += -Wno-unused-parameter
build/lint/docs/examples/plugin/%.c.ok: TIDY := --checks=-misc-unused-parameters

build/lint/python/bin/ruff:
	python3 -m venv build/lint/python && build/lint/python/bin/pip install -q 'ruff==0.14.*' 'mypy==1.18.*' numpy

build/lint/python.ok: $(PYTHON_FILES) | build/lint/python/bin/ruff
	$(call quietly,LINT) build/lint/python/bin/ruff check -q --no-cache $^
	@build/lint/python/bin/ruff format -q --no-cache --check $^
	@build/lint/python/bin/mypy --strict --cache-dir /dev/null --no-error-summary $(filter-out tests/% python/tests/%,$^) && touch $@
