/* The right answers: from files, or from one run of the reference on copies of the inputs. */
#include "harness/definitions/operations/operation.h"

#include "harness/definitions/operations/files.h"
#include "harness/library/core/dtype.h"
#include "harness/library/core/guarded.h"
#include "harness/library/core/space.h"

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct job {
    const defined_op *d;
    const gt_problem *problem;
    const gt_operand *inputs;
    answer_key *answers;
    bool is_from_file[GT_MAX_OPERANDS];
    gt_plan *plan;
    gt_home home;
    resources memory;
    gt_operand copies[GT_MAX_OPERANDS];
} job;

static gt_status create_plan(job *j, const gt_candidate *candidate, gt_error *error) {
    char name[GT_CANDIDATE_NAME_SIZE];
    gt_candidate_name(candidate, name);
    snprintf(j->answers->judge, sizeof j->answers->judge, "%.*s", (int)sizeof j->answers->judge - 1,
             name);
    j->home = variant_is_on_host(candidate->variant) ? GT_HOST : GT_DEVICE;
    for (int i = 0; i < j->d->count; i++) {
        j->copies[i] = j->problem->operands[i];
        j->copies[i].home = j->home;
    }
    return gt_plan_create(j->problem->spec, candidate, j->copies, NULL, &j->plan, error);
}

/* The first candidate that takes the case. The loader puts a named reference first, and no other
 * variant may stand in for that. */
static gt_status choose_judge(job *j, gt_error *error) {
    gt_status status = GT_FAIL(error, GT_INVALID, "it has no variant");
    const gt_variant *variant = NULL;
    for (int i = 0; (variant = gt_registry_variant(j->d->registry, &j->d->op, i)) &&
                    (i == 0 || !j->d->reference);
         i++) {
        gt_candidate candidate;
        int tried = 0;
        for (bool more = gt_candidate_first(variant, &candidate);
             more && tried++ < MOST_TRIED_IN_TURN; more = gt_candidate_next(&candidate)) {
            status = create_plan(j, &candidate, error);
            if (status == GT_NO_GPU) break;
            if (status != GT_DECLINED) return status;
        }
    }
    if (status == GT_NO_GPU)
        gt_error_set(error,
                     "it needs a GPU; to check variants without one, name a reference on the CPU");
    return status == GT_DECLINED ? GT_INVALID : status;
}

/* The guard zones are not read. They keep a faulty reference from harming the worker, and its own
 * trial finds the fault. */
static gt_status make_copies(job *j, gt_error *error) {
    for (int i = 0; i < j->d->count; i++) {
        guarded buffer = {NULL, gt_operand_bytes(&j->copies[i]), j->home, NULL};
        GT_TRY(guarded_alloc(&j->memory, &buffer, error));
        j->copies[i].data[GT_VALUES] = buffer.contents;
    }
    return GT_OK;
}

static gt_status run_judge(const job *j, int poison, gt_error *error) {
    for (int i = 0; i < j->d->count; i++) {
        void *to = j->copies[i].data[GT_VALUES];
        const size_t bytes = gt_operand_bytes(&j->copies[i]);
        GT_TRY(role_is_read(j->d->ports[i].role)
                   ? memory_copy(j->home, NULL, to, j->inputs[i].data[GT_VALUES], bytes, error)
                   : memory_fill(j->home, NULL, to, poison, bytes, error));
    }
    /* It may work on streams of its own. */
    if (j->home == GT_DEVICE) GT_TRY_CUDA(cudaDeviceSynchronize(), error);
    GT_TRY(gt_plan_prepare(j->plan, j->copies, error));
    GT_TRY(gt_plan_run(j->plan, j->copies, error));
    return j->home == GT_DEVICE ? gt_cuda_status(cudaDeviceSynchronize(), "running it", error)
                                : GT_OK;
}

static bool is_judged(const job *j, int i) {
    return role_is_written(j->d->ports[i].role) && !j->is_from_file[i];
}

/* An integer cannot be NaN. One that the reference does not define differs with the poison. */
static gt_status find_undefined_integers(job *j, int i, gt_error *error) {
    const size_t bytes = gt_operand_bytes(&j->copies[i]);
    const char *first = j->answers->outputs[i].values;
    void *again = NULL;
    GT_TRY(resources_alloc(&j->memory, GT_HOST_MEMORY, bytes, &again, error));
    GT_TRY(memory_copy(j->home, NULL, again, j->copies[i].data[GT_VALUES], bytes, error));
    size_t same = 0;
    while (same < bytes && first[same] == ((const char *)again)[same]) same++;
    if (same < bytes)
        j->answers->outputs[i].unwritten = (int64_t)(same / gt_dtype_size(j->copies[i].dtype));
    return GT_OK;
}

static gt_status ask_judge(job *j, gt_error *error) {
    bool has_run_again = false;
    GT_TRY(choose_judge(j, error));
    GT_TRY(make_copies(j, error));
    GT_TRY(run_judge(j, POISON, error));
    for (int i = 0; i < j->d->count; i++)
        if (is_judged(j, i))
            GT_TRY(memory_copy(j->home, NULL, j->answers->outputs[i].values,
                               j->copies[i].data[GT_VALUES], gt_operand_bytes(&j->copies[i]),
                               error));
    for (int i = 0; i < j->d->count; i++) {
        if (!is_judged(j, i) || j->d->ports[i].role != GT_OUTPUT ||
            !dtype_is_integer(j->copies[i].dtype))
            continue;
        if (!has_run_again) GT_TRY(run_judge(j, OTHER_POISON, error));
        has_run_again = true;
        GT_TRY(find_undefined_integers(j, i, error));
    }
    return GT_OK;
}

static gt_status ask_and_release(job *j, gt_error *error) {
    gt_status status = ask_judge(j, error);
    const gt_status destroyed = gt_plan_destroy(j->plan, status == GT_OK ? error : NULL);
    if (status == GT_OK) status = destroyed;
    const gt_status freed = resources_unwind(&j->memory, 0, status == GT_OK ? error : NULL);
    if (status == GT_OK) status = freed;
    return status == GT_OK ? GT_OK
                           : GT_CONTEXT(error, status, "the reference, %s", j->answers->judge);
}

/* The root mean square is of the finite elements. */
static void measure(const gt_operand *layout, answer_key *answers, int i) {
    const int64_t count = operand_numbers(layout), parts = 1 + gt_dtype_is_complex(layout->dtype);
    long double squares = 0;
    for (int64_t k = count - 1; k >= 0; k--) {
        const double number = element_at(answers->outputs[i].values, layout->dtype, k);
        if (isfinite(number)) squares += (long double)number * number;
        if (isnan(number)) answers->outputs[i].unwritten = k / parts;
    }
    answers->outputs[i].root_mean_square =
        (double)sqrtl(squares / (long double)operand_elements(layout));
}

static gt_status find_answers(job *j, gt_error *error) {
    scalar slots[SLOTS];
    bool needs_judge = false;
    slots_from_case(j->problem->spec, slots);
    for (int i = 0; i < j->d->count; i++) {
        const defined_operand *each = &j->d->operands[i];
        gt_operand into = j->problem->operands[i];
        into.data[GT_VALUES] = j->answers->outputs[i].values;
        j->is_from_file[i] = each->expected && case_is_all_files(j->d, j->problem->spec);
        if (j->is_from_file[i])
            GT_TRY(array_read_file(&each->array, slots, each->expected, &into, error));
        needs_judge |= is_judged(j, i);
    }
    if (needs_judge) GT_TRY(ask_and_release(j, error));
    for (int i = 0; i < j->d->count; i++)
        if (role_is_written(j->d->ports[i].role)) measure(&j->problem->operands[i], j->answers, i);
    return GT_OK;
}

gt_status reference_make(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                         int round, void **out, gt_error *error) {
    enum { ALIGNMENT = 16 };
    (void)seed, (void)round;
    job j = {.d = gt_case_op(problem->spec)->context, .problem = problem, .inputs = operands};
    size_t starts[GT_MAX_OPERANDS], bytes = sizeof(answer_key);
    for (int i = 0; i < j.d->count; i++) {
        starts[i] = bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        if (role_is_written(j.d->ports[i].role)) bytes += gt_operand_bytes(&problem->operands[i]);
    }
    j.answers = calloc(1, bytes);
    if (!j.answers)
        return GT_FAIL(error, GT_NO_MEMORY, "out of host memory for the reference's answer");
    for (int i = 0; i < j.d->count; i++) {
        j.answers->outputs[i].values = (char *)j.answers + starts[i];
        j.answers->outputs[i].unwritten = -1;
    }
    const gt_status status = find_answers(&j, error);
    if (status == GT_OK)
        *out = j.answers;
    else
        free(j.answers);
    return status;
}
