/* Usage: alarms OLD.db NEW.db, for two sweeps of one build on one GPU.
 * How many changes `gputune compare` reports, and how many it would if every new time were a tenth
 * longer. */
#include "harness/outputs/compare/comparison.h"

enum { ALL, WINNERS, DEVICE_BOUND, GROUPS };

int main(int argc, char **argv) {
    static const char *const names[GROUPS] = {"all rows", "winners", "rows that the device paces"};
    comparison c = {.threshold = 1.05};
    gt_error error = {"usage: alarms OLD.db NEW.db"};
    const bool is_loaded = argc == 3 && snapshot_load(argv[1], &c.old, &error) == GT_OK &&
                           snapshot_load(argv[2], &c.new, &error) == GT_OK;
    if (is_loaded) comparison_make(&c);
    size_t rows[GROUPS] = {0}, alarms[GROUPS] = {0}, caught[GROUPS] = {0};
    for (size_t i = 0; i < c.pair_count; i++) {
        const pair *p = &c.pairs[i];
        if (p->verdict >= MISSING) continue;
        reading slowed = *p->new;
        slowed.score = (estimate){slowed.score.count, 1.1 * slowed.score.median,
                                  1.1 * slowed.score.low, 1.1 * slowed.score.high};
        const bool belongs[GROUPS] = {true, p->old->winner, p->old->host_share < 0.1};
        for (int g = 0; g < GROUPS; g++) {
            rows[g] += belongs[g];
            alarms[g] += belongs[g] && p->verdict < UNCLEAR;
            caught[g] += belongs[g] && verdict_of(p->old, &slowed, c.threshold) == SLOWER;
        }
    }
    for (int g = 0; g < GROUPS && is_loaded; g++)
        printf("Of %zu %s: %zu false alarms, either way; 10%% slower is caught in %zu\n", rows[g],
               names[g], alarms[g], caught[g]);
    if (!is_loaded) fprintf(stderr, "%s\n", error.message);
    comparison_clear(&c);
    return !is_loaded ? 2 : 100 * alarms[ALL] >= rows[ALL];
}
