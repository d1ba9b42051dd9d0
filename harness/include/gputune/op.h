/* What an operation declares: axes, operands, inputs and a check. */
#ifndef GPUTUNE_OP_H
#define GPUTUNE_OP_H

#include <gputune/case.h>
#include <gputune/variant.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GT_MAX_AXES = 88, GT_MAX_METRICS = 16, GT_METRIC_NAME_SIZE = 32 };

typedef struct gt_metrics {
    int count;
    struct {
        char name[GT_METRIC_NAME_SIZE];
        double value;
    } items[GT_MAX_METRICS];
} gt_metrics;

/* Adds or replaces a named number. Names are cut to fit, and those past GT_MAX_METRICS are dropped.
 */
void gt_metrics_set(gt_metrics *metrics, const char *name, double value);

/* NaN if there is no such name. */
double gt_metrics_get(const gt_metrics *metrics, const char *name);

typedef enum gt_role {
    GT_FIXED = 0,   /* an input that `prepare` sees, shared by `reuse` runs */
    GT_VARYING = 1, /* an input that is new for each run */
    GT_OUTPUT = 2,
    GT_IN_PLACE = 3 /* a varying input that the run overwrites with an output */
} gt_role;

typedef struct gt_port {
    const char *name;
    gt_role role;
    const char *description; /* with the layout */
} gt_port;

/* A case made concrete. Owned by the harness, and filled in by `describe`. */
typedef struct gt_problem {
    const gt_case *spec;
    gt_operand operands[GT_MAX_OPERANDS]; /* layouts, with no pointers */
    /* Of one run; or of one of the "iterations", "products" or "evaluations" that the check's
     * metrics count. */
    double flops, bytes;
    gt_metrics features;    /* numbers that a tuning table can match on */
    void *state;            /* the operation's own */
    double reference_bytes; /* what `reference` will allocate, so that a case too large is declined
                               first */
} gt_problem;

/* The harness passes an output only if error <= tolerance, so NaN never passes. */
typedef struct gt_verdict {
    double error, tolerance;
    gt_metrics metrics;
    char remark[1024]; /* what the user should know about an answer that passes; may stay empty */
    char warning[256]; /* why an answer that passes may still be of no use; may stay empty */
} gt_verdict;

/* A dense output's right answer, where every element must have
 * |got - want| <= tolerance * (|want| + floor). */
typedef struct gt_expected {
    const void *values; /* on the host; NULL leaves the judging to `check` */
    double floor, tolerance;
} gt_expected;

/* Set `size` to sizeof(gt_op). New fields go at the end, where zero keeps the old behaviour.
 * Callbacks that take a problem get operands on the host, and must not call CUDA. */
struct gt_op {
    size_t size;
    const char *name;
    const char *description;
    const char *revision; /* changes whenever the inputs or the check do; see gt_variant */
    const gt_axis *axes;  /* ends with a NULL name; add new axes at the end */
    const gt_port *ports; /* one for each operand; ends with a NULL name */

    /* Optional. Applies the defaults that depend on other axes. */
    gt_status (*settle)(gt_case *spec, gt_error *error);

    /* Optional. Refuses operands whose layouts do not make an instance of the operation. Those that
     * `ports_of` leaves out have the rank -1. */
    gt_status (*validate)(const gt_operand *operands, gt_error *error);

    /* Reads any files, refuses unusable input, and gives the layouts. It generates nothing. */
    gt_status (*describe)(gt_problem *problem, gt_error *error);

    /* Optional. Frees problem->state; it is also called when `describe` fails. */
    void (*release)(gt_problem *problem);

    /* Round 0 writes every input. Round 1 finds the fixed ones in place, and writes varying ones
     * that have a clearly different answer. It is also called with other seeds and no `reference`,
     * for inputs that no candidate has seen. */
    gt_status (*fill)(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error);

    /* Optional. Computes what every check of the inputs just filled needs, as one block for free().
     * GT_INVALID says that they have no answer. */
    gt_status (*reference)(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                           int round, void **out, gt_error *error);

    /* Measures the error. Returns GT_FAILED if the outputs admit failure, GT_WRONG to give its own
     * reason. */
    gt_status (*check)(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error);

    /* Optional. Writes the answer, in the format of `extension`, one of `extensions`. It may change
     * the outputs. */
    const char *const *extensions; /* such as ".mtx"; ends with NULL */
    gt_status (*write)(const gt_problem *problem, const gt_operand *operands, const char *extension,
                       FILE *file, gt_error *error);

    /* Optional. For a table's lookup: sets the axes and features that a program's own operands
     * show. They have passed `validate`. Only fixed inputs in CSR have pointers, and only if the
     * program gave them. */
    gt_status (*observe)(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error);

    /* Optional, where a run can end with no answer, as an iteration that does not converge does.
     * `report` names its status output, a dense one that says so, and `reports_failure` reads it.
     */
    const char *report;
    bool (*reports_failure)(const gt_operand *report);

    /* Optional, for an operation that is defined from data. Callbacks find it as
     * gt_case_op(spec)->context, or else in their operands. */
    void *context;

    /* Set it if `reference` runs a variant. It may then call CUDA, is held to the time-out, and
     * gives GT_NO_GPU where it needs one. */
    bool reference_runs_variant;

    /* Optional, where `check` holds each output to such a rule and to nothing else. Large outputs
     * are then checked on the device. */
    gt_expected (*expected)(const gt_problem *problem, const void *reference, int operand);

    /* Optional, where some cases have inputs that a variant may ignore, such as a first guess.
     * Gives `ports`, or a longer list that starts the same. */
    const gt_port *(*ports_of)(const gt_case *spec);

    /* Optional. Whether these layouts, which have passed `validate`, are a stack of problems that
     * share their fixed inputs. Every other operand is then dense, with one more dimension in
     * front. Only a variant with GT_TAKES_STACKS sees that dimension. The plan runs any other on
     * each problem in turn. */
    bool (*is_stacked)(const gt_operand *operands);

    /* Optional. Candidates with a higher number are tried first, where no result says more. An
     * early good time shows which others are hopeless. `features` are those that `describe` gave.
     */
    int (*promise)(const gt_case *spec, const gt_metrics *features, const gt_candidate *candidate);
};

/* A case's ports are its operation's, and any that `ports_of` adds. */
const gt_port *gt_case_ports(const gt_case *spec);
int gt_case_operand_count(const gt_case *spec);

int gt_op_operand_count(const gt_op *op);
bool gt_op_has_role(const gt_op *op, gt_role role);

/* The operand that `report` names, or -1. */
int gt_op_report_index(const gt_op *op);

#ifdef __cplusplus
}
#endif
#endif
