# make          builds build/gputune and build/lib/libgputune.so
# make sweep    runs configs/quick.ini, then writes the tuning table and the report
# make test     runs the tests; those that need a GPU are skipped where there is none
# make lint     checks format, clang-tidy and warnings
# docs/building.md describes the variables: CUDA_HOME, CUDA_ARCH, DEPS, PREBUILT, SANITIZE, JOBS.

BUILD := build$(if $(SANITIZE),/sanitized)
JOBS ?= $(shell nproc)

# Packages are installed before the rules in harness/make/ are read, since those ask the compilers.
INNER = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS)) -f harness/make/rules.mk BUILD=$(BUILD)
build = $(if $(PREBUILT),@test -x $(BUILD)/$(3) || { echo "PREBUILT=1 needs $(BUILD)/$(3): run 'make $(4)' on the build machine" >&2; exit 2; },\
        +@DEPS="$(DEPS)" sh harness/make/packages.sh $(1) && $(INNER) $(2))

.PHONY: all tests sweep test memcheck lint format clean
.NOTPARALLEL:

all:
	$(call build,build,program,gputune,all)

tests:
	$(call build,test,program tests,tests/gputune-rigged,tests)

sweep: all
	$(BUILD)/gputune sweep configs/quick.ini
	@$(BUILD)/gputune table --format json -o results/tuning.json
	@$(BUILD)/gputune report -o reports/report.html

test: tests
	@sh tests/run.sh $(BUILD)

memcheck: tests
	@sh tests/memcheck.sh $(BUILD)

lint format:
	+@DEPS="$(DEPS)" sh harness/make/packages.sh lint && $(INNER) $@

clean:
	rm -rf build
