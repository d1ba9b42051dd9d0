/* Multiplies 1,000 pairs of 24 x 24 matrices with the variant that a tuning table picks, on its own
 * arrays and its own stream. With no argument it uses the table that ships for the GPU.
 *
 *     cc tuned.c $(pkg-config --cflags --libs gputune) -I"$CUDA_HOME/include" \
 *         -L"$CUDA_HOME/lib64" -lcudart -o tuned && ./tuned tuning.json */
#include <cuda_runtime_api.h>
#include <gputune/gputune.h>

enum { N = 24, BATCH = 1000, COUNT = BATCH * N * N };

static float host[3][COUNT];

typedef struct program {
    gt_registry *registry;
    gt_table *table;
    gt_case *spec;
    gt_tuned *plan;
    cudaStream_t stream;
    float *device; /* NULL with no GPU, where the arrays stay on the host */
} program;

static gt_status load(program *p, const char *path, gt_error *error) {
    GT_TRY(gt_registry_create(&p->registry, error));
    const gt_status status = gt_table_load(p->registry, path, &p->table, error);
    if (status == GT_MISMATCH) fprintf(stderr, "warning: %s\n", error->message);
    return status == GT_MISMATCH ? GT_OK : status;
}

static gt_status multiply(program *p, gt_error *error) {
    for (int i = 0; i < COUNT; i++) host[0][i] = 2, host[1][i] = 3;
    if (cudaGetDeviceCount(&(int){0}) == cudaSuccess) {
        GT_TRY_CUDA(cudaStreamCreate(&p->stream), error);
        GT_TRY_CUDA(cudaMalloc((void **)&p->device, sizeof host), error);
        GT_TRY_CUDA(cudaMemcpy(p->device, host, sizeof host, cudaMemcpyHostToDevice), error);
    }
    gt_operand operands[3]; /* a, b and c, as `gputune list gemm` shows them */
    for (size_t i = 0; i < 3; i++)
        operands[i] = gt_dense(GT_F32, p->device ? GT_DEVICE : GT_HOST, 3, (int64_t[]){BATCH, N, N},
                               p->device ? p->device + i * COUNT : host[i]);

    GT_TRY(gt_case_parse(p->registry, "gemm", &p->spec, error)); /* the operands give the sizes */
    GT_TRY(gt_tuned_create(p->registry, p->table, p->spec, operands, p->stream, &p->plan, error));
    GT_TRY(gt_tuned_run(p->plan, operands, error)); /* as often as needed */

    if (p->device)
        GT_TRY_CUDA(cudaMemcpy(host, p->device, sizeof host, cudaMemcpyDeviceToHost), error);
    const char *entry = gt_tuned_pick(p->plan)->entry;
    printf("%s, from %s: c ends with %g\n", gt_tuned_name(p->plan), entry ? entry : "no entry",
           host[2][COUNT - 1]);
    return GT_OK;
}

int main(int argc, char **argv) {
    program p = {0};
    gt_error error;
    gt_status status = load(&p, argc > 1 ? argv[1] : NULL, &error);
    if (status == GT_OK) status = multiply(&p, &error);
    const gt_status destroyed = gt_tuned_destroy(p.plan, status == GT_OK ? &error : NULL);
    gt_case_free(p.spec);
    gt_table_free(p.table);
    gt_registry_free(p.registry); /* the stream and the device's memory go with the process */
    if (status == GT_OK && destroyed == GT_OK) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
