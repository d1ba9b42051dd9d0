/* The order in which candidates are tried: a table's picks, then the operation's variants.
 * Internal: shared by the library and the program. */
#ifndef HARNESS_DISPATCH_ORDER_H
#define HARNESS_DISPATCH_ORDER_H

#include <gputune/table.h>

enum { GT_MOST_PICKS = 32 };

typedef struct gt_order {
    const gt_registry *registry;
    const gt_op *op;
    gt_pick picks[GT_MOST_PICKS];
    int count, next; /* among the picks */
    int variant;     /* after them, the one that `fallback` belongs to; -1 at first */
    gt_pick fallback;
    bool is_thinned;
} gt_order;

/* By its flags. One that allocates in run, or can be wrong without saying so, is not. */
static inline bool gt_variant_is_dispatched(unsigned flags) {
    return !(flags & (GT_ALLOCATES_IN_RUN | GT_HEURISTIC));
}

void gt_order_start(gt_order *out, const gt_registry *registry, const gt_table *table,
                    const gt_case *spec, const gt_metrics *features);
void gt_order_rewind(gt_order *order);

/* NULL after the last. The pick lasts until the next call. */
const gt_pick *gt_order_next(gt_order *order);

/* For after a step has failed, which costs far more than being declined: from here on it gives no
 * naive variant, and past the table's picks only one candidate of each variant. */
void gt_order_thin(gt_order *order);

#endif
