#include "harness/library/dispatch/order.h"

#include <math.h>

void order_start(pick_order *out, const gt_registry *registry, const gt_table *table,
                 const gt_case *spec, const gt_metrics *features) {
    out->registry = registry;
    out->op = gt_case_op(spec);
    out->count = gt_table_lookup(table, spec, features, out->picks, MOST_PICKS);
    order_rewind(out);
}

void order_rewind(pick_order *order) {
    order->next = 0;
    order->variant = -1;
    order->fallback = (gt_pick){.score_s = NAN, .distance = NAN};
    order->is_thinned = false;
}

void order_thin(pick_order *order) { order->is_thinned = true; }

static bool is_wanted(const pick_order *order, const gt_variant *variant) {
    return variant_is_dispatched(variant->flags) &&
           !(order->is_thinned && variant->kind == GT_NAIVE);
}

static bool was_picked(const pick_order *order, const gt_candidate *candidate) {
    for (const gt_pick *pick = order->picks; pick < order->picks + order->count; pick++)
        if (gt_candidate_equals(&pick->candidate, candidate)) return true;
    return false;
}

static bool advance_fallback(pick_order *order) {
    gt_candidate *candidate = &order->fallback.candidate;
    if (candidate->variant && !order->is_thinned && ++order->tried < MOST_TRIED_IN_TURN &&
        gt_candidate_next(candidate))
        return true;
    order->tried = 0;
    for (const gt_variant *variant = NULL;
         (variant = gt_registry_variant(order->registry, order->op, ++order->variant));)
        if (is_wanted(order, variant) && gt_candidate_first(variant, candidate)) return true;
    candidate->variant = NULL;
    return false;
}

const gt_pick *order_next(pick_order *order) {
    while (order->next < order->count)
        if (is_wanted(order, order->picks[order->next++].candidate.variant))
            return &order->picks[order->next - 1];
    while (advance_fallback(order))
        if (!was_picked(order, &order->fallback.candidate)) return &order->fallback;
    return NULL;
}
