# Which built-in operations OPS names, and the sources and libraries that they need.

ALL_OPS := $(sort $(patsubst variants/%/op.c,%,$(wildcard variants/*/op.c)))
override OPS := $(sort $(subst $(comma), ,$(or $(OPS),all)))
ifneq ($(filter-out $(ALL_OPS) all none,$(OPS)),)
$(error OPS names $(filter-out $(ALL_OPS) all none,$(OPS)); give all, none, or some of: $(ALL_OPS))
endif
BUILT_OPS := $(if $(filter all,$(OPS)),$(ALL_OPS),$(filter-out none,$(OPS)))

ifeq ($(BUILT_OPS),$(ALL_OPS))
OP_SOURCES := $(call sources,variants,*.c) $(filter-out kernels/measure/%,$(call sources,kernels,*.cu))
else ifneq ($(BUILT_OPS),)
OP_SOURCES := $(filter variants/%.c kernels/%.cu,$(shell sh harness/make/reach.sh \
                  variants/registry.c $(call sources,$(addprefix variants/,$(BUILT_OPS)),*.c)))
else
OP_SOURCES := variants/registry.c
endif

OP_DEFINES := $(addprefix -DWITH_,$(shell echo $(BUILT_OPS) $(if $(BUILT_OPS),libraries) | tr a-z A-Z))
OP_LIBS := $(if $(BUILT_OPS),-lcublas -lcusparse -lcusolver -lopenblas) $(if $(filter matmul,$(BUILT_OPS)),-lcublasLt) \
           $(if $(filter solve,$(BUILT_OPS)),-lsuperlu -lmetis -lamd) $(and $(filter fit,$(BUILT_OPS)),$(HAS_LIBCSV),-lcsv)
