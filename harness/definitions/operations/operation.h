/* An operation that a config defines. It is the context of its gt_op. */
#pragma once

#include "harness/definitions/operations/array.h"
#include "harness/definitions/operations/keys.h"
#include "harness/library/core/layout.h"

typedef struct defined_operand {
    array array;
    const char *file_axis; /* of an input */
    const char *expected;  /* the file of an output's right answer, or NULL */
    double tolerance;      /* NaN for its type's */
} defined_operand;

typedef struct defined_op {
    gt_op op;
    const gt_registry *registry;
    const char *origin;
    const scope *names;
    gt_axis axes[GT_MAX_AXES + 1]; /* the config's, and then those of the files */
    const char *defaults[GT_MAX_AXES];
    int axis_count, own_axes;
    gt_port ports[GT_MAX_OPERANDS + 1];
    defined_operand operands[GT_MAX_OPERANDS];
    int count;
    const expression *flops, *bytes; /* or NULL */
    const ini_entry *reference;      /* or NULL */
    digest revision;                 /* the loader adds the reference's, once it has read that */
} defined_op;

/* Reads an [operation] section. */
gt_status operation_read(section_reader *r, defined_op **out);

/* Sets the callbacks. */
void operation_equip(gt_op *op);

/* NULL for an operation from elsewhere. */
const defined_op *operation_definition(const gt_op *op);

/* Sets each axis that the layouts show, unless it `is_given` already. A layout of rank 0 is passed
 * over. */
void axes_from_layouts(const defined_op *of, const gt_operand *layouts, bool *is_given,
                       scalar *slots);

/* GT_INVALID, naming `what`, unless the layout is the array's. Its type may differ if `converts`.
 */
gt_status layout_must_match(const array *of, const scalar *slots, const gt_operand *given,
                            const char *what, bool converts, gt_error *error);

/* The right answers for one round of inputs, in one block. */
typedef struct answer_key {
    struct {
        void *values;
        double root_mean_square;
        int64_t unwritten; /* the first element that the reference left undefined, or -1 */
    } outputs[GT_MAX_OPERANDS];
    char judge[160]; /* the candidate that gave them; empty if all come from files */
} answer_key;

gt_status reference_make(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error);
gt_status answer_check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error);
gt_expected answer_expected(const gt_problem *problem, const void *reference, int operand);

/* Whether every input of the case is a file, so that `expect` applies. */
bool case_is_all_files(const defined_op *of, const gt_case *spec);
