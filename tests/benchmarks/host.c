/* Usage: host
 * Times plans whose operands are on the host, by the clock and with cold caches. The rates count
 * the bytes that cross the bus, and the whole call. Beside them is the driver's own copy of the
 * same pageable arrays, with no work. It exits 1 if the largest case is below 20 GB/s. */
#include "harness/worker/host.h"
#include "harness/library/core/resources.h"
#include "harness/results/estimate.h"
#include "harness/util/clock.h"
#include "harness/util/text_table.h"
#include "harness/util/units.h"

#include <cuda_runtime_api.h>
#include <gputune/gputune.h>
#include <math.h>

enum { N = 32, OPERANDS = 3, OUTPUT = 2, SAMPLES = 9, SMALLEST = 64 << 10, LARGEST = 64 << 20 };
static const double BAR_GB_S = 20;

typedef struct job {
    gt_registry *registry;
    gt_table *table;
    gt_case *spec;
    gt_stream stream;
    resources owned;
    void *arrays[3][OPERANDS]; /* by gt_memory */
} job;

static const struct route {
    const char *name;
    bool on_host[OPERANDS];
} routes[] = {{"to the device", {true, true, false}},
              {"to the host", {false, false, true}},
              {"both", {true, true, true}}};

static gt_status copy_by_driver(const job *j, const gt_operand *operands, gt_error *error) {
    for (int i = 0; i < OPERANDS; i++) {
        void *host = operands[i].data[GT_VALUES], *device = j->arrays[GT_DEVICE_MEMORY][i];
        if (operands[i].home == GT_HOST)
            GT_TRY_CUDA(cudaMemcpyAsync(i == OUTPUT ? host : device, i == OUTPUT ? device : host,
                                        gt_operand_bytes(&operands[i]), cudaMemcpyDefault,
                                        j->stream),
                        error);
    }
    return GT_OK;
}

/* With no plan, it times the driver's copies. */
static gt_status median_time(const job *j, gt_tuned *plan, const gt_operand *operands, double *out,
                             gt_error *error) {
    double times[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (int i = 0; i < OPERANDS; i++)
            if (operands[i].home == GT_HOST)
                host_evict(operands[i].data[GT_VALUES], gt_operand_bytes(&operands[i]));
        host_await_idle_threads();
        const double began = clock_now();
        GT_TRY(plan ? gt_tuned_run(plan, operands, error) : copy_by_driver(j, operands, error));
        GT_TRY_CUDA(cudaStreamSynchronize(j->stream), error);
        times[sample] = clock_now() - began;
    }
    *out = estimate_of(times, SAMPLES).median;
    return GT_OK;
}

static gt_status measure(const job *j, const struct route *route, size_t bytes, gt_memory memory,
                         bool by_plan, double *gb_s, gt_error *error) {
    const int64_t shape[] = {(int64_t)(bytes / sizeof(float[N][N])), N, N};
    gt_operand operands[OPERANDS];
    double moved = 0, seconds = NAN;
    for (int i = 0; i < OPERANDS; i++) {
        const bool on_host = route->on_host[i];
        operands[i] = gt_dense(GT_F32, on_host ? GT_HOST : GT_DEVICE, 3, shape,
                               j->arrays[on_host ? memory : GT_DEVICE_MEMORY][i]);
        moved += on_host ? (double)bytes : 0;
    }
    gt_tuned *plan = NULL;
    if (by_plan)
        GT_TRY(gt_tuned_create(j->registry, j->table, j->spec, operands, j->stream, &plan, error));
    GT_TRY(median_time(j, plan, operands, &seconds, error));
    *gb_s = 1e-9 * moved / seconds;
    return gt_tuned_destroy(plan, error);
}

static gt_status set_up(job *j, gt_error *error) {
    GT_TRY(gt_registry_create(&j->registry, error));
    const gt_status loaded = gt_table_load(j->registry, NULL, &j->table, error);
    if (loaded != GT_OK && loaded != GT_MISMATCH) return loaded;
    GT_TRY(gt_case_parse(j->registry, "gemm", &j->spec, error));
    GT_TRY(resources_stream(&j->owned, &j->stream, error));
    for (int i = 0; i < OPERANDS; i++) {
        for (int memory = GT_HOST_MEMORY; memory <= GT_PINNED_MEMORY; memory++)
            GT_TRY(resources_alloc(&j->owned, memory, LARGEST, &j->arrays[memory][i], error));
        void *values = j->arrays[GT_HOST_MEMORY][i];
        const gt_operand all =
            gt_dense(GT_F32, GT_HOST, 1, &(int64_t){LARGEST / sizeof(float)}, values);
        gt_random_fill(&all, gt_random_uniform, (uint64_t)i);
        memcpy(j->arrays[GT_PINNED_MEMORY][i], values, LARGEST);
        GT_TRY_CUDA(cudaMemcpy(j->arrays[GT_DEVICE_MEMORY][i], j->arrays[GT_PINNED_MEMORY][i],
                               LARGEST, cudaMemcpyDefault),
                    error);
    }
    return GT_OK;
}

static gt_status measure_all(job *j, bool *meets_bar, gt_error *error) {
    text_table table = {.columns = "lrrrr"};
    GT_TRY(set_up(j, error));
    TEXT_ROW(&table, "GB/s", "each array", "cudaMemcpy", "plan, pageable", "plan, pinned");
    for (const struct route *r = routes; r < routes + sizeof routes / sizeof *routes; r++) {
        for (size_t bytes = SMALLEST; bytes <= LARGEST; bytes *= 4) {
            double driver = NAN, pageable = NAN, pinned = NAN;
            GT_TRY(measure(j, r, bytes, GT_HOST_MEMORY, false, &driver, error));
            GT_TRY(measure(j, r, bytes, GT_HOST_MEMORY, true, &pageable, error));
            GT_TRY(measure(j, r, bytes, GT_PINNED_MEMORY, true, &pinned, error));
            TEXT_ROW(&table, r->name, say_bytes((double)bytes).text, say_as("%.1f", driver).text,
                     say_as("%.1f", pageable).text, say_as("%.1f", pinned).text);
            if (bytes == LARGEST && pageable < BAR_GB_S) *meets_bar = false;
        }
    }
    text_table_write_text(stdout, &table, 0);
    return GT_OK;
}

int main(void) {
    static job j;
    gt_error error = {""};
    bool meets_bar = true;
    if (measure_all(&j, &meets_bar, &error) == GT_OK) return !meets_bar;
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
