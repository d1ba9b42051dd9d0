/* The callbacks of a config's variant: its constraint, and the three steps of a plan. */
#include "harness/definitions/variants/kernels.h"

#include "harness/library/core/guarded.h"

#include <cuda_runtime_api.h>
#include <string.h>

typedef struct state {
    instance *instance;
    gt_home home;
    void *constants[MOST_CONSTANTS];
    cudaEvent_t handover; /* for a call that takes no stream */
} state;

/* A fault counts as allowed, so that binding the candidate reports it. */
static bool allows(const gt_candidate *candidate) {
    const defined_variant *v = candidate->variant->context;
    scalar slots[SLOTS];
    for (const condition *each = v->conditions; each < v->conditions + v->condition_count; each++) {
        if (each->needs_case) continue;
        for (param_set left = each->params; left; left &= left - 1) {
            const int i = __builtin_ctzll(left);
            candidate_note_read(candidate, i);
            slots[PARAM_SLOTS + i] = v->values[i][candidate->choice[i]];
        }
        const scalar truth = expression_value(each->test, slots);
        if ((truth.kind == WHOLE || truth.kind == REAL) && scalar_real(truth) == 0) return false;
    }
    return true;
}

static gt_status release_instance(void *resource, gt_error *error) {
    (void)error;
    instance_clear(resource);
    return GT_OK;
}

static gt_status release_event(void *event, gt_error *error) {
    return gt_cuda_status(cudaEventDestroy(event), "cudaEventDestroy", error);
}

static bool takes_stream(const step *s) {
    for (int i = 0; i < s->count; i++)
        if (s->arguments[i].kind == PASS_STREAM) return true;
    return false;
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    state *s = gt_plan_state(plan);
    const gt_candidate *candidate = gt_plan_candidate(plan);
    const defined_variant *v = candidate->variant->context;
    device_limits device = ASSUMED_DEVICE;
    s->home = variant_is_on_host(&v->variant) ? GT_HOST : GT_DEVICE;
    if (s->home == GT_DEVICE) GT_TRY(device_limits_read(&device, error));
    GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, sizeof *s->instance, &s->instance, error));
    instance *self = memset(s->instance, 0, sizeof *self);
    GT_TRY(gt_plan_own(plan, self, release_instance, error));
    GT_TRY(instance_bind(self, candidate, gt_plan_case(plan), operands, device, error));
    GT_TRY(instance_compile(self, NULL, error));
    GT_TRY(instance_link(self, error));
    for (int i = 0; i < v->scratch_count; i++)
        GT_TRY(gt_plan_scratch(plan, v->scratch[i].name, gt_operand_bytes(&self->scratch[i]),
                               &self->scratch[i].data[GT_VALUES], error));
    if (s->home == GT_HOST) return GT_OK;
    GT_TRY(kernels_load(plan, self, s->constants, error));
    if (!variant_has_calls(v)) return GT_OK;
    GT_TRY_CUDA(cudaEventCreateWithFlags(&s->handover, cudaEventDisableTiming), error);
    return gt_plan_own(plan, s->handover, release_event, error);
}

static gt_status hand_over(const state *s, cudaStream_t from, cudaStream_t to, gt_error *error) {
    GT_TRY_CUDA(cudaEventRecord(s->handover, from), error);
    return gt_cuda_status(cudaStreamWaitEvent(to, s->handover, 0), "cudaStreamWaitEvent", error);
}

/* A function that is not given the stream works on the default one, which is then put in order with
 * the plan's. */
static gt_status call(gt_plan *plan, const step *written, bound_step *bound, gt_error *error) {
    const state *s = gt_plan_state(plan);
    const bool hands_over = s->home == GT_DEVICE && !takes_stream(written) && gt_plan_stream(plan);
    char why[WHY_SIZE];
    why[0] = '\0';
    if (hands_over) GT_TRY(hand_over(s, gt_plan_stream(plan), cudaStreamLegacy, error));
    const int code = bound->call(bound->addresses, why);
    if (why[0]) return GT_FAIL(error, GT_FAILED, "%s %s", bound->function, why);
    if (code != 0)
        return GT_FAIL(error, GT_FAILED, "%s returned %d, and any status but 0 is a failure",
                       bound->function, code);
    return hands_over ? hand_over(s, cudaStreamLegacy, gt_plan_stream(plan), error) : GT_OK;
}

static gt_status take_step(gt_plan *plan, const gt_operand *operands, int index, gt_error *error) {
    const instance *self = ((const state *)gt_plan_state(plan))->instance;
    const step *written = &self->v->steps[index];
    bound_step *bound = &self->steps[index];
    for (int i = 0; i < written->count; i++) {
        const argument *a = &written->arguments[i];
        void **pointer = &bound->values[i].pointer;
        if (a->kind == PASS_STREAM) *pointer = gt_plan_stream(plan);
        if (a->kind == PASS_SCRATCH) *pointer = self->scratch[a->index].data[GT_VALUES];
        if (a->kind != PASS_OPERAND) continue;
        *pointer = operands[a->index].data[a->part];
        if ((uintptr_t)*pointer % bound->alignments[i])
            return GT_FAIL(error, GT_FAILED, "%s needs %s aligned to %zu bytes", bound->function,
                           a->text, bound->alignments[i]);
    }
    if (self->v->step_count > 1) gt_plan_stage(plan, bound->function);
    if (!written->is_launch) return call(plan, written, bound, error);
    gt_launch shape = {.shared_bytes = (size_t)bound->shared_bytes};
    for (int i = 0; i < 3; i++) {
        shape.grid[i] = (unsigned)bound->grid[i];
        shape.block[i] = (unsigned)bound->block[i];
    }
    return gt_plan_launch(plan, bound->kernel, shape, bound->addresses, error);
}

static gt_status clear(gt_plan *plan, const gt_operand *buffer, gt_error *error) {
    const state *s = gt_plan_state(plan);
    return memory_fill(s->home, gt_plan_stream(plan), buffer->data[GT_VALUES], 0,
                       gt_operand_bytes(buffer), error);
}

/* A scratch buffer that `prepare` is given is cleared before that, and any other before each run.
 */
static bool is_prepared(const defined_variant *v, int scratch) {
    for (const step *s = v->steps; s < v->steps + v->step_count; s++)
        for (int i = 0; i < s->count && s->prepares; i++)
            if (s->arguments[i].kind == PASS_SCRATCH && s->arguments[i].index == scratch)
                return true;
    return false;
}

static gt_status take_steps(gt_plan *plan, const gt_operand *operands, bool prepares,
                            gt_error *error) {
    const state *s = gt_plan_state(plan);
    const defined_variant *v = s->instance->v;
    for (int i = 0; i < v->scratch_count; i++)
        if (v->scratch[i].fill == FILL_ZEROS && is_prepared(v, i) == prepares)
            GT_TRY(clear(plan, &s->instance->scratch[i], error));
    for (int i = 0; i < v->constant_count; i++) {
        const gt_operand *from = &operands[v->constants[i].operand];
        if ((v->op->ports[v->constants[i].operand].role == GT_FIXED) == prepares)
            GT_TRY_CUDA(cudaMemcpyAsync(s->constants[i], from->data[GT_VALUES],
                                        gt_operand_part_bytes(from, GT_VALUES),
                                        cudaMemcpyDeviceToDevice, gt_plan_stream(plan)),
                        error);
    }
    for (int i = 0; i < v->step_count; i++)
        if (v->steps[i].prepares == prepares) GT_TRY(take_step(plan, operands, i, error));
    return GT_OK;
}

static gt_status prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    return take_steps(plan, operands, true, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const defined_op *defined = ((const state *)gt_plan_state(plan))->instance->v->defined;
    for (int i = 0; defined && i < defined->count; i++)
        if (defined->ports[i].role == GT_OUTPUT && defined->operands[i].array.fill == FILL_ZEROS)
            GT_TRY(clear(plan, &operands[i], error));
    return take_steps(plan, operands, false, error);
}

void variant_equip(gt_variant *variant) {
    const defined_variant *v = variant->context;
    variant->state_size = sizeof(state);
    variant->create = create;
    variant->run = run;
    if (!variant_has_calls(v)) variant->flags |= GT_CAPTURABLE;
    for (int i = 0; i < v->condition_count; i++)
        if (!v->conditions[i].needs_case) variant->allows = allows;
    for (int i = 0; i < v->step_count; i++)
        if (v->steps[i].prepares) variant->prepare = prepare;
    for (int i = 0; i < v->constant_count; i++)
        if (v->op->ports[v->constants[i].operand].role == GT_FIXED) variant->prepare = prepare;
}
