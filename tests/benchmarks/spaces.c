/* Times building the valid set of a tiled matrix product's parameters, under its usual rules. */
#include "harness/util/clock.h"

#include <gputune/gputune.h>
#include <stdlib.h>

#define PARAM(name) gt_candidate_int(c, name)

static const char *const sizes[] = {"1", "2", "4", "8", "16", "32", "48", "64", "96", "128", NULL};
static const char *const names[] = {"threads_x", "threads_y", "tile_x",   "tile_y",
                                    "depth",     "unroll",    "vector_a", "vector_b",
                                    "load_a",    "load_b",    "split",    "stages"};

/* It reads everything first, so nothing can be pruned. */
static bool allows_six(const gt_candidate *c) {
    const int x = PARAM("threads_x"), y = PARAM("threads_y"), tile_x = PARAM("tile_x"),
              tile_y = PARAM("tile_y"), depth = PARAM("depth"), unroll = PARAM("unroll");
    return x * y == 256 && tile_x % x == 0 && tile_y % y == 0 && depth % unroll == 0;
}

static bool allows_twelve(const gt_candidate *c) {
    return allows_six(c) && PARAM("vector_a") * PARAM("load_a") == PARAM("tile_x") &&
           PARAM("vector_a") <= 4 && PARAM("vector_b") * PARAM("load_b") == PARAM("tile_y") &&
           PARAM("vector_b") <= 4 && PARAM("stages") <= 4 && PARAM("split") <= 2;
}

int main(void) {
    gt_param params[13] = {0};
    for (int count = 6; count <= 12; count += 6) {
        for (int i = 0; i < count; i++) params[i] = (gt_param){names[i], "", sizes};
        const gt_variant variant = {.params = params,
                                    .allows = count == 6 ? allows_six : allows_twelve};
        const double began = clock_now();
        gt_candidate c;
        long valid = 0;
        for (bool more = gt_candidate_first(&variant, &c); more; more = gt_candidate_next(&c))
            valid++;
        if (!c.variant) return EXIT_FAILURE;
        printf("1e%d combinations: %ld valid, in %.2f s\n", count, valid, clock_now() - began);
    }
    return EXIT_SUCCESS;
}
