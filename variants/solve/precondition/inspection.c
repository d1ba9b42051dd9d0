#include "variants/solve/precondition/inspection.h"

#include "variants/common/csr.h"
#include "variants/common/device.h"

gt_status inspection_create(preconditioner *m, gt_error *error) {
    GT_TRY(gt_plan_alloc(m->plan, memory_beside(&m->a), (size_t)m->a.shape[0] * sizeof(double),
                         &m->row_sizes, error));
    if (m->a.home == GT_HOST) return GT_OK;
    GT_TRY(device_zeros(m->plan, sizeof *m->inspection, &m->inspection, error));
    return gt_plan_alloc(m->plan, GT_PINNED_MEMORY, sizeof *m->pinned_facts, &m->pinned_facts,
                         error);
}

static void inspect_row(const preconditioner *m, const kernel_csr *a, int32_t row,
                        csr_facts *facts) {
    const bool single = a->type == KERNEL_F32;
    row_totals totals = {0};
    for (int32_t i = a->row_starts[row]; i < a->row_starts[row + 1]; i++) {
        const int32_t column = a->columns[i];
        const double value = gt_real_at(a->values, single, i);
        facts_add_entry(a, row, column, value,
                        column == row ? value : csr_entry(&m->a, column, row), &totals, facts);
    }
    m->row_sizes[row] = facts_add_row(a, row, &totals, facts);
    if (m->inverse_diagonal) gt_real_put(m->inverse_diagonal, single, row, 1 / totals.diagonal);
}

static void inspect_on_host(preconditioner *m) {
    const kernel_csr a = kernel_csr_of(&m->a);
    m->facts = (csr_facts){0};
#pragma omp parallel if (m->a.nonzeros > 1 << 15)
    {
        csr_facts own = {0};
#pragma omp for nowait
        for (int32_t row = 0; row < a.rows; row++) inspect_row(m, &a, row, &own);
#pragma omp critical
        for (int fact = 0; fact < CSR_FACTS; fact++) facts_raise(&m->facts, fact, own.of[fact]);
    }
}

gt_status inspection_run(preconditioner *m, gt_error *error) {
    if (m->a.home == GT_HOST) {
        inspect_on_host(m);
        return GT_OK;
    }
    cudaStream_t stream = gt_plan_stream(m->plan);
    GT_TRY_CUDA(csr_inspect_launch(sparse_rows_of(kernel_csr_of(&m->a), m->a.nonzeros),
                                   m->inverse_diagonal, m->row_sizes, m->inspection,
                                   m->pinned_facts, stream),
                error);
    GT_TRY_CUDA(cudaStreamSynchronize(stream), error);
    m->facts = *m->pinned_facts;
    return GT_OK;
}
