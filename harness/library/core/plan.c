/* The three steps of a plan. This file enforces what each step may see and do. */
#include <gputune/op.h>
#include <gputune/plan.h>

#include "harness/library/core/caller.h"
#include "harness/library/core/candidate.h"
#include "harness/library/core/guarded.h"
#include "harness/library/core/layout.h"
#include "harness/library/core/mirrors.h"
#include "harness/library/core/pipeline.h"
#include "harness/library/core/pointers.h"
#include "harness/library/core/resources.h"

#include <cuda_runtime_api.h>
#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef struct scratch {
    guarded buffer;
    const char *name;
    const struct scratch *next;
} scratch;

struct gt_plan {
    gt_case *spec;
    gt_candidate candidate;
    gt_stream stream;
    void *state;
    int64_t stacked; /* problems to step through; 0 where the variant takes the operands whole */
    mirrors mirrors;
    pipeline pipeline;
    void *prepared_at[GT_MAX_OPERANDS][GT_PARTS]; /* where the last prepare found the operands */
    resources owned;
    size_t created_depth, step_depth; /* after `create`, and before the step under way */
    int status_output;                /* the operand that the guard reads, or -1 */
    void *status_copy;                /* pinned, where the report would stay on the device */
    const scratch *scratches;
    gt_metrics notes;
    gt_findings *findings;
    double patience_s;
    double stack_s;  /* that the run under way has spent on the stack's earlier problems */
    int64_t reports; /* by gt_plan_report, in the run under way */
    bool created, prepared, running, failed;
    gt_stage_watcher *watcher;
    void *watcher_context;
};

static bool uses_device(const gt_plan *plan) {
    return plan->mirrors.home == GT_DEVICE || any_mirrored(&plan->mirrors, EVERYTHING);
}

/* `create` and `prepare` serve every problem of a stack at once. */
static gt_status step_through_stack(gt_plan *plan, gt_step *step, const gt_operand *view,
                                    gt_error *error) {
    gt_operand one[GT_MAX_OPERANDS];
    const double began = omp_get_wtime();
    gt_status status = GT_OK;
    for (int64_t problem = 0; status == GT_OK && problem < (plan->running ? plan->stacked : 1);
         problem++) {
        memcpy(one, view, (size_t)plan->mirrors.count * sizeof *one);
        stack_select(plan->spec, problem, one);
        status = step(plan, one, error);
        plan->stack_s = omp_get_wtime() - began;
    }
    plan->stack_s = 0;
    return status;
}

static gt_status take_step(gt_plan *plan, gt_step *step, const gt_operand *view, gt_error *error) {
    if (!step) return GT_OK;
    const gt_status status =
        plan->stacked ? step_through_stack(plan, step, view, error) : step(plan, view, error);
    gt_plan_stage(plan, NULL);
    if (plan->mirrors.home == GT_HOST) return status;
    /* An error that the variant left unread would pass for the caller's at the next step. */
    const gt_status left = gt_cuda_status(cudaGetLastError(), "an unchecked CUDA call",
                                          status == GT_OK ? error : NULL);
    return status == GT_OK ? left : status;
}

static gt_status build(gt_plan *plan, const gt_case *spec, const gt_operand *operands,
                       gt_error *error) {
    const gt_variant *variant = plan->candidate.variant;
    GT_TRY(gt_case_copy(spec, &plan->spec, error));
    GT_TRY(layouts_of(spec, operands, plan->mirrors.home, plan->mirrors.ours, error));
    plan->stacked = variant->flags & GT_TAKES_STACKS ? 0 : stack_height(spec, plan->mirrors.ours);
    memcpy(plan->mirrors.theirs, operands, (size_t)plan->mirrors.count * sizeof *operands);
    if (uses_device(plan)) GT_TRY(caller_enter_uncaptured(plan->stream, "creating a plan", error));
    if (plan->mirrors.home == GT_DEVICE) {
        int devices = 0;
        GT_TRY_CUDA(cudaGetDeviceCount(&devices), error);
    }
    GT_TRY(resources_alloc(&plan->owned, GT_HOST_MEMORY, variant->state_size, &plan->state, error));
    memset(plan->state, 0, variant->state_size);
    GT_TRY(take_step(plan, variant->create, plan->mirrors.ours, error));
    if (variant->flags & GT_TAKES_SLICES && !plan->stacked)
        GT_TRY(pipeline_create(&plan->mirrors, &plan->owned, &plan->pipeline, error));
    return mirrors_alloc(&plan->mirrors, plan->pipeline.slices != 0,
                         variant->flags & GT_WRITES_ONCE, &plan->owned, error);
}

gt_status gt_plan_create(const gt_case *spec, const gt_candidate *candidate,
                         const gt_operand *operands, gt_stream stream, gt_plan **out,
                         gt_error *error) {
    gt_plan *plan = calloc(1, sizeof *plan);
    if (!plan) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    plan->candidate = *candidate;
    plan->stream = stream;
    plan->status_output = -1;
    plan->mirrors.home = variant_is_on_host(candidate->variant) ? GT_HOST : GT_DEVICE;
    plan->mirrors.ports = gt_case_ports(spec);
    plan->mirrors.count = gt_case_operand_count(spec);
    const gt_status status = build(plan, spec, operands, error);
    if (status != GT_OK) {
        (void)gt_plan_destroy(plan, NULL); /* the first error is the one to report */
        return status;
    }
    plan->created_depth = plan->owned.depth;
    plan->created = true;
    *out = plan;
    return GT_OK;
}

gt_status gt_plan_guard(gt_plan *plan, gt_error *error) {
    const int status_output = gt_op_report_index(gt_case_op(plan->spec));
    if (status_output < 0 || plan->status_output >= 0) return GT_OK;
    GT_TRY(gt_plan_unprepare(plan, error));
    if (plan->mirrors.home == GT_DEVICE && !is_mirrored(&plan->mirrors, status_output))
        GT_TRY(resources_alloc(&plan->owned, GT_PINNED_MEMORY,
                               gt_operand_bytes(&plan->mirrors.theirs[status_output]),
                               &plan->status_copy, error));
    plan->created_depth = plan->owned.depth;
    plan->status_output = status_output;
    return GT_OK;
}

static gt_status read_status_output(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    gt_operand status_output = operands[plan->status_output].home == GT_HOST
                                   ? operands[plan->status_output]
                                   : plan->mirrors.ours[plan->status_output];
    if (plan->status_copy) {
        GT_TRY_CUDA(
            cudaMemcpyAsync(plan->status_copy, operands[plan->status_output].data[GT_VALUES],
                            gt_operand_bytes(&status_output), cudaMemcpyDeviceToHost, plan->stream),
            error);
        GT_TRY_CUDA(cudaStreamSynchronize(plan->stream), error);
        status_output.home = GT_HOST;
        status_output.data[GT_VALUES] = plan->status_copy;
    }
    status_output.context = gt_case_op(plan->spec)->context;
    plan->failed = gt_case_op(plan->spec)->reports_failure(&status_output);
    return GT_OK;
}

void gt_plan_report(gt_plan *plan, bool has_failed) {
    plan->reports++;
    plan->failed = plan->failed || (has_failed && plan->status_output >= 0);
}

bool gt_plan_has_failed(const gt_plan *plan) { return plan->failed; }

void gt_plan_share_findings(gt_plan *plan, gt_findings *findings) { plan->findings = findings; }

bool gt_plan_may_forecast(const gt_plan *plan) { return plan->findings != NULL; }

/* The page that has the name, or else the first with room for it, or else the last. */
static gt_metrics *page_for(gt_findings *findings, const char *name) {
    gt_metrics *page = findings->pages;
    while (page + 1 < findings->pages + sizeof findings->pages / sizeof *page &&
           page->count == GT_MAX_METRICS && isnan(gt_metrics_get(page, name)))
        page++;
    return page;
}

double gt_plan_finding(const gt_plan *plan, const char *name) {
    return plan->findings ? gt_metrics_get(page_for(plan->findings, name), name) : NAN;
}

void gt_plan_set_finding(const gt_plan *plan, const char *name, double value) {
    if (plan->findings) gt_metrics_set(page_for(plan->findings, name), name, value);
}

void gt_plan_set_patience(gt_plan *plan, double seconds) {
    plan->patience_s = seconds > 0 ? seconds : 0;
}

/* Only half of the time spent counts, since the variant may have repeated its work. */
double gt_plan_patience(const gt_plan *plan) {
    return plan->patience_s > 0 ? fmax(plan->patience_s - plan->stack_s / 2, DBL_MIN) : 0;
}

bool gt_plan_blocks_host(const gt_plan *plan) {
    return plan->mirrors.home == GT_HOST || (plan->candidate.variant->flags & GT_BLOCKS_HOST) ||
           plan->status_output >= 0 || any_mirrored(&plan->mirrors, READ_EACH_RUN | WRITTEN);
}

bool gt_plan_is_capturable(const gt_plan *plan) {
    return (plan->candidate.variant->flags & GT_CAPTURABLE) && !gt_plan_blocks_host(plan);
}

void gt_plan_watch_stages(gt_plan *plan, gt_stage_watcher *watcher, void *context) {
    plan->watcher = watcher;
    plan->watcher_context = context;
}

void gt_plan_stage(const gt_plan *plan, const char *name) {
    if (plan->watcher) plan->watcher(name, plan->watcher_context);
}

gt_status gt_plan_unprepare(gt_plan *plan, gt_error *error) {
    /* Nothing that was made from the old fixed inputs may outlast them. */
    for (const scratch *each = plan->scratches; each && plan->prepared; each = each->next)
        GT_TRY(memory_fill(plan->mirrors.home, plan->stream, each->buffer.contents, POISON,
                           each->buffer.bytes, error));
    plan->prepared = false;
    return resources_unwind(&plan->owned, plan->created_depth, error);
}

/* A copy from pinned memory only joins the stream, and the caller may refill that memory as soon as
 * the call returns. So such a step waits at its end. */
static bool reads_host_inputs(const gt_plan *plan, unsigned roles) {
    return plan->mirrors.home == GT_DEVICE && any_mirrored(&plan->mirrors, roles);
}

gt_status gt_plan_prepare(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    gt_operand view[GT_MAX_OPERANDS];
    if (uses_device(plan) && gt_plan_has_preparation(plan))
        GT_TRY(caller_enter_uncaptured(plan->stream, "preparing a plan", error));
    GT_TRY(gt_plan_unprepare(plan, error));
    GT_TRY(mirrors_view(&plan->mirrors, operands, FIXED, view, error));
    plan->step_depth = plan->owned.depth;
    gt_status status = mirrors_copy_in(&plan->mirrors, operands, view, FIXED, plan->stream, error);
    if (status == GT_OK) status = take_step(plan, plan->candidate.variant->prepare, view, error);
    if (reads_host_inputs(plan, FIXED))
        status = mirrors_wait(&plan->mirrors, plan->stream, status, error);
    GT_TRY(status);
    for (int i = 0; i < plan->mirrors.count; i++)
        memcpy(plan->prepared_at[i], operands[i].data, sizeof operands[i].data);
    plan->prepared = true;
    return GT_OK;
}

bool gt_plan_has_preparation(const gt_plan *plan) {
    return plan->candidate.variant->prepare || any_mirrored(&plan->mirrors, FIXED);
}

/* A run would mix what was prepared from the old fixed input with the new one. */
static gt_status must_be_prepared_for(const gt_plan *plan, const gt_operand *operands,
                                      gt_error *error) {
    if (!gt_plan_has_preparation(plan)) return GT_OK;
    if (!plan->prepared)
        return GT_FAIL(error, GT_INVALID, "the plan is not prepared: call gt_plan_prepare first");
    for (int i = 0; i < plan->mirrors.count; i++)
        for (int part = 0; part < GT_PARTS && has_role(&plan->mirrors, i, FIXED); part++)
            if (operands[i].data[part] != plan->prepared_at[i][part] &&
                gt_operand_part_bytes(&operands[i], part))
                return GT_FAIL(error, GT_INVALID,
                               "operand %s is not the one that was prepared: prepare again",
                               plan->mirrors.ports[i].name);
    return GT_OK;
}

static gt_status must_suit_stream(const gt_plan *plan, gt_error *error) {
    bool is_capturing = false;
    if (uses_device(plan)) GT_TRY(caller_enter(plan->stream, &is_capturing, error));
    if (!is_capturing || gt_plan_is_capturable(plan)) return GT_OK;
    return GT_FAIL(error, GT_INVALID, "%s %s, so it cannot be captured in a graph",
                   plan->candidate.variant->name,
                   gt_plan_blocks_host(plan) ? "waits for the device" : "is not GT_CAPTURABLE");
}

static gt_status run_variant(gt_plan *plan, const gt_operand *view, gt_error *error) {
    plan->step_depth = plan->owned.depth;
    plan->running = true;
    const gt_status ran = take_step(plan, plan->candidate.variant->run, view, error);
    plan->running = false;
    const gt_status released =
        resources_unwind(&plan->owned, plan->step_depth, ran == GT_OK ? error : NULL);
    return ran == GT_OK ? released : ran;
}

static gt_status run_whole(gt_plan *plan, const gt_operand *operands, const gt_operand *view,
                           gt_error *error) {
    const mirrors *m = &plan->mirrors;
    gt_status status = mirrors_copy_in(m, operands, view, READ_EACH_RUN, plan->stream, error);
    if (status == GT_OK) status = run_variant(plan, view, error);
    if (status == GT_OK) status = mirrors_copy_out(m, operands, view, plan->stream, error);
    /* Also after a copy out of a pinned mirror, which the next run would overwrite in flight. */
    const bool waits = any_mirrored(m, WRITTEN) || reads_host_inputs(plan, READ_EACH_RUN);
    return waits ? mirrors_wait(m, plan->stream, status, error) : status;
}

gt_status gt_plan_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    gt_operand view[GT_MAX_OPERANDS];
    GT_TRY(mirrors_view(&plan->mirrors, operands, EVERYTHING, view, error));
    GT_TRY(must_be_prepared_for(plan, operands, error));
    GT_TRY(check_overlaps(plan->mirrors.ports, plan->mirrors.count, operands, error));
    GT_TRY(must_suit_stream(plan, error));
    plan->failed = false;
    plan->reports = 0;
    const int64_t slices = plan->pipeline.slices;
    GT_TRY(slices ? pipeline_run(&plan->pipeline, &plan->mirrors, operands, view, plan, run_variant,
                                 error)
                  : run_whole(plan, operands, view, error));
    const bool is_reported = plan->reports == (slices ? slices : plan->stacked ? plan->stacked : 1);
    return plan->status_output >= 0 && !is_reported ? read_status_output(plan, operands, error)
                                                    : GT_OK;
}

gt_status gt_plan_destroy(gt_plan *plan, gt_error *error) {
    if (!plan) return GT_OK;
    const gt_status status = resources_unwind(&plan->owned, 0, error);
    gt_case_free(plan->spec);
    free(plan);
    return status;
}

static gt_status may_acquire(const gt_plan *plan, gt_error *error) {
    if (plan->running && !(plan->candidate.variant->flags & GT_ALLOCATES_IN_RUN))
        return GT_FAIL(error, GT_FAILED,
                       "it allocates in run without saying so: allocate in create or prepare");
    return GT_OK;
}

gt_status gt_plan_alloc(gt_plan *plan, gt_memory memory, size_t bytes, void *pointer,
                        gt_error *error) {
    void *block = NULL;
    GT_TRY(may_acquire(plan, error));
    GT_TRY(resources_alloc(&plan->owned, memory, bytes, &block, error));
    memcpy(pointer, &block, sizeof block);
    return GT_OK;
}

gt_status gt_plan_scratch(gt_plan *plan, const char *name, size_t bytes, void *pointer,
                          gt_error *error) {
    scratch *added = NULL;
    if (plan->created) return GT_FAIL(error, GT_FAILED, "gt_plan_scratch is only for create");
    GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, sizeof *added, &added, error));
    *added = (scratch){{NULL, bytes, plan->mirrors.home, plan->stream}, name, plan->scratches};
    GT_TRY(guarded_alloc(&plan->owned, &added->buffer, error));
    plan->scratches = added;
    memcpy(pointer, &added->buffer.contents, sizeof(void *));
    return GT_OK;
}

gt_status gt_plan_verify(const gt_plan *plan, gt_error *error) {
    for (const scratch *each = plan->scratches; each; each = each->next)
        GT_TRY(guarded_verify(&each->buffer, each->name, error));
    return GT_OK;
}

void gt_plan_note(gt_plan *plan, const char *name, double value) {
    gt_metrics_set(&plan->notes, name, value);
}

const gt_metrics *gt_plan_notes(const gt_plan *plan) { return &plan->notes; }

gt_status gt_plan_free(gt_plan *plan, void *memory, gt_error *error) {
    return resources_release(&plan->owned, plan->step_depth, memory, error);
}

gt_status gt_plan_own(gt_plan *plan, void *resource, gt_release *release, gt_error *error) {
    /* If this is refused, gt_plan_run still releases the resource. */
    GT_TRY(resources_own(&plan->owned, resource, release, error));
    return may_acquire(plan, error);
}

size_t gt_plan_peak_bytes(const gt_plan *plan, gt_home home) {
    return plan->owned.peak_bytes[home == GT_DEVICE];
}

void *gt_plan_state(gt_plan *plan) { return plan->state; }

gt_stream gt_plan_stream(const gt_plan *plan) { return plan->stream; }

const gt_case *gt_plan_case(const gt_plan *plan) { return plan->spec; }

const gt_candidate *gt_plan_candidate(const gt_plan *plan) { return &plan->candidate; }
