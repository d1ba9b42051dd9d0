# A libFuzzer target for each of our parsers. The parsers are compiled into it, with clang's coverage
# and sanitizers; the operations come from the library.

FUZZ_SECONDS ?= 300
FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZED := tests/fuzz/readers.c $(wildcard harness/definitions/config/*.c) harness/definitions/cases/cases.c harness/util/alloc.c \
          harness/definitions/load.c $(wildcard $(addprefix harness/definitions/,language/*.c operations/*.c variants/*.c)) \
          harness/util/shell.c $(filter-out %/random.c,$(wildcard harness/library/inputs/*.c)) $(wildcard variants/fit/csv/*.c) \
          $(addprefix harness/library/core/,case.c candidate.c dtype.c space.c walk.c text.c layout.c hash.c pool.c) \
          $(addprefix harness/library/dispatch/,index.c read.c table.c)
# An empty list is a null pointer, and its end is that plus zero, which clang would report.
FUZZ_COMPILE := clang $(PREPROCESS) -std=c11 -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
                -fno-sanitize=pointer-overflow

.PHONY: fuzz
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

build/fuzz/obj/%.o: %.c $(filter harness/%.h variants/fit/%.h tests/fuzz/%.h,$(HEADERS)) harness/make/fuzz.mk
	$(call quietly,CC) $(FUZZ_COMPILE) -fsanitize=fuzzer-no-link -c $< -o $@

build/fuzz/bin/%: tests/fuzz/target.c $(FUZZED:%.c=build/fuzz/obj/%.o) | $(LIBRARY)
	$(call quietly,LINK) $(FUZZ_COMPILE) -fsanitize=fuzzer -DREADER=exercise_$* $^ \
	    $(addprefix -L,$(BUILD)/lib $(LIBRARY_DIRS)) -Wl,-rpath,$(abspath $(BUILD)/lib) \
	    -lgputune $(ENGINE) $(LIBRARY_LIBS) -l:libgomp.so.1 -o $@

# No input this small may take seconds, or ask for a large block.
fuzz-%: build/fuzz/bin/%
	@mkdir -p build/fuzz/corpus/$*
	@$< build/fuzz/corpus/$* tests/fuzz/seeds/$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 \
	    -malloc_limit_mb=64 -artifact_prefix=build/fuzz/$*- 2>build/fuzz/$*.log || { tail -40 build/fuzz/$*.log; exit 1; }
	@echo "$*: $$(tail -1 build/fuzz/$*.log)"
