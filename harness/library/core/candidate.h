/* A variant's parameters, and which of them its constraint reads. */
#pragma once

#include <gputune/variant.h>

/* Some of a variant's parameters, with a bit for each. */
typedef uint64_t param_set;
static inline param_set param_bit(int param) { return (param_set)1 << param; }

/* Parameters in the order in which they were first added. */
typedef struct param_order {
    param_set seen;
    unsigned char params[GT_MAX_PARAMS];
    int count;
    bool has_read; /* the constraint has, even if only what was seen before */
} param_order;

static inline void param_order_add(param_order *order, int param) {
    if (!(order->seen & param_bit(param))) order->params[order->count++] = (unsigned char)param;
    order->seen |= param_bit(param);
}

/* Calls the variant's constraint, and adds the parameters that it reads to `reads`. Meanwhile the
 * variant has the flag RECORDS_READS, and whatever looks at a parameter must note that. */
static const unsigned RECORDS_READS = 1U << 31;
bool candidate_is_allowed(const gt_candidate *candidate, param_order *reads);
void candidate_note_read(const gt_candidate *candidate, int param);

/* Its context is a defined_variant: see definitions/variants/variant.h. */
static const unsigned FROM_CONFIG = 1U << 30;

/* It is a callable of the Python package's. */
static const unsigned FROM_PYTHON = 1U << 29;

static inline bool variant_is_on_host(const gt_variant *variant) {
    return variant->kind == GT_CPU || (variant->flags & GT_ON_HOST);
}

int variant_param_count(const gt_variant *variant);

/* -1 if it has none of that name. */
int variant_param_index(const gt_variant *variant, const char *name);

/* Whether a table may name a variant with these flags: not if it allocates in run, or can be wrong
 * without saying so. */
static inline bool variant_is_dispatched(unsigned flags) {
    return !(flags & (GT_ALLOCATES_IN_RUN | GT_HEURISTIC));
}
