/* Whole fits of a user's loss on the device: a warp for each, or a thread. */
#include "variants/fit/own/own.h"
#include "variants/fit/own/source.h"

#include <stdlib.h>

enum { WARP = 32, FEWEST_ROWS_FOR_A_WARP = 8, MOST_STACK_BYTES = 16 << 10 };

typedef struct state {
    own_plan own;
    gt_kernel kernel;
} state;

/* The driver would set this much aside for every thread that the device can hold. */
static gt_status refuse_large_stack(gt_plan *plan, gt_kernel kernel, gt_error *error) {
    gt_kernel_needs has;
    GT_TRY(gt_kernel_read_needs(kernel, &has, error));
    gt_plan_note(plan, "registers", has.registers);
    if (has.stack_bytes <= MOST_STACK_BYTES) return GT_OK;
    return GT_FAIL(error, GT_DECLINED, "the loss needs %d bytes of stack for each thread, over %d",
                   has.stack_bytes, MOST_STACK_BYTES);
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const own_program program = CONTEXT_OF(own_program, plan);
    const own_loss *loss = &s->own.loss;
    gt_source source;
    gt_module *module = NULL;
    GT_TRY(own_create(plan, operands, error));
    if (loss->plain->parameters > OWN_MOST_UNROLLED)
        return GT_FAIL(error, GT_DECLINED, "on the device a loss may have up to %d parameters",
                       OWN_MOST_UNROLLED);
    if (program == OWN_BY_WARPS &&
        (!loss->plain->has_rows || s->own.fits.length < FEWEST_ROWS_FOR_A_WARP))
        return GT_FAIL(error, GT_DECLINED, "a warp needs a row_loss, and %d rows to share",
                       FEWEST_ROWS_FOR_A_WARP);
    GT_TRY(own_source(program, loss->path, loss->plain->parameters, s->own.fits.method, &source,
                      error));
    const gt_status status = gt_plan_compile_module(plan, &source, &module, error);
    free((char *)source.text);
    GT_TRY(status);
    GT_TRY(gt_module_kernel(module, OWN_KERNEL, &s->kernel, error));
    return refuse_large_stack(plan, s->kernel, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const state *s = gt_plan_state(plan);
    own_fits f = own_fits_with(&s->own.fits, operands);
    const long blocks =
        CONTEXT_OF(own_program, plan) == OWN_BY_WARPS ? f.count : (f.count + WARP - 1) / WARP;
    return gt_plan_launch(plan, s->kernel, (gt_launch){.grid = {(unsigned)blocks}, .block = {WARP}},
                          (void *[]){&f}, error);
}

#define DEVICE_STEPS(program)                                                                      \
    .kind = GT_CUSTOM, .flags = GT_CAPTURABLE, .params = OWN_PARAMS, .state_size = sizeof(state),  \
    .create = create, .run = run, CONTEXT(own_program, program)

const gt_variant fit_own_warp = {
    BUILT_IN_VARIANT,
    .name = "own-warp",
    .description = "a loss in a file, with a warp to share each fit's rows",
    DEVICE_STEPS(OWN_BY_WARPS),
};

const gt_variant fit_own_thread = {
    BUILT_IN_VARIANT,
    .name = "own-thread",
    .description = "a loss in a file, with a GPU thread for each fit",
    DEVICE_STEPS(OWN_BY_THREADS),
};
