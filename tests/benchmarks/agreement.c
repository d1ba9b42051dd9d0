/* Usage: agreement FIRST.db SECOND.db [EXHAUSTIVE.db]
 * How well two sweeps of the same cases agree, and how the first compares with an exhaustive one.
 */
#include "harness/store/results.h"

#include <math.h>
#include <string.h>

typedef struct sweep {
    all_results all;
    double seconds;
} sweep;

static gt_status load(const char *path, sweep *out, gt_error *error) {
    store *db = NULL;
    named_values times = {0};
    GT_TRY(results_load(path, &out->all, error));
    if (out->all.count != 1) return GT_FAIL(error, GT_INVALID, "%s must hold one device", path);
    GT_TRY(store_open(path, false, &db, error));
    const gt_status status = results_values(db, "times", out->all.devices->run_id, &times, error);
    for (size_t i = 0; i < times.count; i++) out->seconds += times.items[i].number;
    named_values_clear(&times);
    return store_close(db, status, error);
}

/* The time there of the winner here, over the time of the winner there. Infinite if it has none. */
static double regret(const case_results *here, const sweep *other) {
    const device_results *device = other->all.devices;
    for (const case_results *there = device->cases; there < device->cases + device->count;
         there++) {
        if (strcmp(here->key, there->key) != 0 || !results_winner(here) || !results_winner(there))
            continue;
        const result *same = results_named(there, results_winner(here)->name);
        const double ratio =
            same && same->ok ? same->score_s / results_winner(there)->score_s : INFINITY;
        if (ratio > 1.03)
            printf("  %s: %s is %.3f of %s\n", here->label, results_winner(here)->name, ratio,
                   results_winner(there)->name);
        return ratio;
    }
    return INFINITY;
}

static bool are_stable(const sweep *first, const sweep *second) {
    const device_results *a = first->all.devices, *b = second->all.devices;
    size_t agreeing = 0, same = 0;
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        const double forth = regret(&a->cases[i], second), back = regret(&b->cases[i], first);
        agreeing += forth <= 1.03 && back <= 1.03;
        same +=
            isfinite(forth + back) && strcmp(a->cases[i].rows->name, b->cases[i].rows->name) == 0;
    }
    printf("Two sweeps of %zu cases: the same winner in %zu, and each within 3%% of the other's in "
           "%zu\n",
           a->count, same, agreeing);
    return 100 * agreeing >= 99 * a->count;
}

static bool is_worth_racing(const sweep *raced, const sweep *exhaustive) {
    const device_results *a = raced->all.devices;
    double sum = 0;
    for (size_t i = 0; i < a->count; i++) sum += log(regret(&a->cases[i], exhaustive));
    const double mean = exp(sum / (double)a->count), share = raced->seconds / exhaustive->seconds;
    printf("Racing: %.1f s, against %.1f s exhaustively (%.3f); its winners take %.4f of the time "
           "in the geometric mean\n",
           raced->seconds, exhaustive->seconds, share, mean);
    return share <= 0.2 && mean <= 1.02;
}

int main(int argc, char **argv) {
    sweep sweeps[3] = {0};
    gt_error error = {"usage: agreement FIRST.db SECOND.db [EXHAUSTIVE.db]"};
    gt_status status = argc == 3 || argc == 4 ? GT_OK : GT_INVALID;
    for (int i = 1; i < argc && status == GT_OK; i++)
        status = load(argv[i], &sweeps[i - 1], &error);
    if (status != GT_OK) fprintf(stderr, "%s\n", error.message);
    const bool stable = status == GT_OK && are_stable(&sweeps[0], &sweeps[1]),
               quick = status == GT_OK && (argc == 3 || is_worth_racing(&sweeps[0], &sweeps[2]));
    for (int i = 0; i < 3; i++) all_results_clear(&sweeps[i].all);
    return status != GT_OK ? 2 : !(stable && quick);
}
