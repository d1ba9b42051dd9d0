/* One candidate of a config's variant, on one case. It is bound, then compiled, and both need no
 * GPU. A plan then loads it. */
#pragma once

#include "harness/definitions/variants/variant.h"
#include "harness/library/core/environment.h"

/* An H100, for what is compiled where there is no GPU. */
#define ASSUMED_DEVICE                                                                             \
    ((device_limits){.multiprocessors = 132, .capability = 90, .shared_bytes = 227 << 10})

/* An argument, in the type that its function declares. */
typedef union argument_value {
    void *pointer;
    long double widest;
    char bytes[16];
} argument_value;

/* It gives the function's status, and writes to `why` if that throws. */
enum { WHY_SIZE = 512 };
typedef int host_function(void **arguments, char why[WHY_SIZE]);

typedef struct bound_step {
    const char *function; /* with values in the place of the config's names */
    int64_t grid[3], block[3], shared_bytes;
    scalar numbers[MOST_ARGUMENTS];
    argument_value values[MOST_ARGUMENTS];
    void *addresses[MOST_ARGUMENTS];   /* of the values */
    size_t alignments[MOST_ARGUMENTS]; /* that a pointer needs */
    gt_kernel kernel;
    host_function *call;
} bound_step;

/* It starts zeroed, and needs clearing even after a failure. */
typedef struct instance {
    pool memory;
    const defined_variant *v;
    gt_candidate candidate;
    device_limits device;
    scalar slots[SLOTS];
    gt_operand operands[GT_MAX_OPERANDS], scratch[MOST_SCRATCH];
    bound_step *steps;

    /* From NVRTC, with its names; or else from a system compiler, and loaded. */
    binary compiled;
    text_list names;
    void *library;
    const char *log;
} instance;

/* Sets the slots of the parameters and of the device's limits. */
void slots_from_candidate(const gt_candidate *candidate, device_limits device, scalar *slots);

/* Evaluates the expressions. GT_DECLINED if a condition or the device's limits rule the candidate
 * out, and GT_INVALID for a mistake in the config. Sizes come from the layouts. */
gt_status instance_bind(instance *self, const gt_candidate *candidate, const gt_case *spec,
                        const gt_operand *layouts, device_limits device, gt_error *error);

/* Compiles it, or finds it in the cache. `log` is as for binary_recall. */
gt_status instance_compile(instance *self, char **log, gt_error *error);

/* Holds the arguments against the signatures in what was compiled, and converts them. */
gt_status instance_link(instance *self, gt_error *error);

/* Once it is compiled: a hash that two candidates of a variant share if they do the very same. */
gt_status instance_identify(instance *self, digest *out, gt_error *error);

void instance_clear(instance *self);

/* The text of a macro or a template's argument, for one of the config's names. */
gt_status instance_spell(instance *self, const scope *name, const char **out, gt_error *error);

/* What a system compiler was given for step or constant `index`: see glue/host.hpp.in. */
void *instance_symbol(const instance *self, const char *kind, int index);

/* The source with its macros, and the glue that the harness calls it through; for free(). C gets
 * its glue only in a second unit, from the preprocessed text of the first. */
gt_status unit_write(instance *self, bool for_nvrtc, const char *preprocessed, char **out,
                     gt_error *error);

/* Converts one step's arguments, given its function's type as the linker would name it. Past the
 * steps, `index` counts the constants, each as a function that takes a pointer to its elements. */
gt_status signature_apply(instance *self, int index, const char *mangled, gt_error *error);

/* Whether a compiler's log says that it is the parameters' values that are at fault, as a failed
 * static_assert or a lack of resources does, and not the source. */
bool log_rejects_values(const char *log);
