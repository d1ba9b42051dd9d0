/* Groups the unknowns of an ordered graph into fronts. */
#pragma once

#include "variants/solve/multifrontal/tree.h"

/* Sets the tree's count and fronts, with their first, own, border_count and parent; and column_of,
 * which is `order` with each front's unknowns brought together. */
gt_status supernodes_find(const graph *g, const int32_t *order, const tree_settings *settings,
                          blocks *scratch, front_tree *out, gt_error *error);
