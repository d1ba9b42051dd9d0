#include "tests/benchmarks/scan/contest.h"

#include "harness/library/core/candidate.h"
#include "harness/library/core/resources.h"
#include "harness/worker/timer.h"
#include "kernels/measure/words.h"
#include "tests/benchmarks/scan/dominant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Kernels are at their best where n is a multiple of this, so all are timed again there. */
enum { ALIGNED_N = 16, SAMPLES = 3 };

/* A candidate is passed over when, even at a smaller n, it took this many times the best of its
 * side at this n. One that a first sample puts as far behind gets no second. */
static const double HOPELESS = 1.15;

/* A run this long needs no second sample. */
static const double LONG_RUN_S = 0.5e-3;

/* Enough to queue any of these variants, so that the device never waits for a launch. */
static const double QUEUEING_S = 25e-6;

typedef struct entrant {
    gt_candidate candidate;
    const char *name;
    side side;      /* PICK for one that runs only where the table picks it */
    double least_s; /* for a member, since the last aligned n; 0 if it has not run since */
} entrant;

gt_status venue_open(venue *out, const gpu *card, gt_error *error) {
    out->card = card;
    GT_TRY(gt_registry_create(&out->registry, error));
    const gt_status loaded = gt_table_load(out->registry, NULL, &out->table, error);
    return loaded == GT_MISMATCH ? GT_OK : loaded;
}

/* A loop makes a launch for each member, so on a batch that fills the card it cannot win. */
static side side_of(const gt_variant *variant) {
    const bool is_loop =
        !strcmp(variant->name, "cublas-graph") || !strcmp(variant->name, "cublas-streams");
    if (is_loop || variant->kind == GT_NAIVE || variant_is_on_host(variant)) return PICK;
    return variant->kind == GT_VENDOR ? VENDOR : CUSTOM;
}

gt_status contest_open(contest *out, venue *at, const char *op, const char *dtype,
                       gt_error *error) {
    out->venue = at;
    GT_TRY(gt_case_parse(at->registry, op, &out->spec, error));
    GT_TRY(gt_case_set(out->spec, "dtype", dtype, error));
    const gt_variant *variant = NULL;
    for (int i = 0; (variant = gt_registry_variant(at->registry, gt_case_op(out->spec), i)); i++) {
        gt_candidate each;
        for (bool more = gt_candidate_first(variant, &each); more;
             more = gt_candidate_next(&each)) {
            char name[GT_CANDIDATE_NAME_SIZE];
            gt_candidate_name(&each, name);
            strings_add(&at->names, name);
            *PUSH(out->entrants, out->count) =
                (entrant){each, at->names.items[at->names.count - 1], side_of(variant), 0};
        }
    }
    return GT_OK;
}

void contest_close(contest *c) {
    gt_case_free(c->spec);
    free(c->entrants);
}

static gt_status make_operands(const contest *c, resources *owned, gt_problem *out,
                               gt_error *error) {
    const gt_op *op = gt_case_op(c->spec);
    const gt_status described = op->describe(out, error);
    if (op->release) op->release(out);
    GT_TRY(described);
    cudaStream_t stream = c->venue->card->stream;
    for (int i = 0; i < gt_op_operand_count(op); i++) {
        gt_operand *a = &out->operands[i];
        const size_t bytes = gt_operand_bytes(a);
        const bool single = gt_dtype_is_single(a->dtype);
        a->home = GT_DEVICE;
        GT_TRY(resources_alloc(owned, GT_DEVICE_MEMORY, bytes, &a->data[GT_VALUES], error));
        if (op->ports[i].role == GT_OUTPUT) continue;
        GT_TRY_CUDA(words_noise_launch(a->data[GT_VALUES],
                                       bytes / (single ? sizeof(float) : sizeof(double)), single,
                                       stream),
                    error);
        if (a->rank == 3)
            GT_TRY_CUDA(dominant_launch(a->data[GT_VALUES], a->shape[0], (int)a->shape[1], single,
                                        gt_dtype_is_complex(a->dtype), stream),
                        error);
    }
    return GT_OK;
}

static gt_status find_pick(const contest *c, const gt_operand *operands, gt_candidate *out,
                           gt_error *error) {
    const venue *at = c->venue;
    gt_tuned *tuned = NULL;
    GT_TRY(gt_tuned_create(at->registry, at->table, c->spec, operands, at->card->stream, &tuned,
                           error));
    *out = gt_tuned_pick(tuned)->candidate;
    return gt_tuned_destroy(tuned, error);
}

typedef struct call {
    gt_plan *plan;
    const gt_operand *operands;
} call;

static gt_status run(void *context, gt_error *error) {
    const call *c = context;
    return gt_plan_run(c->plan, c->operands, error);
}

/* The least of a few runs, each after a flush of L2. A run that kept the host for long was loading
 * code, and may have kept the device waiting, so another follows it. */
static gt_status least_time(const gpu *card, call *c, double hopeless_s, double *out,
                            gt_error *error) {
    const timed_work work = {"run", false, timer_head_start(card, QUEUEING_S), run, c};
    *out = INFINITY;
    for (int i = 0; i < SAMPLES; i++) {
        timing taken = {0};
        GT_TRY_CUDA(words_read_launch(card->flush, card->flush_bytes, card->stream), error);
        GT_TRY(timer_measure(card, &work, &taken, error));
        *out = fmin(*out, taken.timed_s);
        const bool was_prompt = taken.in_call_s < work.head_start_s + 0.02 * taken.timed_s;
        if ((was_prompt || i > 0) && *out > fmin(LONG_RUN_S, hopeless_s)) break;
    }
    return GT_OK;
}

/* Gives NaN if it declines. */
static gt_status time_entrant(const contest *c, const entrant *e, const gt_operand *operands,
                              double hopeless_s, double *member_s, gt_error *error) {
    const gpu *card = c->venue->card;
    const double batch = (double)operands->shape[0];
    call timed = {.operands = operands};
    double seconds = NAN;
    gt_status status =
        gt_plan_create(c->spec, &e->candidate, operands, card->stream, &timed.plan, error);
    if (status == GT_OK) status = gt_plan_prepare(timed.plan, operands, error);
    if (status == GT_OK) status = least_time(card, &timed, hopeless_s * batch, &seconds, error);
    *member_s = status == GT_OK ? seconds / batch : NAN;
    if (status != GT_OK && status != GT_DECLINED) {
        (void)gt_plan_destroy(timed.plan, NULL); /* the first error is the one to report */
        return GT_CONTEXT(error, status, "%s", e->name);
    }
    return gt_plan_destroy(timed.plan, error);
}

static int by_promise(const void *a, const void *b) {
    const double first = ((const entrant *)a)->least_s, second = ((const entrant *)b)->least_s;
    return (first > second) - (first < second);
}

static void record(times *out, side of, const entrant *e, double member_s) {
    if (member_s >= out->member_s[of]) return;
    out->member_s[of] = member_s;
    out->names[of] = e->name;
}

/* The likely winners go first, so that their times rule out the rest. */
static gt_status time_entrants(contest *c, const gt_operand *operands, times *out,
                               gt_error *error) {
    const int64_t n = operands->shape[1];
    const bool is_fresh = c->venue->is_exhaustive || n < ALIGNED_N || n % ALIGNED_N == 0;
    gt_candidate pick;
    GT_TRY(find_pick(c, operands, &pick, error));
    qsort(c->entrants, c->count, sizeof *c->entrants, by_promise);
    for (entrant *e = c->entrants; e < c->entrants + c->count; e++) {
        const bool is_pick = gt_candidate_equals(&e->candidate, &pick);
        /* NaN until the side has a time, and nothing is above that. */
        const double hopeless_s =
            is_pick || c->venue->is_exhaustive ? INFINITY : HOPELESS * out->member_s[e->side];
        if (is_fresh) e->least_s = 0;
        if ((e->side == PICK && !is_pick) || e->least_s > hopeless_s) continue;
        double member_s = NAN;
        GT_TRY(time_entrant(c, e, operands, hopeless_s, &member_s, error));
        if (isnan(member_s)) continue;
        e->least_s = e->least_s > 0 ? fmin(e->least_s, member_s) : member_s;
        record(out, e->side, e, member_s);
        if (is_pick) record(out, PICK, e, member_s);
    }
    return GT_OK;
}

gt_status contest_hold(contest *c, int n, int64_t batch, times *out, gt_error *error) {
    GT_TRY(gt_case_set_number(c->spec, "n", n, error));
    GT_TRY(gt_case_set_number(c->spec, "batch", (double)batch, error));
    GT_TRY(gt_case_settle(c->spec, error));
    resources owned = {0};
    gt_problem problem = {.spec = c->spec};
    *out = no_times();
    gt_status status = make_operands(c, &owned, &problem, error);
    if (status == GT_OK) status = time_entrants(c, problem.operands, out, error);
    out->member_flops = problem.flops / (double)batch;
    const gt_status freed = resources_unwind(&owned, 0, status == GT_OK ? error : NULL);
    return status == GT_OK ? freed : GT_CONTEXT(error, status, "n=%d", n);
}
