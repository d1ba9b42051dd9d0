/* Usage: medians FILE.db:SWEEP FILE.db:BENCH
 * How the medians of `gputune bench` agree with a sweep's, for runs over 100 us. */
#include "harness/outputs/compare/comparison.h"

#include <math.h>

int main(int argc, char **argv) {
    comparison c = {.threshold = 1.03};
    gt_error error = {"usage: medians FILE.db:SWEEP FILE.db:BENCH"};
    const bool is_loaded = argc == 3 && snapshot_load(argv[1], &c.old, &error) == GT_OK &&
                           snapshot_load(argv[2], &c.new, &error) == GT_OK;
    if (is_loaded) comparison_make(&c);
    size_t rows[2] = {0}, within[2] = {0};
    double worst[2] = {0};
    for (size_t i = 0; i < c.pair_count; i++) {
        const pair *p = &c.pairs[i];
        if (p->verdict >= MISSING || !(p->old->score.median > 100e-6)) continue;
        const double miss = fabs(p->new->score.median / p->old->score.median - 1);
        const bool by_host = p->old->host_share >= 0.1;
        rows[by_host]++;
        within[by_host] += miss <= 0.03;
        worst[by_host] = fmax(worst[by_host], miss);
        if (!(miss <= 0.03))
            printf("  %s, %s: %.3f, with the host at %.2f\n", p->old->label, p->old->name,
                   p->new->score.median / p->old->score.median,
                   p->new->host_pace_s / p->old->host_pace_s);
    }
    for (int i = 0; i < 2 && is_loaded; i++)
        printf("Of %zu candidates over 100 us that %s, %zu are within 3%%; the worst is off by "
               "%.1f%%\n",
               rows[i], i ? "wait on the host" : "the device paces", within[i], 100 * worst[i]);
    if (!is_loaded) fprintf(stderr, "%s\n", error.message);
    comparison_clear(&c);
    return !is_loaded ? 2 : rows[0] == 0 || within[0] < rows[0] || within[1] < rows[1];
}
