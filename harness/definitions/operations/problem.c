/* The callbacks that make a case of a config's operation concrete. */
#include "harness/definitions/operations/files.h"
#include "harness/definitions/operations/operation.h"

#include <gputune/npy.h>
#include <gputune/random.h>
#include <stdlib.h>
#include <string.h>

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

/* Whether the axes can be set so that all of these layouts of files are right. */
static gt_status layouts_agree(const defined_op *d, const gt_case *spec, const gt_operand *layouts,
                               bool *out, gt_error *error) {
    gt_case *trial = NULL;
    scalar slots[SLOTS];
    GT_TRY(gt_case_copy(spec, &trial, error));
    *out = set_axes(d, trial, layouts, true, NULL) == GT_OK;
    if (*out) slots_from_case(trial, slots);
    for (int i = 0; i < d->count && *out; i++)
        *out = !layouts[i].rank || layout_must_match(&d->operands[i].array, slots, &layouts[i], "",
                                                     true, NULL) == GT_OK;
    gt_case_free(trial);
    return GT_OK;
}

/* Sets layouts[i] to the reading of its file that agrees with the other layouts. Where none does,
 * `describe` will say why. */
static gt_status choose_reading(const defined_op *d, const gt_case *spec, int i,
                                const gt_array_info *file, gt_operand *layouts, gt_error *error) {
    const defined_operand *input = &d->operands[i];
    const file_readings readings = readings_of(&input->array, file);
    const file_reading *found = NULL;
    for (const file_reading *each = readings.of; each < readings.of + readings.count; each++) {
        bool agrees = false;
        layouts[i] = each->layout;
        GT_TRY(layouts_agree(d, spec, layouts, &agrees, error));
        if (agrees && found)
            return refuse_two_readings(&input->array, file_of(input, spec), file, found, each,
                                       error);
        if (agrees) found = each;
        if (found == readings.of && readings.first_is_plain) break;
    }
    layouts[i] = (found ? found : readings.of)->layout;
    return GT_OK;
}

/* The files that can be read in only one way come first, and help to settle the others. */
static gt_status settle(gt_case *spec, gt_error *error) {
    const defined_op *d = gt_case_op(spec)->context;
    gt_operand layouts[GT_MAX_OPERANDS] = {0};
    gt_array_info files[GT_MAX_OPERANDS];
    bool is_in_doubt[GT_MAX_OPERANDS] = {0};
    for (int i = 0; i < d->count; i++) {
        gt_array_file *file = NULL;
        if (!file_of(&d->operands[i], spec)) continue;
        GT_TRY(gt_array_file_open(file_of(&d->operands[i], spec), &file, error));
        files[i] = *gt_array_file_info(file);
        gt_array_file_close(file);
        const file_readings readings = readings_of(&d->operands[i].array, &files[i]);
        is_in_doubt[i] = readings.count > 1;
        if (readings.count == 1) layouts[i] = readings.of->layout;
    }
    for (int i = 0; i < d->count; i++)
        if (is_in_doubt[i]) GT_TRY(choose_reading(d, spec, i, &files[i], layouts, error));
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

/* A problem's state. Its inputs' files stay open, so that each is inflated only once. */
typedef struct open_files {
    gt_array_file *of[GT_MAX_OPERANDS];
} open_files;

static void release(gt_problem *problem) {
    open_files *files = problem->state;
    for (int i = 0; files && i < GT_MAX_OPERANDS; i++) gt_array_file_close(files->of[i]);
    free(files);
}

/* With no pointer it only checks. */
static gt_status make_input(const gt_problem *problem, int i, const scalar *slots,
                            const gt_operand *into, uint64_t stream, gt_error *error) {
    const defined_op *d = gt_case_op(problem->spec)->context;
    const array *of = &d->operands[i].array;
    const char *source = file_of(&d->operands[i], problem->spec);
    open_files *files = problem->state;
    if (!source) return array_fill(of, slots, into, stream, error);
    if (!files->of[i]) GT_TRY(gt_array_file_open(source, &files->of[i], error));
    return array_read_open_file(of, slots, source, files->of[i], into, error);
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
    problem->state = calloc(1, sizeof(open_files));
    if (!problem->state) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int i = 0; i < d->count; i++) {
        const defined_operand *each = &d->operands[i];
        gt_operand *layout = &problem->operands[i];
        GT_TRY(array_layout(&each->array, slots, 1, layout, error));
        if (each->file_axis) GT_TRY(make_input(problem, i, slots, layout, 0, error));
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
            GT_TRY(make_input(problem, i, slots, &operands[i],
                              gt_random_bits(seed, 2 * (uint64_t)i + (uint64_t)round), error));
    return GT_OK;
}

static int list_outputs(const defined_op *d, const gt_operand *operands, gt_named_array *out) {
    int count = 0;
    for (int i = 0; i < d->count; i++)
        if (role_is_written(d->ports[i].role))
            out[count++] = (gt_named_array){.name = d->ports[i].name, .array = operands[i]};
    return count;
}

static gt_status write_outputs(const gt_problem *problem, const gt_operand *operands,
                               const char *extension, FILE *file, gt_error *error) {
    gt_named_array outputs[GT_MAX_OPERANDS];
    const int count = list_outputs(gt_case_op(problem->spec)->context, operands, outputs);
    return strcmp(extension, ".npy") == 0
               ? gt_npy_write(&outputs->array, file, error)
               : gt_array_file_write(outputs, count, extension, file, error);
}

void operation_equip(gt_op *op) {
    static const char *const extensions[] = {".npy", ".npz", ".mat", NULL};
    int outputs = 0;
    for (const gt_port *port = op->ports; port->name; port++)
        outputs += role_is_written(port->role);
    op->settle = settle;
    op->describe = describe;
    op->release = release;
    op->fill = fill;
    op->reference = reference_make;
    op->reference_runs_variant = true;
    op->check = answer_check;
    op->expected = answer_expected;
    op->extensions = extensions + (outputs > 1); /* a .npy file holds only one */
    op->write = write_outputs;
    op->observe = observe;
}

const defined_op *operation_definition(const gt_op *op) {
    return op->describe == describe ? op->context : NULL;
}
