/* Usage: cudss_alone MATRIX.mtx PARAMETERS COLUMNS
 * Times cuDSS as a program would call it, with the settings of that candidate of the cudss variant.
 * Prints the seconds of its analysis and factorisation, those of one solve for all the columns, and
 * the largest error of x, which should be all ones. */
#include "harness/results/estimate.h"
#include "harness/util/alloc.h"
#include "harness/util/clock.h"
#include "variants/solve/direct/cudss_library.h"

#include <gputune/gputune.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PREPARES = 3, SOLVES = 41 };

typedef struct session {
    cudss calls;
    void *handle, *config, *data, *a, *b, *x;
} session;

#define TRY_CUDSS(call, ...) GT_TRY(cudss_status(s->calls.call(__VA_ARGS__), #call, error))

static gt_status upload(const void *from, size_t bytes, void **to, gt_error *error) {
    GT_TRY_CUDA(cudaMalloc(to, bytes), error);
    GT_TRY_CUDA(cudaMemcpy(*to, from, bytes, cudaMemcpyHostToDevice), error);
    return GT_OK;
}

static gt_status configure(session *s, const char *params, gt_error *error) {
    const int settings[][2] = {
        {DSS_ORDERING, strstr(params, "=amd")      ? DSS_BY_AMD
                       : strstr(params, "=colamd") ? DSS_BY_COLAMD
                                                   : DSS_BY_DEFAULT},
        {DSS_MATCHING, strstr(params, "matching=none") ? DSS_NO_MATCHING : DSS_AUTOMATIC_MATCHING},
        {DSS_PIVOTING, strstr(params, "=bunch-kaufman") ? DSS_BUNCH_KAUFMAN : DSS_AUTOMATIC_PIVOTS},
        {DSS_REFINEMENTS, strstr(params, "refinement=2") ? 2 : 0}};
    GT_TRY(cudss_load(&s->calls, error));
    TRY_CUDSS(create, &s->handle);
    if (s->calls.threading[0]) TRY_CUDSS(set_threading, s->handle, s->calls.threading);
    TRY_CUDSS(create_config, &s->config);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        TRY_CUDSS(set_config, s->config, settings[i][0], &settings[i][1], sizeof(int));
    return GT_OK;
}

static gt_status describe_matrix(session *s, const gt_operand *a, const char *params,
                                 gt_error *error) {
    void *parts[GT_PARTS];
    const bool is_lu = strstr(params, "form=lu");
    for (int part = 0; part < GT_PARTS; part++)
        GT_TRY(upload(a->data[part], gt_operand_part_bytes(a, part), &parts[part], error));
    TRY_CUDSS(create_csr, &s->a, a->shape[0], a->shape[0], a->nonzeros, parts[GT_ROW_STARTS], NULL,
              parts[GT_COLUMNS], parts[GT_VALUES], CUDA_R_32I, CUDA_R_32I, CUDA_R_64F,
              is_lu                         ? DSS_GENERAL
              : strstr(params, "form=ldlt") ? DSS_SYMMETRIC
                                            : DSS_DEFINITE,
              is_lu ? DSS_WHOLE : DSS_UPPER, DSS_FROM_ZERO);
    return GT_OK;
}

static gt_status time_phase(session *s, int phase, double *seconds, gt_error *error) {
    const double began = clock_now();
    TRY_CUDSS(execute, s->handle, phase, s->config, s->data, s->a, s->x, s->b);
    GT_TRY_CUDA(cudaStreamSynchronize(NULL), error);
    *seconds += clock_now() - began;
    return GT_OK;
}

/* `vectors` is the host's room for b, and then for x. */
static gt_status measure(session *s, const gt_operand *a, int64_t columns, double *vectors,
                         gt_error *error) {
    const int64_t n = a->shape[0];
    const int32_t *starts = a->data[GT_ROW_STARTS];
    const size_t bytes = (size_t)(n * columns) * sizeof *vectors;
    double prepares[PREPARES] = {0}, solves[SOLVES] = {0}, worst = 0;
    void *b = NULL, *x = NULL;
    for (int64_t i = 0; i < n * columns; i++)
        for (int32_t k = starts[i % n]; k < starts[i % n + 1]; k++)
            vectors[i] += ((const double *)a->data[GT_VALUES])[k];
    GT_TRY(upload(vectors, bytes, &b, error));
    GT_TRY(upload(vectors, bytes, &x, error));
    TRY_CUDSS(create_dense, &s->b, n, columns, n, b, CUDA_R_64F, DSS_BY_COLUMNS);
    TRY_CUDSS(create_dense, &s->x, n, columns, n, x, CUDA_R_64F, DSS_BY_COLUMNS);
    for (int i = 0; i < PREPARES; i++) {
        if (s->data) TRY_CUDSS(destroy_data, s->handle, s->data);
        TRY_CUDSS(create_data, s->handle, &s->data);
        GT_TRY(time_phase(s, DSS_ANALYSE, &prepares[i], error));
        GT_TRY(time_phase(s, DSS_FACTOR, &prepares[i], error));
    }
    for (int i = 0; i < SOLVES; i++) GT_TRY(time_phase(s, DSS_SOLVE, &solves[i], error));
    GT_TRY_CUDA(cudaMemcpy(vectors, x, bytes, cudaMemcpyDeviceToHost), error);
    for (int64_t i = 0; i < n * columns; i++)
        worst = isnan(vectors[i]) ? INFINITY : fmax(worst, fabs(vectors[i] - 1));
    printf("%g %g %g\n", estimate_of(prepares, PREPARES).median, estimate_of(solves, SOLVES).median,
           worst);
    return GT_OK;
}

static gt_status run(const char *path, const char *params, int64_t columns, gt_error *error) {
    static session s;
    static gt_operand a;
    GT_TRY(gt_matrix_market_read(path, &a, error));
    if (a.dtype != GT_F64 || columns < 1)
        return GT_FAIL(error, GT_INVALID, "it takes a real matrix, and at least one column");
    GT_TRY(configure(&s, params, error));
    GT_TRY(describe_matrix(&s, &a, params, error));
    double *vectors = xcalloc((size_t)(a.shape[0] * columns), sizeof *vectors);
    const gt_status status = measure(&s, &a, columns, vectors, error);
    free(vectors);
    return status;
}

int main(int argc, char **argv) {
    gt_error error = {"usage: cudss_alone MATRIX.mtx PARAMETERS COLUMNS"};
    if (argc == 4 && run(argv[1], argv[2], strtol(argv[3], NULL, 10), &error) == GT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
