/* Variants, their parameter spaces, and candidates: the points in those spaces. */
#ifndef GPUTUNE_VARIANT_H
#define GPUTUNE_VARIANT_H

#include <gputune/operand.h>
#include <gputune/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gt_plan gt_plan;
typedef struct gt_variant gt_variant;

/* A GT_CPU variant gets its operands on the host. The others get them on the device, unless they
 * have the flag GT_ON_HOST. */
typedef enum gt_kind { GT_NAIVE = 0, GT_VENDOR = 1, GT_CUSTOM = 2, GT_CPU = 3 } gt_kind;

enum {
    GT_BLOCKS_HOST = 1,      /* `run` waits for the device */
    GT_CAPTURABLE = 2,       /* `run` can be captured in a CUDA graph */
    GT_ALLOCATES_IN_RUN = 4, /* naive variants only; never dispatched from a table */
    GT_ON_HOST = 16,  /* it runs on the CPU whatever its kind, as a naive loop or a vendor's may */
    GT_HEURISTIC = 8, /* wrong on some inputs without saying so; never dispatched from a table */
    GT_TAKES_STACKS = 32, /* its steps get a whole stack of problems; see gt_op.is_stacked */
    /* The first dimension of every operand but the fixed ones is a batch of independent members,
     * and `run` takes any slice of the batch that `create` saw. A plan can then copy one slice of
     * host operands while the device works on another. */
    GT_TAKES_SLICES = 64,
    /* `run` writes each output about once, with no atomics. Small outputs that are wanted on the
     * host are then written straight to pinned memory, which saves a copy. */
    GT_WRITES_ONCE = 128
};

enum { GT_MAX_PARAMS = 64, GT_CANDIDATE_NAME_SIZE = 4096 };

typedef struct gt_param {
    const char *name;
    const char *description;
    const char *const *values; /* ends with NULL; ties go to the earlier value */
} gt_param;

typedef struct gt_candidate {
    const gt_variant *variant;
    int choice[GT_MAX_PARAMS]; /* for each parameter, an index into its values */
} gt_candidate;

/* One step of a plan. `operands` are in the operation's order; those the step may not see have NULL
 * pointers. */
typedef gt_status gt_step(gt_plan *plan, const gt_operand *operands, gt_error *error);

/* Set `size` to sizeof(gt_variant). New fields go at the end, where zero keeps the old behaviour.
 */
struct gt_variant {
    size_t size;
    const char *name; /* letters, digits, '-', '_' and '.' */
    const char *description;
    /* Changes whenever the code does, which makes stored results stale. In a plugin, NULL stands
     * for a hash of its file. It need not cover what is compiled through compile.h. */
    const char *revision;
    gt_kind kind;
    unsigned flags;
    const gt_param *params; /* optional; ends with a NULL name */
    /* Optional constraint. Above ten million combinations, one refusal rules out all that share the
     * parameters which it read through gt_candidate_int, _text or _is. So test each rule as soon as
     * its parameters are read, and do not mix those calls with reading `choice`. */
    bool (*allows)(const gt_candidate *candidate);
    size_t state_size; /* see gt_plan_state */
    gt_step *create;   /* optional; sees shapes only; may decline */
    gt_step *prepare;  /* optional; sees the fixed inputs; may decline */
    gt_step *run;
    void *context; /* optional; callbacks find it as candidate->variant->context */
};

const char *gt_kind_name(gt_kind kind);

/* Walks the candidates that the constraint allows, always in the same order. False when there are
 * no more; or after ten million refusals in a row, which leaves the candidate with a NULL variant.
 */
bool gt_candidate_first(const gt_variant *variant, gt_candidate *out);
bool gt_candidate_next(gt_candidate *candidate);

bool gt_candidate_equals(const gt_candidate *a, const gt_candidate *b);

/* A parameter's value; NULL, 0 or false if the variant has no such parameter. */
const char *gt_candidate_text(const gt_candidate *candidate, const char *param);
int gt_candidate_int(const gt_candidate *candidate, const char *param);
bool gt_candidate_is(const gt_candidate *candidate, const char *param, const char *value);

/* Writes "variant:param=value:param=value". Returns where the parameters start in `name`. */
const char *gt_candidate_name(const gt_candidate *candidate, char name[GT_CANDIDATE_NAME_SIZE]);

/* Whether "GLOB" or "GLOB:param=value:..." names the candidate. Parameters left out match anything.
 */
bool gt_candidate_matches(const gt_candidate *candidate, const char *pattern);

#ifdef __cplusplus
}
#endif
#endif
