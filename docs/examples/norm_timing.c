/* Why a host timer blames the norm in a Taylor loop: it times one term's product and norm, first by
 * the host's clock and then by CUDA events. Usage: norm_timing [N] */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MUST(call) must((int)(call), #call)

static void must(int status, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "%s gave status %d\n", call, status);
    exit(1);
}

static double now_ms(void) {
    struct timespec time;
    MUST(clock_gettime(CLOCK_MONOTONIC, &time));
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

int main(int argc, char **argv) {
    const int64_t n = argc > 1 ? strtol(argv[1], NULL, 10) : 15000;
    double *term = NULL, host[3];
    cublasHandle_t blas = NULL;
    cudaEvent_t events[3];
    MUST(n < 1 || n > 100000);
    MUST(cudaMalloc((void **)&term, 2 * (size_t)(n * n) * sizeof *term));
    MUST(cudaMemset(term, 0x3F, (size_t)(n * n) * sizeof *term)); /* every entry is 0.00048 */
    MUST(cublasCreate(&blas));
    for (int i = 0; i < 3; i++) MUST(cudaEventCreate(&events[i]));

    for (int pass = 0; pass < 2; pass++) { /* the first warms up */
        int64_t place = 0;
        MUST(cudaEventRecord(events[0], NULL));
        host[0] = now_ms();
        MUST(cublasDgemm_64(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(double){1}, term, n, term, n,
                            &(double){0}, term + n * n, n));
        host[1] = now_ms();
        MUST(cudaEventRecord(events[1], NULL));
        MUST(cublasIdamax_64(blas, n * n, term + n * n, 1, &place)); /* waits for its answer */
        host[2] = now_ms();
        MUST(cudaEventRecord(events[2], NULL));
        MUST(cudaEventSynchronize(events[2]));
    }
    for (int i = 0; i < 2; i++) {
        float by_events = 0;
        MUST(cudaEventElapsedTime(&by_events, events[i], events[i + 1]));
        printf("%-7s  host clock %8.2f ms  events %8.2f ms\n", i ? "norm" : "product",
               host[i + 1] - host[i], by_events);
    }
    MUST(cublasDestroy(blas));
    MUST(cudaFree(term));
    return 0;
}
