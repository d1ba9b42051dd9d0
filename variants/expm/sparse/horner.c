#include "variants/expm/sparse/horner.h"

#include "kernels/exponential/paths.h"
#include "kernels/sparse/convert.h"
#include "variants/common/scan.h"

#include <limits.h>
#include <math.h>

/* What one run has decided. */
typedef struct route {
    taylor_schedule schedule;
    int narrow_from;
    int depth; /* of the sparse start */
    panel result;
} route;

static gt_status create_compressed(horner *h, gt_dtype dtype, gt_error *error) {
    const size_t room = (size_t)fmin((double)sparse_limit(h->n), (double)h->n * (double)h->n);
    h->a = (kernel_csr){.type = kernel_type_of(dtype), .rows = (int32_t)h->n};
    GT_TRY(device_alloc(h->plan, (size_t)(h->n + 1) * sizeof(int32_t), &h->a.row_starts, error));
    GT_TRY(device_alloc(h->plan, room * sizeof(int32_t), &h->a.columns, error));
    GT_TRY(device_alloc(h->plan, room * gt_dtype_size(dtype), &h->a.values, error));
    return scan_create(h->plan, h->n, &h->scan, error);
}

gt_status horner_create(gt_plan *plan, const gt_operand *operands, horner_style style,
                        gt_error *error) {
    horner *h = gt_plan_state(plan);
    const gt_operand *a = &operands[EXPM_A];
    *h = (horner){.plan = plan, .style = style, .n = a->shape[0]};
    if ((int64_t)(style.lanes - 1) * style.width >= h->n)
        return GT_FAIL(error, GT_DECLINED, "there are more streams than panels");
    GT_TRY(a->format == GT_CSR ? must_be_sparse(h->n, a->nonzeros, error)
                               : create_compressed(h, a->dtype, error));
    GT_TRY(stepping_create(plan, a, &h->stepping, error));
    GT_TRY(dry_run_create(plan, a, &h->dry_run, error));
    GT_TRY(degree_create(plan, h->n, &h->finder, error));
    GT_TRY(device_alloc(plan, sizeof *h->survey, &h->survey, error));
    GT_TRY(device_event(plan, &h->ready, error));
    for (horner_lane *lane = h->lanes; lane < h->lanes + style.lanes; lane++) {
        GT_TRY(device_stream(plan, &lane->stream, error));
        GT_TRY(device_event(plan, &lane->done, error));
        for (int i = 0; i < LANE_BUFFERS; i++)
            GT_TRY(device_alloc(plan, (size_t)h->n * (size_t)style.width * gt_dtype_size(a->dtype),
                                &lane->buffers[i], error));
    }
    for (kernel_type type = KERNEL_F32; type <= KERNEL_F64 && style.starts_sparse; type++) {
        const cudaError_t reserved = paths_reserve(kernel_type_of(a->dtype), type, (int32_t)h->n);
        h->has_room_for_paths[type] = reserved == cudaSuccess;
        if (reserved != cudaErrorLaunchOutOfResources)
            GT_TRY(gt_cuda_status(reserved, "loading the kernel", error));
    }
    return GT_OK;
}

static gt_status take_matrix(horner *h, const gt_operand *a, gt_error *error) {
    if (a->format == GT_CSR) {
        h->a = kernel_csr_of(a);
        h->nonzeros = a->nonzeros;
        return GT_OK;
    }
    cudaStream_t stream = gt_plan_stream(h->plan);
    int32_t found = 0;
    GT_TRY_CUDA(dense_count_launch(a->data[GT_VALUES], h->a, stream), error);
    GT_TRY(scan_total(h->plan, h->scan, (int32_t *)h->a.row_starts, h->n, &found, error));
    GT_TRY(must_be_sparse(h->n, h->nonzeros = found, error));
    GT_TRY_CUDA(dense_to_csr_launch(a->data[GT_VALUES], h->a, stream), error);
    return GT_OK;
}

static kernel_type type_at(const horner *h, const route *r, int k) {
    return k >= r->narrow_from ? KERNEL_F32 : h->a.type;
}

/* Following paths pays while they are fewer than the columns. Two steps must be left, since the
 * first reads the result's memory and the last writes it. */
static int sparse_depth(const horner *h, const route *r) {
    const double *paths = h->stepping.growth.paths;
    int depth = 0;
    while (depth < DEEPEST_PATHS && depth + 2 < r->schedule.degree &&
           paths[depth] <= (double)h->n && (depth == 0 || paths[depth - 1] <= MOST_OPEN_PATHS))
        depth++;
    return depth > 1 && h->has_room_for_paths[type_at(h, r, r->schedule.degree - depth)] ? depth
                                                                                         : 0;
}

static gt_status start_sparse(const horner *h, const route *r, gt_error *error) {
    const int k = r->schedule.degree - r->depth;
    paths_job job = {.a = h->a,
                     .shift = r->schedule.shift,
                     .depth = r->depth,
                     .width = h->style.width,
                     .type = type_at(h, r, k),
                     .out = r->result.at};
    for (int level = 0; level < r->depth; level++)
        job.factors[level] = 1.0 / r->schedule.steps / (k + level + 1);
    GT_TRY_CUDA(paths_launch(job, gt_plan_stream(h->plan)), error);
    return GT_OK;
}

static int64_t bytes_of(kernel_type type) { return (int64_t)gt_dtype_size(dtype_of(type)); }

static gt_status run_panel(horner *h, const route *r, int first, int lane, gt_error *error) {
    const taylor_schedule *schedule = &r->schedule;
    void *const *buffers = h->lanes[lane].buffers;
    panel own = r->result;
    own.at = (char *)own.at + first * bytes_of(own.type);
    panel_step step = {.a = h->a,
                       .first = first,
                       .width = (int)fmin(h->style.width, (double)(h->n - first)),
                       .shift = schedule->shift};
    if (r->depth)
        step.in = (panel){own.at, type_at(h, r, schedule->degree - r->depth), own.row_bytes};
    for (int time_step = 0; time_step < schedule->steps; time_step++) {
        for (int k = schedule->degree - (time_step == 0 ? r->depth : 0); k >= 1; k--) {
            int vacant = 0;
            while (buffers[vacant] == step.in.at || buffers[vacant] == step.base.at) vacant++;
            const kernel_type type = type_at(h, r, k - 1);
            step.is_last = k == 1 && time_step == schedule->steps - 1;
            step.out = step.is_last
                           ? own
                           : (panel){buffers[vacant], type, h->style.width * bytes_of(type)};
            step.factor = 1.0 / schedule->steps / k;
            step.scale = k == 1 ? exp(schedule->shift / schedule->steps) : 1;
            GT_TRY(h->style.step(h, &step, lane, error));
            step.in = step.out;
        }
        step.base = step.in;
    }
    return GT_OK;
}

static gt_status run_panels(horner *h, const route *r, gt_error *error) {
    cudaStream_t stream = gt_plan_stream(h->plan);
    const horner_lane *end = h->lanes + h->style.lanes;
    GT_TRY_CUDA(cudaEventRecord(h->ready, stream), error);
    for (const horner_lane *lane = h->lanes; lane < end; lane++)
        GT_TRY_CUDA(cudaStreamWaitEvent(lane->stream, h->ready, 0), error);
    for (int i = 0; (int64_t)i * h->style.width < h->n; i++)
        GT_TRY(run_panel(h, r, i * h->style.width, i % h->style.lanes, error));
    for (const horner_lane *lane = h->lanes; lane < end; lane++) {
        GT_TRY_CUDA(cudaEventRecord(lane->done, lane->stream), error);
        GT_TRY_CUDA(cudaStreamWaitEvent(stream, lane->done, 0), error);
    }
    return GT_OK;
}

static gt_status look_for_overflow(const horner *h, const route *r, bool *overflowed,
                                   gt_error *error) {
    square_survey found = {0};
    if (h->stepping.growth.norms[0] + r->schedule.shift > HARMLESS_NORM) {
        GT_TRY_CUDA(cudaMemsetAsync(h->survey, 0, sizeof found, gt_plan_stream(h->plan)), error);
        GT_TRY_CUDA(square_survey_launch(h->n, h->a.type, r->result.at, 0, h->survey,
                                         gt_plan_stream(h->plan)),
                    error);
        GT_TRY(device_read(h->plan, &found, h->survey, sizeof found, error));
    }
    *overflowed = found.fault != 0;
    return GT_OK;
}

gt_status horner_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    horner *h = gt_plan_state(plan);
    gt_plan_stage(plan, "start");
    GT_TRY(take_matrix(h, &operands[EXPM_A], error));
    route r = {.result = {operands[EXPM_P].data[GT_VALUES], h->a.type, h->n * bytes_of(h->a.type)}};
    const double roundoff = gt_dtype_roundoff(dtype_of(h->a.type));
    GT_TRY(stepping_choose(plan, h->a, roundoff, stepping_limit(GT_DEVICE, h->n, h->nonzeros),
                           &h->stepping, error));
    GT_TRY(degree_find(plan, &h->finder, h->a, &h->stepping, &r.narrow_from, error));
    GT_TRY(dry_run_run(plan, &h->dry_run, h->a, h->nonzeros, &h->stepping, roundoff, error));
    r.schedule = h->stepping.schedule;
    if (!h->style.narrows) r.narrow_from = INT_MAX;
    r.depth = sparse_depth(h, &r);

    bool overflowed = false;
    gt_plan_stage(plan, "sparse steps");
    if (r.depth) GT_TRY(start_sparse(h, &r, error));
    gt_plan_stage(plan, "dense steps");
    GT_TRY(run_panels(h, &r, error));
    gt_plan_stage(plan, "overflow check");
    GT_TRY(look_for_overflow(h, &r, &overflowed, error));
    return write_effort(plan, &operands[EXPM_INFO], r.schedule.steps * r.schedule.degree,
                        r.schedule.steps, overflowed, error);
}
