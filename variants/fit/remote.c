#include "variants/fit/remote.h"

#include "variants/common/device.h"

gt_status remote_create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    remote *r = gt_plan_state(plan);
    GT_TRY(fit_create(plan, operands, error));
    const int64_t together = CONTEXT_OF(int64_t, plan);
    r->together = together < r->fits.count ? together : r->fits.count;
    const size_t all = (size_t)r->fits.count, round = (size_t)r->together;
    GT_TRY(device_alloc(plan, all * sizeof *r->windows, &r->windows, error));
    GT_TRY(gt_plan_alloc(plan, GT_PINNED_MEMORY, all * sizeof *r->host_windows, &r->host_windows,
                         error));
    GT_TRY(host_alloc(plan, round * sizeof *r->searches, &r->searches, error));
    GT_TRY(
        gt_plan_alloc(plan, GT_PINNED_MEMORY, round * sizeof *r->questions, &r->questions, error));
    GT_TRY(gt_plan_alloc(plan, GT_PINNED_MEMORY, round * sizeof *r->answers, &r->answers, error));
    GT_TRY(gt_plan_alloc(plan, GT_PINNED_MEMORY, gt_operand_bytes(&operands[FIT_FITS]), &r->numbers,
                         error));
    return gt_plan_alloc(plan, GT_PINNED_MEMORY, gt_operand_bytes(&operands[FIT_INFO]),
                         &r->integers, error);
}

static gt_status run_together(gt_plan *plan, int64_t first, int64_t end, gt_error *error) {
    const remote *r = gt_plan_state(plan);
    cudaStream_t stream = gt_plan_stream(plan);
    for (int64_t fit = first; fit < end; fit++)
        search_start(&r->searches[fit - first], r->fits.method, &r->host_windows[fit]);
    for (;;) {
        int64_t count = 0;
        for (int64_t fit = first; fit < end; fit++)
            if (r->searches[fit - first].asked.wants != WANT_NOTHING)
                r->questions[count++] = (fit_question){r->searches[fit - first].asked, fit};
        if (count == 0) break;
        gt_plan_stage(plan, "loss");
        GT_TRY_CUDA(answers_launch(r->windows, r->questions, count, r->answers, stream), error);
        GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
        gt_plan_stage(plan, "optimiser");
#pragma omp parallel for if (count > 512)
        for (int64_t i = 0; i < count; i++)
            search_tell(&r->searches[r->questions[i].fit - first], &r->answers[i]);
    }
    for (int64_t fit = first; fit < end; fit++)
        search_report(&r->searches[fit - first], &r->host_windows[fit],
                      r->numbers + fit * FIT_NUMBERS, r->integers + fit * FIT_INTEGERS);
    return GT_OK;
}

gt_status remote_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const remote *r = gt_plan_state(plan);
    const fits f = fits_with(&r->fits, operands);
    cudaStream_t stream = gt_plan_stream(plan);
    GT_TRY_CUDA(market_launch(f, stream), error);
    GT_TRY_CUDA(windows_launch(f, r->windows, stream), error);
    GT_TRY(device_read(plan, r->host_windows, r->windows, (size_t)f.count * sizeof *r->windows,
                       error));
    for (int64_t first = 0; first < f.count; first += r->together)
        GT_TRY(run_together(plan, first,
                            first + r->together < f.count ? first + r->together : f.count, error));
    GT_TRY_CUDA(cudaMemcpyAsync(f.numbers, r->numbers, gt_operand_bytes(&operands[FIT_FITS]),
                                cudaMemcpyHostToDevice, stream),
                error);
    GT_TRY_CUDA(cudaMemcpyAsync(f.integers, r->integers, gt_operand_bytes(&operands[FIT_INFO]),
                                cudaMemcpyHostToDevice, stream),
                error);
    return GT_OK;
}
