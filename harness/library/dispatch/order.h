/* The order in which candidates are tried: a table's picks, then the operation's variants. */
#pragma once

#include <gputune/table.h>

#include "harness/library/core/space.h"

enum { MOST_PICKS = 32 };

typedef struct pick_order {
    const gt_registry *registry;
    const gt_op *op;
    gt_pick picks[MOST_PICKS];
    int count, next; /* among the picks */
    int variant;     /* after them, the one that `fallback` belongs to; -1 at first */
    int tried;       /* of its candidates */
    gt_pick fallback;
    bool is_thinned;
} pick_order;

void order_start(pick_order *out, const gt_registry *registry, const gt_table *table,
                 const gt_case *spec, const gt_metrics *features);
void order_rewind(pick_order *order);

/* NULL after the last. The pick lasts until the next call. */
const gt_pick *order_next(pick_order *order);

/* For after a step has failed, which costs far more than being declined: from here on it gives no
 * naive variant, and past the table's picks only one candidate of each variant. */
void order_thin(pick_order *order);
