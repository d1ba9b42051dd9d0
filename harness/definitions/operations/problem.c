/* The callbacks that make a case of a config's operation concrete. */
#include "harness/definitions/operations/operation.h"

#include <gputune/npy.h>
#include <gputune/random.h>

static const char *file_of(const defined_operand *operand, const gt_case *spec) {
    return operand->file_axis ? gt_case_text(spec, operand->file_axis) : NULL;
}

bool case_is_all_files(const defined_op *of, const gt_case *spec) {
    for (int i = 0; i < of->count; i++)
        if (of->operands[i].file_axis && !file_of(&of->operands[i], spec)) return false;
    return true;
}

static gt_status set_axes(const defined_op *d, gt_case *spec, const gt_operand *layouts,
                          bool keeps_given, gt_error *error) {
    scalar slots[SLOTS];
    bool is_given[GT_MAX_AXES] = {0};
    for (int i = 0; i < d->own_axes; i++) {
        is_given[i] = gt_case_is_set(spec, d->axes[i].name);
        if (!is_given[i]) GT_TRY(gt_case_set(spec, d->axes[i].name, d->defaults[i], error));
        is_given[i] &= keeps_given;
    }
    slots_from_case(spec, slots);
    axes_from_layouts(d, layouts, is_given, slots);
    for (int i = 0; i < d->own_axes; i++) {
        if (d->axes[i].type == GT_AXIS_INT)
            GT_TRY(gt_case_set_number(spec, d->axes[i].name, (double)slots[i].whole, error));
        else if (slots[i].kind == WORD)
            GT_TRY(gt_case_set(spec, d->axes[i].name, slots[i].word, error));
    }
    return GT_OK;
}

static gt_status settle(gt_case *spec, gt_error *error) {
    const defined_op *d = gt_case_op(spec)->context;
    gt_operand layouts[GT_MAX_OPERANDS] = {0};
    for (int i = 0; i < d->count; i++) {
        gt_npy *file = NULL;
        if (!file_of(&d->operands[i], spec)) continue;
        GT_TRY(gt_npy_open(file_of(&d->operands[i], spec), &file, error));
        layouts[i] = *gt_npy_layout(file);
        layouts[i].dtype = gt_npy_dtype(file);
        gt_npy_close(file);
    }
    return set_axes(d, spec, layouts, true, error);
}

static gt_status must_fit(const defined_op *d, const gt_case *spec, const gt_operand *operands,
                          gt_error *error) {
    scalar slots[SLOTS];
    slots_from_case(spec, slots);
    for (int i = 0; i < d->count; i++)
        GT_TRY(layout_must_match(&d->operands[i].array, slots, &operands[i], "the operand", false,
                                 error));
    return GT_OK;
}

static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    (void)features;
    const defined_op *d = gt_case_op(spec)->context;
    for (int i = 0; i < d->count; i++)
        if (d->operands[i].file_axis) gt_case_clear(spec, d->operands[i].file_axis);
    GT_TRY(settle(spec, error));
    if (must_fit(d, spec, operands, NULL) == GT_OK) return GT_OK;
    GT_TRY(set_axes(d, spec, operands, false, error));
    return must_fit(d, spec, operands, error);
}

gt_status array_read_file(const array *of, const scalar *slots, const char *path,
                          const gt_operand *into, gt_error *error) {
    gt_npy *file = NULL;
    GT_TRY(gt_npy_open(path, &file, error));
    gt_status status = layout_must_match(of, slots, gt_npy_layout(file), path, true, error);
    if (status == GT_OK)
        status = gt_npy_read(file, 0, into->data[GT_VALUES] ? operand_elements(into) : 0,
                             into->dtype, into->data[GT_VALUES], error);
    gt_npy_close(file);
    return status;
}

/* With no pointer it only checks. */
static gt_status make_input(const defined_operand *input, const gt_case *spec, const scalar *slots,
                            const gt_operand *into, uint64_t stream, gt_error *error) {
    const char *path = file_of(input, spec);
    return path ? array_read_file(&input->array, slots, path, into, error)
                : array_fill(&input->array, slots, into, stream, error);
}

static gt_status read_work(const expression *e, const scalar *slots, double *out, gt_error *error) {
    scalar amount;
    if (!e) return GT_OK;
    GT_TRY(expression_number(e, slots, &amount, error));
    *out = scalar_real(amount);
    return *out >= 0 ? GT_OK
                     : GT_FAIL(error, GT_INVALID, "%s: '%.200s' is below zero", e->origin, e->text);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    const defined_op *d = gt_case_op(problem->spec)->context;
    scalar slots[SLOTS];
    slots_from_case(problem->spec, slots);
    for (int i = 0; i < d->count; i++) {
        const defined_operand *each = &d->operands[i];
        gt_operand *layout = &problem->operands[i];
        GT_TRY(array_layout(&each->array, slots, 1, layout, error));
        if (each->file_axis) GT_TRY(make_input(each, problem->spec, slots, layout, 0, error));
        if (each->expected && case_is_all_files(d, problem->spec))
            GT_TRY(array_read_file(&each->array, slots, each->expected, layout, error));
        const double bytes = (double)gt_operand_bytes(layout);
        problem->bytes += bytes;
        /* Over the two rounds: both answers, and the copies that the reference works on. */
        problem->reference_bytes += bytes * (role_is_written(d->ports[i].role) + 0.5);
    }
    GT_TRY(read_work(d->flops, slots, &problem->flops, error));
    return read_work(d->bytes, slots, &problem->bytes, error);
}

/* A file gives the same data in both rounds: any change might break what a kernel may assume. */
static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    const defined_op *d = gt_case_op(problem->spec)->context;
    scalar slots[SLOTS];
    slots_from_case(problem->spec, slots);
    for (int i = 0; i < d->count; i++)
        if (d->operands[i].file_axis && (round == 0 || d->ports[i].role != GT_FIXED))
            GT_TRY(make_input(&d->operands[i], problem->spec, slots, &operands[i],
                              gt_random_bits(seed, 2 * (uint64_t)i + (uint64_t)round), error));
    return GT_OK;
}

/* Several outputs follow one another, as several calls of numpy.save on one file leave them. */
static gt_status write_outputs(const gt_problem *problem, const gt_operand *operands,
                               const char *extension, FILE *file, gt_error *error) {
    (void)extension;
    const defined_op *d = gt_case_op(problem->spec)->context;
    for (int i = 0; i < d->count; i++)
        if (role_is_written(d->ports[i].role)) GT_TRY(gt_npy_write(&operands[i], file, error));
    return GT_OK;
}

void operation_equip(gt_op *op) {
    static const char *const extensions[] = {".npy", NULL};
    op->settle = settle;
    op->describe = describe;
    op->fill = fill;
    op->reference = reference_make;
    op->reference_runs_variant = true;
    op->check = answer_check;
    op->expected = answer_expected;
    op->extensions = extensions;
    op->write = write_outputs;
    op->observe = observe;
}

const defined_op *operation_definition(const gt_op *op) {
    return op->describe == describe ? op->context : NULL;
}
