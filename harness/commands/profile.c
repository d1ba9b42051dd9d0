#include "harness/commands/workload.h"

#include "harness/definitions/config/values.h"
#include "harness/drivers/profile/nsys.h"
#include "harness/drivers/profile/profile_output.h"
#include "harness/drivers/profile/targets.h"
#include "harness/util/interrupt.h"
#include "harness/worker/profiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TRACE_EXTENSION ".nsys-rep"

enum { MOST_RUNS = 1000 };

typedef struct job {
    workload work;
    step_context on;
    int64_t runs;
    case_results known;
    space_list named;
    trial_list chosen;
    nsys tool;
    char *trace_path, *export;
    recorder recorder;
    trace trace;
    breakdowns breakdowns;
} job;

static gt_status read_options(const invocation *call, job *j, gt_error *error) {
    const char *output = option(call, "output");
    j->work.in_process = option(call, "in-process") != NULL;
    if (j->work.in_process && (output || option(call, "nsys") || option(call, "import")))
        return GT_FAIL(error, GT_INVALID,
                       "--in-process takes no -o, --nsys or --import: the profiler "
                       "that you start writes the trace");
    if (j->work.in_process && option(call, "timeout"))
        return GT_FAIL(error, GT_INVALID,
                       "--in-process takes no --timeout: it has no worker to stop");
    if (option(call, "import") && (output || option(call, "variants") || option(call, "runs")))
        return GT_FAIL(error, GT_INVALID,
                       "--import takes no -o, --variants or --runs: it reads all of the capture");
    if (output && !has_extension(output, TRACE_EXTENSION))
        return GT_FAIL(error, GT_INVALID, "-o %s: the name must end in " TRACE_EXTENSION, output);
    GT_TRY(values_whole("--runs", option_or(call, "runs", "3"), MOST_RUNS, &j->runs, error));
    if (j->runs == 0)
        return GT_FAIL(error, GT_INVALID, "--runs is 0: at least one must be captured");
    return workload_read(call, ONE_CASE, &j->work, error);
}

static gt_status choose(const invocation *call, job *j, gt_error *error) {
    const sweep_case *item = j->work.cases.items;
    const settings chosen = settings_combine(&j->work.settings, &item->group->settings);
    j->on = (step_context){&j->work.worker, chosen.timeout};
    GT_TRY(workload_recall(call, &j->work, item, &j->known, error));
    GT_TRY(workload_spaces(call, &j->work, item, &j->named, error));

    /* Unless they are named, variants that do not work where the data is are left out. */
    size_t kept = 0;
    for (size_t i = 0; i < j->named.count; i++)
        if (chosen.variants.count ||
            (!variant_is_on_host(j->named.items[i].origin.variant)) == j->work.cases.has_gpu)
            j->named.items[kept++] = j->named.items[i];
    j->named.count = kept;
    session_set_case(&j->work.worker, item->spec, item->label, chosen.seed);
    return targets_choose(&j->on, &j->named, &j->known, &j->chosen, error);
}

static gt_status must_have_subjects(const job *j, gt_error *error) {
    return j->chosen.count
               ? GT_OK
               : GT_FAIL(error, GT_WRONG,
                         "no variant ran and passed its check, so there is nothing to profile");
}

static gt_status profile_here(const invocation *call, job *j, gt_error *error) {
    if (!profiler_variable()) fputs("Warning: no profiler seems to be attached.\n", stderr);
    GT_TRY(choose(call, j, error));
    GT_TRY(must_have_subjects(j, error));
    GT_TRY(targets_capture(&j->on, &j->chosen, j->work.cases.items->key, (int)j->runs, error));
    for (size_t i = 0; i < j->chosen.count; i++) printf("Ran %s\n", j->chosen.items[i]->name);
    return must_have_subjects(j, error);
}

static void add_option(strings *words, const char *name, const char *value) {
    if (value) *PUSH(words->items, words->count) = xformat("--%s=%s", name, value);
}

/* The same command, in-process and for the chosen candidates. */
static gt_status capture(const invocation *call, job *j, gt_error *error) {
    static const double STEPS_BESIDES_RUNS = 6, TO_START_S = 60;
    const double limit_s =
        TO_START_S + 2 * j->work.worker.inputs_s +
        j->on.timeout * (double)j->chosen.count * ((double)j->runs + STEPS_BESIDES_RUNS);
    strings words = {0};
    char *self = realpath("/proc/self/exe", NULL), *names = NULL;
    if (!self) return GT_FAIL(error, GT_FAILED, "cannot find this program: %s", strerror(errno));
    strings_add(&words, self);
    strings_add(&words, call->command->name);
    strings_add(&words, "--in-process");
    for (int i = 0; i < call->word_count; i++) strings_add(&words, call->words[i]);
    for (size_t i = 0; i < j->chosen.count; i++)
        xappend(&names, "%s\"%s\"", i ? "," : "", j->chosen.items[i]->name);
    add_option(&words, "variants", names);
    for (const char *const *name = (const char *[]){"runs", "seed", "device", "db", NULL}; *name;
         name++)
        add_option(&words, *name, option(call, *name));
    for (size_t i = 0; i < call->plugins.count; i++)
        add_option(&words, "plugin", call->plugins.items[i]);
    const gt_status status =
        nsys_capture(&j->tool, &words, j->work.cases.has_gpu, limit_s, j->trace_path, error);
    strings_clear(&words);
    free(names);
    free(self);
    return status;
}

/* Beside the database. */
static char *default_trace_path(const invocation *call, const job *j) {
    const char *database = database_option(call);
    char stamp[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){time(NULL)}, &parts))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &parts);
    return xformat("%.*s%s-%s" TRACE_EXTENSION, (int)(basename(database) - database), database,
                   j->work.groups.items->op->name, stamp);
}

static gt_status make_report(const invocation *call, job *j, gt_error *error) {
    GT_TRY(protect_input(call, database_option(call), error));
    j->trace_path =
        option(call, "output") ? xstrdup(option(call, "output")) : default_trace_path(call, j);
    GT_TRY(output_make_way(j->trace_path, error));
    GT_TRY(store_open(database_option(call), true, &j->recorder.db, error));
    GT_TRY(choose(call, j, error));
    GT_TRY(targets_time(&j->on, &j->chosen, error));
    GT_TRY(must_have_subjects(j, error));
    session_close(&j->work.worker);
    fprintf(stderr, "Capturing %zu with %s\n", j->chosen.count, j->tool.program);
    return capture(call, j, error);
}

static gt_status read_trace(job *j, gt_error *error) {
    if (j->tool.program) GT_TRY(nsys_export(&j->tool, j->trace_path, &j->export, error));
    const gt_status status = trace_read(j->export ? j->export : j->trace_path,
                                        j->work.cases.items->key, &j->trace, error);
    if (status != GT_OK) return GT_CONTEXT(error, status, "%s", j->trace_path);
    j->breakdowns = breakdowns_of(&j->trace);
    return j->breakdowns.count ? GT_OK
                               : GT_FAIL(error, GT_INVALID, "%s holds no whole run", j->trace_path);
}

/* A trace from elsewhere names its candidates, and its machine decides the default of `data`. */
static gt_status adopt_trace(const invocation *call, job *j, gt_error *error) {
    GT_TRY(workload_expand(call, &j->work, j->trace.machine.has_gpu, error));
    for (size_t i = 0; i < j->breakdowns.count; i++) {
        gt_candidate found;
        const gt_status status =
            gt_registry_find_candidate(call->registry, j->work.groups.items->op,
                                       j->breakdowns.items[i].candidate, &found, error);
        if (status != GT_OK) return GT_CONTEXT(error, status, "%s", j->trace_path);
        if (!trials_find(&j->chosen, &found)) trials_add(&j->chosen, &found, 0);
    }
    return store_open(database_option(call), true, &j->recorder.db, error);
}

static gt_status import(const invocation *call, job *j, gt_error *error) {
    j->trace_path = xstrdup(option(call, "import"));
    if (access(j->trace_path, R_OK) != 0)
        return GT_FAIL(error, GT_INVALID, "%s: %s", j->trace_path, strerror(errno));
    if (has_extension(j->trace_path, TRACE_EXTENSION))
        GT_TRY(nsys_open(&j->tool, option(call, "nsys"), error));
    GT_TRY(workload_expand(call, &j->work, true, error)); /* for the key to look for */
    GT_TRY(read_trace(j, error));
    return adopt_trace(call, j, error);
}

static gt_status deliver(const invocation *call, job *j, gt_error *error) {
    const sweep_case *item = j->work.cases.items;
    environment *machine = &j->trace.machine;
    printf("%s on %s\n", item->label, machine->device);
    for (size_t i = 0; i < j->chosen.count; i++)
        profile_print(stdout, j->chosen.items[i], &j->breakdowns);
    fflush(stdout);
    fprintf(stderr, "\nTrace: %s (nsys records your environment variables in it)\n", j->trace_path);
    environment_note(machine, false, "trace", "%s", j->trace_path);
    j->recorder.purpose = FOR_PROFILE;
    GT_TRY(record_machine(&j->recorder, call->registry, machine, NULL, 0, error));
    GT_TRY(record_run(&j->recorder, machine, &(gt_metrics){0}, call->line, j->trace.seed, error));
    GT_TRY(record_case(&j->recorder, item,
                       &(race_facts){.seed = j->trace.seed,
                                     .store_more = profile_store,
                                     .context = &j->breakdowns},
                       &j->chosen, error));
    fprintf(stderr, "Database: %s\n", database_option(call));
    return GT_OK;
}

static gt_status carry_out(const invocation *call, job *j, gt_error *error) {
    GT_TRY(read_options(call, j, error));
    if (j->work.in_process) {
        GT_TRY(workload_start(call, &j->work, error));
        return profile_here(call, j, error);
    }
    interrupt_catch();
    if (option(call, "import")) {
        GT_TRY(import(call, j, error));
        return deliver(call, j, error);
    }
    if (profiler_variable())
        return GT_FAIL(error, GT_INVALID,
                       "a profiler is attached already (%s is set); add --in-process",
                       profiler_variable());
    GT_TRY(nsys_open(&j->tool, option(call, "nsys"), error));
    GT_TRY(workload_start(call, &j->work, error));
    GT_TRY(make_report(call, j, error));
    GT_TRY(read_trace(j, error));
    return deliver(call, j, error);
}

static gt_status run(const invocation *call, gt_error *error) {
    job j = {0};
    gt_status status = carry_out(call, &j, error);
    status = store_close(j.recorder.db, status, error);
    workload_close(&j.work);
    case_results_clear(&j.known);
    trials_clear(&j.chosen);
    nsys_close(&j.tool);
    breakdowns_clear(&j.breakdowns);
    trace_clear(&j.trace);
    free(j.named.items);
    free(j.trace_path);
    free(j.export);
    return status;
}

const command profile_command = {
    .name = "profile",
    .summary = "show where a case's time goes, with Nsight Systems",
    .usage = "gputune profile OP [AXIS=VALUE...] [OPTION...]",
    .details =
        "Captures a few warmed-up runs of one candidate of each variant: the database's best, or "
        "else\n"
        "the fastest in a short trial. It shows their kernels, launches, copies and waits, and\n"
        "keeps the trace. Profiled times never enter a tuning table.",
    .example = "gputune profile gemm n=16 batch=5000 --variants cublas-loop,cublas-strided",
    .options =
        {
            VARIANTS_OPTION,
            {"runs", "N", "how many to capture of each (default: 3), but 1 of any over 0.5 s", 0},
            {"output", "FILE", "the " TRACE_EXTENSION " to keep (default: beside the database)",
             'o'},
            {"nsys", "PROGRAM", "(default: on PATH, or beside Nsight Compute)", 0},
            {"in-process", NULL,
             "only run them, in this process, for an nsys or ncu that you start", 0},
            {"import", "FILE", "read the " TRACE_EXTENSION " of such a run, or its SQLite export",
             0},
            DATABASE_OPTION,
            TIMEOUT_OPTION,
            SEED_OPTION,
            DEVICE_OPTION,
            PLUGIN_OPTION,
        },
    .run = run,
};
