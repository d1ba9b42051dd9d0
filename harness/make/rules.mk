# How everything is built. The top Makefile runs this once the packages are in place.

include harness/make/toolchain.mk

sources = $(sort $(shell find $(1) -name '$(2)'))
include harness/make/operations.mk

# The library loads a config's operations and variants. Only the program reads its cases.
ENGINE_SOURCES := $(filter-out harness/definitions/cases/% harness/definitions/config/%,$(call sources,harness/library harness/definitions,*.c))
BINDING_SOURCES := $(call sources,harness/binding,*.c)
PROGRAM_SOURCES := $(filter-out $(ENGINE_SOURCES) $(BINDING_SOURCES) harness/commands/main.c,$(call sources,harness reports,*.c))
SHIM := harness/drivers/bench/shim.cpp
MEASURE_KERNELS := $(call sources,kernels/measure,*.cu)
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
EXAMPLES := $(patsubst docs/%.c,$(BUILD)/%,$(wildcard docs/examples/*.c))
BENCHMARKS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/benchmarks/*.c))
# These take long, and have targets of their own.
CHECKS := $(BUILD)/tests/tables/check $(BUILD)/tests/other_builds/every_variant
OLDER_GPU := $(BUILD)/tests/other_builds/older_gpu.so
RIGGED := $(BUILD)/tests/rigged.so

# Kernels are slow to compile and no host sanitizer applies to them, so every build shares one set.
objects = $(patsubst %.cu,build/obj/%.cu.o,$(patsubst %.c,$(BUILD)/obj/%.o,$(1:.cpp=.c)))

CFLAGS ?= -O3 -g1
SANITIZERS := $(if $(SANITIZE),-fsanitize=address$(comma)undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g)
PREPROCESS := -I. -Iharness/include $(addprefix -isystem ,$(INCLUDE_DIRS)) -D_GNU_SOURCE $(OPTIONAL_DEFINES) $(CPPFLAGS)
LANGUAGE := -std=c11 -fopenmp -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
COMPILE := $(CC) $(PREPROCESS) $(LANGUAGE) -fPIC -fno-semantic-interposition $(CFLAGS) $(SANITIZERS)
SHIM_LANGUAGE := -std=c++17 -Wall -Wextra -Wshadow
COMPILE_SHIM := $(CXX) $(PREPROCESS) $(SHIM_LANGUAGE) -fPIC $(CFLAGS) $(SANITIZERS)
COMPILE_KERNEL := $(NVCC) -I. -std=c++17 --extended-lambda -O3 -Xcompiler -fPIC,-Wall,-Wextra -Xfatbin -compress-all $(NVCCFLAGS)
# Where a binary finds the library and those carried with it, in the build and once installed.
NEARBY := / /lib /../lib /../../lib /gputune /../lib/gputune
LINK := $(CC) -fopenmp $(SANITIZERS) $(addprefix -L,$(BUILD)/lib $(LIBRARY_DIRS)) -Wl,--as-needed $(LDFLAGS) \
        $(addprefix -Wl$(comma)-rpath$(comma),$(NEARBY:%='$$ORIGIN%') $(LIBRARY_DIRS)) \
        $(addprefix -Wl$(comma)-rpath-link$(comma),$(LIBRARY_DIRS))
LIBRARY_LIBS := $(OP_LIBS) -lnvrtc -lcudart -ljansson -lminizip -lz -lstdc++ -ldl -lm
# The shared library exports only the public interface. A program gets the internals that it calls
# from the archive that follows it, which is safe since the library keeps no state.
ENGINE := $(BUILD)/obj/libengine.a
PROGRAM_LIBS := -lgputune $(ENGINE) $(LIBRARY_LIBS) -lcublas -lsqlite3 -lbenchmark

LIBRARY := $(BUILD)/lib/libgputune.so
SONAME := libgputune.so.1
BINDING := $(BUILD)/lib/libgputune_python.so
HARNESS := $(BUILD)/obj/libharness.a
quietly = @mkdir -p $(@D) && echo "  $(1) $@" &&

.PHONY: program tests always
.SECONDARY:
.DELETE_ON_ERROR:

program: $(BUILD)/gputune $(BINDING) $(BUILD)/lib/libgputune.a $(BUILD)/lib/gputune.pc.in $(BUILD)/include
tests: $(TESTS) $(CHECKS) $(OLDER_GPU) $(EXAMPLES) $(BENCHMARKS) $(RIGGED)

# Each of these files changes only when its text does, so that new flags rebuild what they affect.
remember = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@
$(BUILD)/obj/host.flags: always
	$(call remember,$(subst ',,$(COMPILE)))
$(BUILD)/obj/operations: always
	$(call remember,$(BUILT_OPS))
build/obj/kernel.flags: always
	$(call remember,$(COMPILE_KERNEL) $(GENCODE))

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/host.flags
	$(call quietly,CC) $(COMPILE) $(DEFINES) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.cpp $(BUILD)/obj/host.flags
	$(call quietly,CXX) $(COMPILE_SHIM) -MD -MP -c $< -o $@

# Kernels take most of the time, so each says how far the build has come.
KERNELS := $(filter %.cu,$(OP_SOURCES)) $(MEASURE_KERNELS)
progress = $(shell printf '%s\n' $(KERNELS) | awk '$$0 == "$<" { print " [" NR "/$(words $(KERNELS))]" }')
build/obj/%.cu.o: %.cu build/obj/kernel.flags
	$(call quietly,NVCC$(progress)) $(COMPILE_KERNEL) $(GENCODE) -MMD -MP -MF $(@:.o=.d) -c $< -o $@

# Hopper's own tensor-core instruction needs the target that runs on that generation alone.
build/obj/kernels/dense/gemm/wgmma.cu.o \
build/obj/kernels/quadratic/tensor.cu.o: private GENCODE := $(subst 90$(comma)code=sm_90,90a$(comma)code=sm_90a,$(GENCODE))

# A built-in's revision is a hash of the code that it reaches. The .reach file has make rebuild it
# when any of that changes.
$(BUILD)/obj/variants/%.o: DEFINES = -DREVISION=\"$$(reached=$$(sh harness/make/reach.sh $<) && \
    printf '%s:%s\n%s:\n' $@ "$$reached" "$$reached" >$@.reach && cat $$reached | sha256sum | cut -c1-16)\"
$(call objects,variants/registry.c): $(BUILD)/obj/operations
$(call objects,variants/registry.c): private DEFINES = $(OP_DEFINES)

$(call objects,harness/library/core/architectures.c): build/obj/kernel.flags
$(call objects,harness/library/core/architectures.c): private DEFINES = -DARCHITECTURES='"$(ARCHS)"'

# The build's id is a hash of everything in it, so it also works outside a git clone.
PRODUCT := $(sort $(shell find harness variants kernels reports -type f ! -regex 'reports/[^/]*\.html'))
$(BUILD)/obj/harness/util/build_id.o: $(PRODUCT)
$(BUILD)/obj/harness/util/build_id.o: DEFINES = -DBUILD_ID=\"$$(cat $(PRODUCT) | sha256sum | cut -c1-12)\"

# Files that are embedded with .incbin, which the compiler's dependency lists miss.
$(foreach folder,store outputs/compare drivers/embedded drivers/profile drivers/sweep,$(eval \
    $(call objects,$(wildcard harness/$(folder)/*.c)): $(wildcard harness/$(folder)/*.sql)))
$(call objects,$(wildcard harness/outputs/table/*.c)): $(wildcard harness/outputs/table/*.in)
$(call objects,harness/library/dispatch/default_table.c): $(wildcard results/h*.json)
$(call objects,harness/commands/tune.c): configs/full.ini
$(call objects,harness/definitions/variants/unit.c): $(wildcard harness/definitions/variants/glue/*)
$(call objects,harness/commands/new.c): $(wildcard docs/examples/plugin/*)
$(call objects,$(wildcard reports/*.c)): $(wildcard reports/assets/* reports/*.sql)

# Copies small libraries beside the build, so that it runs on a machine that lacks them. A library
# goes after those that it needs, which its copy looks for beside itself.
bring = for name in $(1); do \
            file=$$(ldd $@ | awk -v name="$$name" '$$1 ~ "^lib" name "\\.so" { print $$3 }'); \
            case $$file in /*) [ "$$file" -ef $(BUILD)/lib/$${file\#\#*/} ] || cp -L $$file $(BUILD)/lib/ ;; esac; \
        done

LIBRARY_OBJECTS := $(call objects,$(OP_SOURCES) $(ENGINE_SOURCES))
$(BUILD)/lib/$(SONAME): $(LIBRARY_OBJECTS) harness/make/exports.map
	$(call quietly,LINK) $(LINK) -shared -Wl,-soname,$(@F),--no-undefined,--version-script=$(lastword $^) \
	    $(filter %.o,$^) $(LIBRARY_LIBS) -o $@ && $(call bring,superlu metis suitesparseconfig amd csv jansson minizip)

$(LIBRARY): $(BUILD)/lib/$(SONAME) | $(ENGINE)
	@ln -sf $(<F) $@

# One object, so that every name but ours can be made local to it. C++'s unique symbols must be weak first.
$(BUILD)/lib/libgputune.a: $(LIBRARY_OBJECTS)
	$(call quietly,AR) $(LD) -r --force-group-allocation $^ -o $(BUILD)/obj/gputune.o && \
	    objcopy --wildcard --weaken-symbol='_Z*' $(BUILD)/obj/gputune.o && \
	    objcopy --strip-debug --wildcard --keep-global-symbol='gt_*' $(BUILD)/obj/gputune.o && \
	    rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/gputune.o

# Installing fills in the prefix.
$(BUILD)/lib/gputune.pc.in: harness/make/gputune.pc.in harness/make/rules.mk harness/include/gputune/status.h $(BUILD)/obj/operations
	@mkdir -p $(@D) && sed -e 's|@VERSION@|$(VERSION)|' \
	    -e 's|@PRIVATE@|$(addprefix -L,$(LIBRARY_DIRS)) $(LIBRARY_LIBS) -lgomp|' $< >$@

# So that the build can stand in for an installed prefix.
$(BUILD)/include: $(wildcard harness/include/gputune/*.h)
	@rm -rf $@ && mkdir -p $(@D) && cp -R harness/include $@

$(ENGINE): $(call objects,$(ENGINE_SOURCES))
$(HARNESS): $(call objects,$(MEASURE_KERNELS) $(SHIM) $(PROGRAM_SOURCES)) $(ENGINE)
$(ENGINE) $(HARNESS):
	$(call quietly,AR) rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

$(BUILD)/gputune: $(call objects,harness/commands/main.c) $(HARNESS) | $(LIBRARY)
	$(call quietly,LINK) $(LINK) $^ $(PROGRAM_LIBS) -o $@ && $(call bring,benchmark)

# What the Python package loads. Its fit refuses prices, and reads dates and a loss, as the program's does.
FIT_IN_BINDING := $(addprefix variants/fit/,prices.c csv/dates.c csv/numerals.c own/loss.c own/purity.c own/source.c)
$(BINDING): $(call objects,$(BINDING_SOURCES) $(filter $(FIT_IN_BINDING),$(OP_SOURCES))) $(HARNESS) \
            harness/binding/exports.map | $(LIBRARY)
	$(call quietly,LINK) $(LINK) -shared -Wl,--no-undefined,--version-script=$(lastword $^) \
	    $(filter %.o,$^) $(HARNESS) $(PROGRAM_LIBS) -o $@

# A plugin whose variants misbehave on purpose.
$(RIGGED): $(call objects,$(wildcard tests/rigged/*.c tests/rigged/*.cu)) $(LIBRARY)
	$(call quietly,LINK) $(LINK) -shared -Wl,--no-undefined $(filter %.o,$^) -lgputune $(LIBRARY_LIBS) -o $@

$(OLDER_GPU): $(call objects,tests/other_builds/older_gpu.c)
	$(call quietly,LINK) $(LINK) -shared $< -lcudart -ldl -o $@

$(BUILD)/tests/benchmarks/%: $(call objects,tests/benchmarks/%.c) $(HARNESS) | $(LIBRARY)
	$(call quietly,LINK) $(LINK) $(filter %.o,$^) $(HARNESS) $(PROGRAM_LIBS) -o $@

# What tests or times a part that the library does not export links its objects.
$(addprefix $(BUILD)/tests/,test_csv test_properties benchmarks/reading): $(call objects,$(wildcard variants/fit/csv/*.c))
$(BUILD)/tests/benchmarks/cudss_alone: $(call objects,variants/solve/direct/cudss_library.c)
$(BUILD)/tests/benchmarks/scan: $(call objects,$(wildcard tests/benchmarks/scan/*.c tests/benchmarks/scan/*.cu))
$(call objects,tests/benchmarks/scan/output.c): tests/benchmarks/scan/plot.html
$(BUILD)/tests/test_scan: $(call objects,$(addprefix tests/benchmarks/scan/,findings.c output.c))
$(BUILD)/tests/test_blocked_kernels: $(call objects,$(wildcard kernels/dense/*_blocked.cu))
$(BUILD)/tests/test_loss_programs: $(call objects,variants/fit/own/source.c)
$(BUILD)/tests/test_properties: $(call objects,tests/fuzz/readers.c)
$(TESTS) $(CHECKS): $(BUILD)/%: $(call objects,%.c $(wildcard tests/support/*.c)) $(HARNESS) | $(LIBRARY)
	$(call quietly,LINK) $(LINK) $(filter %.o,$^) $(HARNESS) $(PROGRAM_LIBS) -lcmocka -o $@

tests: $(BUILD)/lib/cmocka.stamp
$(BUILD)/lib/cmocka.stamp: $(TESTS) $(BUILD)/gputune
	@$(subst $@,$<,$(call bring,cmocka)) && touch $@

$(BUILD)/examples/%: $(BUILD)/obj/docs/examples/%.o $(LIBRARY)
	$(call quietly,LINK) $(LINK) $< -lgputune -lcublas -lcudart -lm -o $@

include harness/make/lint.mk harness/make/fuzz.mk harness/make/python.mk
-include $(shell find $(sort build/obj $(BUILD)/obj) -name '*.d' -o -name '*.reach' 2>/dev/null)
