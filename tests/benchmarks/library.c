/* Usage: library SWEEP.db TABLE.json
 * Times a lookup in the table for each of the sweep's cases. For those with cache=hot it also times
 * gt_tuned_run in two ways, and holds both against the recorded time: singly, by the sweep's timer,
 * and in a loop between two plain events, which adds the gaps between calls. */
#include "harness/results/estimate.h"
#include "harness/store/results.h"
#include "harness/util/clock.h"
#include "harness/worker/arena.h"
#include "harness/worker/timer.h"

#include <gputune/gputune.h>
#include <math.h>
#include <string.h>

enum { LOOKUPS = 20000, BURSTS = 31 };
static const double BURST_S = 1e-3;

typedef struct job {
    gt_registry *registry;
    gt_table *table;
    all_results all;
    gpu card;
    double lookup_s, slowest_lookup_s;
    size_t timed, within[2];
} job;

typedef struct call {
    gt_case *spec;
    inputs in;
    arena arena;
    gt_tuned *plan;
} call;

/* The median time of a call, in bursts of about a millisecond. */
static gt_status time_calls(const job *j, const call *c, double expected_s, double *out,
                            gt_error *error) {
    const int calls = (int)ceil(BURST_S / expected_s);
    double times[BURSTS];
    for (int burst = 0; burst < BURSTS; burst++) {
        float milliseconds = 0;
        GT_TRY_CUDA(cudaEventRecord(j->card.start, j->card.stream), error);
        for (int i = 0; i < calls; i++) GT_TRY(gt_tuned_run(c->plan, c->arena.operands, error));
        GT_TRY_CUDA(cudaEventRecord(j->card.stop, j->card.stream), error);
        GT_TRY_CUDA(cudaEventSynchronize(j->card.stop), error);
        GT_TRY_CUDA(cudaEventElapsedTime(&milliseconds, j->card.start, j->card.stop), error);
        times[burst] = 1e-3 * milliseconds / calls;
    }
    *out = estimate_of(times, BURSTS).median;
    return GT_OK;
}

static gt_status run(void *context, gt_error *error) {
    const call *c = context;
    return gt_tuned_run(c->plan, c->arena.operands, error);
}

static gt_status time_singly(const job *j, call *c, double *out, gt_error *error) {
    double times[BURSTS];
    timing taken = {0};
    timed_work work = {.name = "call", .head_start_s = PROBE_HOLD_S, .run = run, .context = c};
    GT_TRY(timer_measure(&j->card, &work, &taken, error));
    work.head_start_s = timer_head_start(&j->card, taken.in_call_s);
    for (int i = 0; i < BURSTS; i++) {
        GT_TRY(timer_measure(&j->card, &work, &taken, error));
        times[i] = taken.timed_s;
    }
    *out = estimate_of(times, BURSTS).median;
    return GT_OK;
}

static gt_status compare_call(job *j, const case_results *results, call *c, gt_error *error) {
    GT_TRY(inputs_select(&c->in, 0, error));
    GT_TRY(arena_open(&c->arena, &j->card, &c->in,
                      gt_case_is(c->spec, "data", "host") ? GT_HOST : GT_DEVICE, error));
    GT_TRY(arena_load(&c->arena, 0, error));
    GT_TRY(gt_tuned_create(j->registry, j->table, c->spec, c->arena.operands, j->card.stream,
                           &c->plan, error));
    GT_TRY(gt_tuned_prepare(c->plan, c->arena.operands, error));
    const result *recorded = results_pick(results);
    double taken[2] = {0};
    gt_verdict verdict;
    GT_TRY(time_calls(j, c, recorded->run_s, &taken[1], error));
    GT_TRY(time_singly(j, c, &taken[0], error));
    GT_TRY(arena_fetch(&c->arena, error));
    GT_TRY(inputs_check(&c->in, 0, &verdict, error));
    if (strcmp(gt_tuned_name(c->plan), recorded->name) != 0)
        return GT_FAIL(error, GT_WRONG, "it ran %s, not %s", gt_tuned_name(c->plan),
                       recorded->name);
    printf("%-70s recorded %9.1f us", results->label, 1e6 * recorded->run_s);
    for (int i = 0; i < 2; i++) {
        const bool within = fabs(taken[i] - recorded->run_s) <= fmax(3e-6, 0.03 * recorded->run_s);
        printf(", %s %9.1f%c", i ? "in a loop" : "singly", 1e6 * taken[i], within ? ' ' : '!');
        j->within[i] += within;
    }
    putchar('\n');
    j->timed++;
    return GT_OK;
}

static gt_status measure(job *j, const case_results *results, call *c, gt_error *error) {
    GT_TRY(gt_case_parse(j->registry, results->arguments, &c->spec, error));
    GT_TRY(inputs_open(&c->in, c->spec, 1, error));
    gt_pick pick;
    int found = 0;
    const double began = clock_now();
    for (int i = 0; i < LOOKUPS; i++)
        found += gt_table_lookup(j->table, c->spec, &c->in.problem.features, &pick, 1);
    const double each = (clock_now() - began) / LOOKUPS;
    j->lookup_s += each / (double)j->all.devices->count;
    j->slowest_lookup_s = fmax(j->slowest_lookup_s, each);
    if (found != LOOKUPS) return GT_FAIL(error, GT_WRONG, "the table has nothing for it");
    return j->card.present && gt_case_is(c->spec, "cache", "hot") && results_pick(results)
               ? compare_call(j, results, c, error)
               : GT_OK;
}

static gt_status measure_all(job *j, char **paths, gt_error *error) {
    GT_TRY(gt_registry_create(&j->registry, error));
    GT_TRY(gpu_find(&j->card, -1, error));
    GT_TRY(gpu_start(&j->card, error));
    GT_TRY(timer_calibrate(&j->card, error));
    GT_TRY(results_load(paths[0], &j->all, error));
    if (j->all.count != 1) return GT_FAIL(error, GT_INVALID, "%s must hold one device", paths[0]);
    const gt_status loaded = gt_table_load(j->registry, paths[1], &j->table, error);
    if (loaded != GT_OK && loaded != GT_MISMATCH) return loaded;
    for (const case_results *each = j->all.devices->cases;
         each < j->all.devices->cases + j->all.devices->count; each++) {
        call c = {0};
        gt_status status = measure(j, each, &c, error);
        if (status == GT_OK) status = gt_tuned_destroy(c.plan, error);
        if (status == GT_OK) status = arena_close(&c.arena, error);
        inputs_close(&c.in);
        gt_case_free(c.spec);
        if (status != GT_OK) return GT_CONTEXT(error, status, "%s", each->label);
    }
    printf("A lookup takes %.0f ns, and at most %.0f ns\n", 1e9 * j->lookup_s,
           1e9 * j->slowest_lookup_s);
    printf("Within 3%% or 3 us of the sweep, of %zu cases: %zu singly, %zu in a loop\n", j->timed,
           j->within[0], j->within[1]);
    return GT_OK;
}

int main(int argc, char **argv) {
    static job j;
    gt_error error = {"usage: library SWEEP.db TABLE.json"};
    if (argc == 3 && measure_all(&j, argv + 1, &error) == GT_OK)
        return j.within[0] < j.timed || j.slowest_lookup_s >= 1e-6;
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
