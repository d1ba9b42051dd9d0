#include "variants/solve/promise.h"

#include <string.h>

enum { UNLIKELY, QUICK_TO_TELL, LIKELY, SCOUT, LIKELIEST };

/* From this many solves for each prepare, a factorisation pays even where iterations converge. */
static const double MANY_SOLVES = 10;

static bool is_named(const gt_candidate *candidate, const char *start) {
    return strncmp(candidate->variant->name, start, strlen(start)) == 0;
}

/* It costs milliseconds to learn whether plain CG converges, and on a mesh in 3-D it can then beat
 * a factorisation a hundred times over. */
static bool is_scout(const gt_candidate *candidate) {
    return gt_candidate_matches(candidate, "cg-device:precond=none:format=csr:lanes=1:scope=grid");
}

/* Where the diagonal dominates, as in diffusion, iterations converge, and multigrid soonest. On any
 * other matrix they may take thousands of steps to fail, and a factorisation is the safe start. */
int solve_promise(const gt_case *spec, const gt_metrics *features, const gt_candidate *candidate) {
    const bool is_dominant = gt_metrics_get(features, "dominant") == 1,
               is_reused = gt_case_real(spec, "reuse") * gt_metrics_get(features, "right_sides") >=
                           MANY_SOLVES;
    if (is_named(candidate, "tridiagonal-"))
        return gt_metrics_get(features, "tridiagonal") == 1 ? LIKELIEST : UNLIKELY;
    if (!is_dominant && !is_reused && is_scout(candidate)) return SCOUT;
    if (is_named(candidate, "multifrontal-") || is_named(candidate, "cudss")) {
        if (is_dominant && !is_reused)
            return candidate->variant->kind == GT_CUSTOM ? QUICK_TO_TELL : UNLIKELY;
        return candidate->variant->kind == GT_CPU ? QUICK_TO_TELL : LIKELY;
    }
    if (is_dominant && gt_candidate_is(candidate, "precond", "amg")) return LIKELY;
    /* Ours iterate fastest, so they go furthest, and what they find spares the others. */
    return candidate->variant->kind == GT_CUSTOM ? QUICK_TO_TELL : UNLIKELY;
}
