/* solve: A x = b for a sparse real A in CSR. `info` is laid out in kernels/krylov/iteration.h. */
#pragma once

#include "kernels/krylov/iteration.h"
#include "variants/common/variant.h"

enum { SOLVE_A, SOLVE_B, SOLVE_X, SOLVE_INFO, SOLVE_GUESS };

static inline bool has_guess(const gt_case *spec) { return gt_case_text(spec, "guess") != NULL; }

/* One vector of `size`; or with a `count` above zero, a stack of that many. */
static inline gt_operand vectors_layout(gt_dtype dtype, int64_t count, int64_t size) {
    const int64_t shape[] = {count, size};
    return gt_dense(dtype, GT_HOST, count ? 2 : 1, count ? shape : &size, NULL);
}

static inline gt_operand solve_info_layout(int64_t count) {
    return vectors_layout(GT_I32, count, INFO_SIZE);
}

static inline int64_t vector_count(const gt_operand *vectors) {
    return vectors->rank == 2 ? vectors->shape[0] : 1;
}

/* One of an operand's vectors, on the host. */
static inline gt_operand vector_at(const gt_operand *vectors, int64_t index) {
    gt_operand one = vectors_layout(vectors->dtype, 0, vectors->shape[vectors->rank - 1]);
    one.data[GT_VALUES] = (char *)vectors->data[GT_VALUES] + (size_t)index * gt_operand_bytes(&one);
    return one;
}

/* The relative error that x may have. 1 asks for no correct digit, so only the residual counts. */
static inline double max_error_of(const gt_case *spec) {
    return gt_case_text(spec, "max_error") ? gt_case_real(spec, "max_error")
                                           : sqrt(gt_case_real(spec, "tol"));
}

/* Where x is judged by its residual, large rows must not hide the others. So the residual with each
 * row divided by its size is held to this, as the error would be. */
static inline double scaled_tolerance_of(const gt_case *spec) {
    return sqrt(gt_case_real(spec, "tol"));
}

/* Refuses a max_error that rounding x to its type could exceed. */
static inline gt_status max_error_must_be_in_reach(const gt_case *spec, gt_dtype dtype,
                                                   gt_error *error) {
    const double least = dtype == GT_F32 ? 1e-7 : 2e-16;
    if (max_error_of(spec) >= least) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "%s cannot hold x to a relative error of %.2g: max_error=%g is within reach",
                   gt_dtype_name(dtype), max_error_of(spec), least);
}

/* Why a solver gave up, for any stop but STOP_CONVERGED. */
static inline const char *stop_reason(solver_stop stop) {
    return stop == STOP_LIMIT       ? "not converged at max_iterations"
           : stop == STOP_STAGNATED ? "not converged: the residual stopped falling"
           : stop == STOP_DIVERGED  ? "not converged: the residual grew without bound"
                                    : "breakdown";
}
