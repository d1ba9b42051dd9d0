#include "harness/drivers/bench/flags.h"

#include "harness/definitions/config/values.h"
#include "harness/drivers/bench/shim.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_ITERATIONS = 10000000 };

/* The value, if the flag has this name. */
static const char *value_of(const char *flag, const char *name) {
    const size_t length = strlen(name);
    return strncmp(flag, name, length) == 0 && flag[length] == '=' ? flag + length + 1 : NULL;
}

static gt_status read_min_time(const char *text, bench_flags *out, gt_error *error) {
    const size_t length = strlen(text);
    if (length == 0 || text[length - 1] != 'x')
        return values_duration("--benchmark_min_time", text, &out->min_time_s, error);
    char *count = xformat("%.*s", (int)length - 1, text);
    const gt_status status =
        values_whole("--benchmark_min_time", count, MOST_ITERATIONS, &out->iterations, error);
    free(count);
    return status != GT_OK || out->iterations
               ? status
               : GT_FAIL(error, GT_INVALID, "--benchmark_min_time is 0x: it must be above zero");
}

static gt_status read_times(const char *min_time, const char *warm_up, const char *wall_time,
                            bench_flags *out, gt_error *error) {
    GT_TRY(read_min_time(min_time ? min_time : "0.5", out, error));
    if (warm_up && warm_up[strspn(warm_up, "0.s")])
        GT_TRY(values_duration("--benchmark_min_warmup_time", warm_up, &out->warm_up_s, error));
    out->wall_time_s = out->iterations ? INFINITY : fmax(1, 2 * out->min_time_s);
    return wall_time ? values_duration("--wall-time", wall_time, &out->wall_time_s, error) : GT_OK;
}

static gt_status read_filter(bench_flags *out, gt_error *error) {
    const char *text = shim_filter();
    if (!text[0] || strcmp(text, "all") == 0) return GT_OK;
    out->is_negated = text[0] == '-';
    out->has_filter = regcomp(&out->filter, text + out->is_negated, REG_EXTENDED | REG_NOSUB) == 0;
    return out->has_filter ? GT_OK
                           : GT_FAIL(error, GT_INVALID,
                                     "--benchmark_filter=%s: that is no regular expression", text);
}

static bool is_on(const char *flag, const char *name) {
    const char *value = value_of(flag, name);
    return value ? !strchr("0fFnN", value[0]) : strcmp(flag, name) == 0;
}

/* The library takes a count below one, and then runs nothing or aborts. */
static gt_status check_repetitions(const char *text, gt_error *error) {
    int64_t count = 1;
    if (text) GT_TRY(values_whole("--benchmark_repetitions", text, MOST_ITERATIONS, &count, error));
    return count
               ? GT_OK
               : GT_FAIL(error, GT_INVALID, "--benchmark_repetitions is 0: it must be above zero");
}

static gt_status start_library(strings *rest, bench_flags *out, gt_error *error) {
    if (out->out && !out->out[0]) out->out = NULL;
    if (out->out) {
        const int draft = memfd_create("benchmark_out", MFD_CLOEXEC);
        if (draft < 0)
            return GT_FAIL(error, GT_FAILED, "cannot make room for %s: %s", out->out,
                           strerror(errno));
        snprintf(out->draft, sizeof out->draft, "/proc/self/fd/%d", draft);
        *PUSH(rest->items, rest->count) = xformat("--benchmark_out=%s", out->draft);
    }
    const char *unknown = shim_start(rest->items, (int)rest->count);
    return unknown ? GT_FAIL(error, GT_INVALID,
                             "this Google Benchmark does not take %s; a flag's value follows an =",
                             unknown)
                   : GT_OK;
}

gt_status bench_flags_read(const strings *given, const char *wall_time, bench_flags *out,
                           gt_error *error) {
    const char *min_time = getenv("BENCHMARK_MIN_TIME"),
               *warm_up = getenv("BENCHMARK_MIN_WARMUP_TIME"),
               *repetitions = getenv("BENCHMARK_REPETITIONS"), *value = NULL;
    strings rest = {0};
    bool is_dry = false;
    out->out = getenv("BENCHMARK_OUT");
    for (size_t i = 0; i < given->count; i++) {
        const char *flag = given->items[i];
        if ((value = value_of(flag, "--benchmark_repetitions"))) repetitions = value;
        is_dry = is_dry || is_on(flag, "--benchmark_dry_run");
        out->only_lists = out->only_lists || is_on(flag, "--benchmark_list_tests");
        if ((value = value_of(flag, "--benchmark_out")))
            out->out = value;
        else if ((value = value_of(flag, "--benchmark_min_time")))
            min_time = value;
        else if ((value = value_of(flag, "--benchmark_min_warmup_time")))
            warm_up = value;
        else
            strings_add(&rest, flag);
    }
    gt_status status = check_repetitions(repetitions, error);
    if (status == GT_OK) status = start_library(&rest, out, error);
    strings_clear(&rest);
    GT_TRY(status);
    GT_TRY(read_times(is_dry ? "1x" : min_time, is_dry ? NULL : warm_up, wall_time, out, error));
    return read_filter(out, error);
}

void bench_flags_clear(bench_flags *flags) {
    if (flags->has_filter) regfree(&flags->filter);
}

bool bench_flags_select(const bench_flags *flags, const char *name) {
    char *whole = xformat("%s" SHIM_SUFFIX, name);
    const bool is_selected = !flags->has_filter ||
                             (regexec(&flags->filter, whole, 0, NULL, 0) == 0) != flags->is_negated;
    free(whole);
    return is_selected;
}
