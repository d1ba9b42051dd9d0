/* Gathers the pool from which a search takes its next batch: allowed candidates that it has not
 * seen. The work has a bound that does not grow with the space. */
#pragma once

#include "harness/race/search.h"

/* The search's next random number below `limit`. */
size_t search_draw(search *s, size_t limit);

/* Adds those that are one step along one parameter from `best`. */
void pool_add_adjacent(const search *s, const gt_candidate *best, candidate_set *pool);

/* Adds some that differ in a few parameters from the first few of `best`, which has one or more. */
void pool_add_near(search *s, const gt_candidate *best, size_t count, candidate_set *pool);

/* Adds some from all over the space, in random order. The pool then has `needed` or more, if that
 * many are left. */
void pool_add_anywhere(search *s, size_t needed, candidate_set *pool);
