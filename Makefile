# make          builds build/gputune and the libraries in build/lib
# make OPS=none builds the engine alone, and OPS="gemm solve" adds those operations
# make sweep    runs configs/quick.ini, then writes the tuning table and the report
# make test     runs the tests; those that need a GPU are skipped where there is none
# make wheel    builds the Python package in build/python
# make install  installs under PREFIX, and under DESTDIR if that is set
# docs/building.md describes the other targets, and the variables.

BUILD := build$(if $(SANITIZE),/sanitized)
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
# The environment of environment.yml sets this, and has its own libraries and CUDA Toolkit.
ifdef GPUTUNE_CONDA
DEPS := $(CONDA_PREFIX)
export CUDA_HOME := $(CONDA_PREFIX)
endif
export DEPS
export PYTHON ?= python3
export OPS ?= all
export VERSION := $(shell sed -n 's/.*define GT_VERSION "\(.*\)"/\1/p' harness/include/gputune/status.h)

# Packages are installed before the rules in harness/make/ are read, since those ask the compilers.
INNER = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) -f harness/make/rules.mk BUILD=$(BUILD)
build = $(if $(PREBUILT),@test -x $(BUILD)/$(3) || { echo "PREBUILT=1 needs $(BUILD)/$(3): run 'make $(4)' on the build machine" >&2; exit 2; },\
        +@sh harness/make/packages.sh $(1) && $(INNER) $(2))

BENCHMARKS := bench-racing bench-timer bench-reading bench-spaces bench-search bench-library bench-compare bench-google bench-tuning bench-report \
              bench-autotune bench-python bench-sparse bench-solve-sweeps bench-host bench-scan bench-matmul bench-spmv

.PHONY: all tests wheel cudss first-results sweep reference peers test test-conda test-cuda12 test-older-gpus test-pip test-slurm test-tables memcheck fuzz lint format install dist distcheck clean $(BENCHMARKS)
.NOTPARALLEL:

all:
	$(call build,build,program,gputune,all)

tests:
	@test "$(OPS)" = all || { echo "The tests need every operation: leave OPS unset" >&2; exit 2; }
	$(call build,test,program tests,tests/rigged.so,tests)

wheel:
	$(call build,wheel,wheel,python/wheel.stamp,wheel)

# NVIDIA's own build, under its own licence. The library finds it beside itself.
cudss: CU = cu$(shell readelf -d $(BUILD)/gputune | sed -n 's/.*libcudart\.so\.\([0-9]*\).*/\1/p')
cudss: all
	@$(PYTHON) -m pip install -q --no-deps --upgrade --target $(BUILD)/cudss 'nvidia-cudss-$(CU)==1.*'
	@cd $(BUILD)/lib && ln -sf ../cudss/nvidia/$(CU)/lib/libcudss.so.1 ../cudss/nvidia/$(CU)/lib/libcudss_mtlayer_gomp.so.1 .

# Most of a first build is the other operations' kernels, so gemm is built and raced before them.
first-results:
	+@$(MAKE) --no-print-directory all OPS=gemm
	$(BUILD)/gputune sweep gemm n=32 batch=1..1024:x4
	@$(BUILD)/gputune report -o reports/report.html
	@echo "Those are the first results. The other operations take a few minutes to build, and are raced next."

sweep: $(if $(PREBUILT)$(wildcard $(BUILD)/obj/variants/solve/op.o),,first-results) all
	$(BUILD)/gputune sweep configs/quick.ini
	@$(BUILD)/gputune table --format json -o results/tuning.json
	@$(BUILD)/gputune report -o reports/report.html

reference: all
	@sh harness/make/reference.sh $(BUILD) reports/reference.html

peers: all
	@$(PYTHON) -c 'import scipy' 2>/dev/null || { echo "$(PYTHON) has no SciPy: install it, or set PYTHON" >&2; exit 2; }
	@$(PYTHON) -B tests/benchmarks/peers/main.py $(BUILD) $(or $(CONFIG),configs/headline.ini) $(BUILD)/bench/peers.json

test: tests
	@sh tests/run.sh $(BUILD)

test-cuda12:
	@sh tests/other_builds/cuda12.sh $(or $(RELEASES),12.2 12.9)

test-conda:
	@sh tests/other_builds/conda.sh $(VERSIONS)

test-older-gpus: tests
	@sh tests/other_builds/older_gpus.sh $(BUILD) $(or $(CAPABILITIES),75 80 89)

test-pip:
	@sh tests/pip_from_git.sh

test-slurm: all
	@sh harness/make/packages.sh slurm && sh tests/slurm/run.sh $(BUILD)

test-tables: tests
	@seq 0 7 | TEST_NEEDS_GPU=1 OMP_WAIT_POLICY=passive xargs -P 8 -I @ env PART=@ PARTS=8 $(BUILD)/tests/tables/check

memcheck: tests
	@sh tests/memcheck.sh $(BUILD)

$(BENCHMARKS): bench-%: tests
	@sh tests/benchmarks/run.sh $(BUILD) $*

fuzz:
	+@sh harness/make/packages.sh fuzz && $(INNER) fuzz

lint format:
	+@sh harness/make/packages.sh lint && $(INNER) $@

install: all
	@sh harness/make/install.sh "$(BUILD)" "$(PREFIX)" "$(DESTDIR)"

dist:
	@sh harness/make/dist.sh "$(BUILD)/gputune-$(VERSION).tar.gz"

distcheck: dist
	@sh tests/distcheck.sh "$(BUILD)/gputune-$(VERSION).tar.gz" $(abspath $(DEPS))

clean:
	rm -rf build
