#include "harness/commands/workload.h"

#include "harness/drivers/bench/suite.h"
#include "harness/util/interrupt.h"
#include "harness/worker/profiler.h"

#include <stdlib.h>

typedef struct job {
    bench_flags flags;
    workload work;
    recorder recorder;
    suite suite;
} job;

static gt_status add_case(const invocation *call, job *j, const sweep_case *item, gt_error *error) {
    const settings chosen = settings_combine(&j->work.settings, &item->group->settings);
    space_list named = {0};
    gt_status status = workload_spaces(call, &j->work, item, &named, error);
    if (status == GT_OK) status = suite_add(&j->suite, item, &chosen, &named, error);
    free(named.items);
    return status;
}

/* So that a bad name shows before the benchmarks, and not after them. */
static gt_status check_out(const invocation *call, const char *out, gt_error *error) {
    if (!out) return GT_OK;
    if (same_file(out, database_option(call)) || same_file(out, call->words[0]))
        return GT_FAIL(
            error, GT_INVALID,
            "--benchmark_out=%s would replace a file that this command reads; choose another name",
            out);
    GT_TRY(output_spare_database(out, error));
    return output_make_way(out, error);
}

static gt_status begin_run(const invocation *call, job *j, gt_error *error) {
    const environment *machine = &j->work.worker.environment;
    GT_TRY(
        store_open(j->flags.only_lists || profiler_forbids_storing() ? NULL : database_option(call),
                   true, &j->recorder.db, error));
    GT_TRY(check_out(call, j->flags.out, error));
    GT_TRY(record_machine(&j->recorder, call->registry, machine, NULL, 0, error));
    return record_run(&j->recorder, machine, &(gt_metrics){0}, call->line,
                      settings_seed(&j->work.settings), error);
}

static gt_status carry_out(const invocation *call, job *j, gt_error *error) {
    GT_TRY(bench_flags_read(&call->passed_on, option(call, "wall-time"), &j->flags, error));
    GT_TRY(workload_read(call, MANY_CASES, &j->work, error));
    GT_TRY(workload_start(call, &j->work, error));
    j->recorder.purpose = FOR_BENCH;
    j->suite = (suite){.flags = &j->flags, .worker = &j->work.worker, .recorder = &j->recorder};
    for (size_t i = 0; i < j->work.cases.count; i++)
        GT_TRY(add_case(call, j, &j->work.cases.items[i], error));
    if (suite_is_empty(&j->suite))
        return GT_FAIL(error, GT_INVALID,
                       "--benchmark_filter selects nothing; names are like "
                       "OP/AXIS=VALUE/VARIANT:PARAMETER=VALUE");
    GT_TRY(begin_run(call, j, error));
    if (!j->work.cases.has_gpu)
        fprintf(stderr, "There is %s. The GPU variants are skipped.\n",
                j->work.worker.environment.no_gpu);
    interrupt_catch();
    return suite_run(&j->suite, error);
}

static gt_status run(const invocation *call, gt_error *error) {
    job j = {0};
    gt_status status = carry_out(call, &j, error);
    status = store_close(j.recorder.db, status, error);
    suite_clear(&j.suite);
    workload_close(&j.work);
    bench_flags_clear(&j.flags);
    return status;
}

const command bench_command = {
    .name = "bench",
    .summary = "time the checked candidates through Google Benchmark",
    .usage = "gputune bench CONFIG.ini [OPTION...] [--benchmark_FLAG=VALUE...]\n"
             "       gputune bench OP [AXIS=VALUES...] [OPTION...] [--benchmark_FLAG=VALUE...]",
    .details = "Checks every candidate, and runs each that passes as a benchmark with manual time. "
               "An iteration\n"
               "is one sample, taken as in a sweep. The samples are stored, and choose no winner. "
               "Among the\n"
               "library's flags are filter=REGEX, repetitions=N, min_time=0.5s or 100x, "
               "time_unit=ns|us|ms|s,\n"
               "format=console|json|csv and out=FILE.",
    .example =
        "gputune bench gemm n=16,80 batch=5000 --benchmark_filter=cublas --benchmark_out=gemm.json",
    .options =
        {
            VARIANTS_OPTION,
            {"wall-time", "TIME",
             "about the most for one repetition (default: 1s, or twice min_time)", 0},
            DATABASE_OPTION,
            TIMEOUT_OPTION,
            SEED_OPTION,
            DEVICE_OPTION,
            PLUGIN_OPTION,
        },
    .passes_on = "--benchmark_",
    .takes_config = true,
    .run = run,
};
