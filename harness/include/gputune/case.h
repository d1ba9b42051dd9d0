/* A case: an operation with a value for each axis. */
#ifndef GPUTUNE_CASE_H
#define GPUTUNE_CASE_H

#include <gputune/operand.h>
#include <gputune/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gt_op gt_op;
typedef struct gt_case gt_case;

typedef enum gt_axis_type {
    GT_AXIS_INT = 0, /* either kind of number may also be one of `choices`, which reads as 0 */
    GT_AXIS_REAL = 1,
    GT_AXIS_CHOICE = 2,
    GT_AXIS_FILE = 3, /* one of `choices` (generators, as a rule), or else a path */
    GT_AXIS_NAMES = 4 /* a whole number, or else names with commas between, which are one value */
} gt_axis_type;

/* How a table's lookup compares an axis. */
typedef enum gt_match {
    GT_MATCH_PLAIN = 0,    /* a choice must be the same, and a number is nearest by ratio */
    GT_MATCH_ROUND_UP = 1, /* a number that kernels pad to a tile, so a larger entry says more */
    GT_MATCH_ACCURACY = 2, /* an error allowed: the entry's must be the same or smaller */
    GT_MATCH_NEVER = 3,    /* it only shapes generated inputs, or a feature stands for it */
    GT_MATCH_PREFERRED = 4 /* a choice that changes only times, so another serves if need be */
} gt_match;

enum { GT_MOST_CODE_BYTES = 1 << 20 }; /* in the file of an axis that is code */

typedef struct gt_axis {
    const char *name;
    const char *description;
    gt_axis_type type;
    const char *preset;         /* the default; NULL leaves the axis without a value */
    double min, max;            /* numbers only, inclusive */
    const char *const *choices; /* ends with NULL */
    gt_match match;
    size_t is_code; /* 1 for a file of C or C++, whose includes are part of the case too */
    void *reserved; /* NULL */
} gt_axis;

/* Every axis starts at its default. Besides its own, each operation has data, cache and reuse. */
gt_status gt_case_create(const gt_op *op, gt_case **out, gt_error *error);
gt_status gt_case_copy(const gt_case *source, gt_case **out, gt_error *error);
void gt_case_free(gt_case *spec);

/* Parses `text` and holds it to the axis's limits. */
gt_status gt_case_set(gt_case *spec, const char *axis, const char *text, gt_error *error);

/* The same for a number, which is first brought within the limits. */
gt_status gt_case_set_number(gt_case *spec, const char *axis, double value, gt_error *error);

/* Resolves the defaults that depend on other axes. Call it after the last gt_case_set. */
gt_status gt_case_settle(gt_case *spec, gt_error *error);

/* Replaces an axis's default; a value that was set stays. */
gt_status gt_case_set_default(gt_case *spec, const char *axis, const char *text, gt_error *error);

/* Leaves an axis without a value, because the other axes make it meaningless. */
void gt_case_clear(gt_case *spec, const char *axis);

const gt_op *gt_case_op(const gt_case *spec);

/* The operation's axes, then the common ones; NULL past the last. */
const gt_axis *gt_case_axis(const gt_case *spec, int index);
gt_status gt_case_find_axis(const gt_case *spec, const char *name, const gt_axis **out,
                            gt_error *error);

/* An axis that is unknown or has no value reads as NULL, 0 or false. Text is canonical. */
const char *gt_case_text(const gt_case *spec, const char *axis);
int64_t gt_case_int(const gt_case *spec, const char *axis);
double gt_case_real(const gt_case *spec, const char *axis);
bool gt_case_is(const gt_case *spec, const char *axis, const char *choice);
bool gt_case_is_number(const gt_case *spec, const char *axis);
bool gt_case_is_file(const gt_case *spec, const char *axis);
bool gt_case_is_set(const gt_case *spec, const char *axis);
bool gt_case_is_default(const gt_case *spec, const char *axis);

/* The value of the axis named "dtype"; GT_F64 where there is none, and GT_UNKNOWN_DTYPE where it
 * names no element type. */
gt_dtype gt_case_dtype(const gt_case *spec);

#ifdef __cplusplus
}
#endif
#endif
