/* Times gemm, inverse and chain at every n, to find where our kernels lose to the vendor's, and
 * where the time jumps from one n to the next. docs/small-dense.md gives the rules. It exits 1 if
 * the default table's picks miss either bar. */
#include "harness/definitions/config/values.h"
#include "harness/util/clock.h"
#include "harness/worker/timer.h"
#include "tests/benchmarks/scan/contest.h"
#include "tests/benchmarks/scan/output.h"

#include <getopt.h>
#include <math.h>

static const char usage[] =
    "usage: scan [OPTION...] STEM      writes STEM.csv and STEM.html\n"
    "  --op LIST      default: gemm,inverse,chain\n"
    "  --dtype LIST   default: f32,f64,c64,c128\n"
    "  --from N       default: 2\n"
    "  --to N         default: 256\n"
    "  --mib N        the most for a batch of matrices, which sets the batch; default: 64\n"
    "  --exhaustive   times every candidate at every n";

enum { FEWEST_FOR_AN_SM = 2, MOST_FOR_AN_SM = 4096, MOST_MEMBERS = 1000000 };

typedef struct job {
    strings ops, dtypes;
    int64_t from, to, mib;
    const char *stem;
    gpu card;
    venue venue;
    scan scan;
} job;

/* A power of two for each multiprocessor, so that all have the same work and a batch serves a range
 * of n. */
static int64_t batch_for(const job *j, gt_dtype dtype, int n) {
    const int64_t matrix_bytes = (int64_t)gt_dtype_size(dtype) * n * n,
                  sms = j->card.properties.multiProcessorCount;
    int64_t batch = sms * MOST_FOR_AN_SM;
    while (batch > sms * FEWEST_FOR_AN_SM &&
           (batch > MOST_MEMBERS || batch * matrix_bytes > j->mib << 20))
        batch /= 2;
    return batch;
}

static gt_status scan_sizes(const job *j, contest *c, series *s, gt_error *error) {
    const gt_axis *axis = NULL;
    GT_TRY(gt_case_find_axis(c->spec, "n", &axis, error));
    for (int n = (int)j->from; n <= j->to && n <= axis->max; n++) {
        point added = {
            .n = n, .batch = batch_for(j, gt_case_dtype(c->spec), n), .before = no_times()};
        /* A jump is between two sizes on the same batch. */
        if (s->count && s->points[s->count - 1].batch == added.batch)
            added.before = s->points[s->count - 1].times;
        else if (s->count)
            GT_TRY(contest_hold(c, n - 1, added.batch, &added.before, error));
        GT_TRY(contest_hold(c, n, added.batch, &added.times, error));
        *PUSH(s->points, s->count) = added;
    }
    return GT_OK;
}

static gt_status scan_series(job *j, const char *op, const char *dtype, gt_error *error) {
    const double began = clock_now();
    series *s = PUSH(j->scan.series, j->scan.count);
    *s = (series){.op = op, .dtype = dtype};
    contest c = {0};
    gt_status status = contest_open(&c, &j->venue, op, dtype, error);
    if (status == GT_OK) status = scan_sizes(j, &c, s, error);
    contest_close(&c);
    if (status != GT_OK) return GT_CONTEXT(error, status, "%s %s", op, dtype);
    fprintf(stderr, "%s %s: %zu sizes in %.1f s\n", op, dtype, s->count, clock_now() - began);
    return GT_OK;
}

static gt_status parse(job *j, int argc, char **argv, gt_error *error) {
    static const struct option options[] = {{"op", required_argument, NULL, 'o'},
                                            {"dtype", required_argument, NULL, 'd'},
                                            {"from", required_argument, NULL, 'f'},
                                            {"to", required_argument, NULL, 't'},
                                            {"mib", required_argument, NULL, 'm'},
                                            {"exhaustive", no_argument, NULL, 'e'},
                                            {0}};
    const char *ops = "gemm,inverse,chain", *dtypes = "f32,f64,c64,c128";
    for (int letter = 0; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (letter == '?') return GT_FAIL(error, GT_INVALID, "%s", usage);
        if (letter == 'o') ops = optarg;
        if (letter == 'd') dtypes = optarg;
        if (letter == 'f') GT_TRY(values_whole("--from", optarg, INT16_MAX, &j->from, error));
        if (letter == 't') GT_TRY(values_whole("--to", optarg, INT16_MAX, &j->to, error));
        if (letter == 'm') GT_TRY(values_whole("--mib", optarg, INT16_MAX, &j->mib, error));
        if (letter == 'e') j->venue.is_exhaustive = true;
    }
    if (optind != argc - 1 || j->from < 1 || j->from > j->to)
        return GT_FAIL(error, GT_INVALID, "%s", usage);
    j->stem = argv[optind];
    GT_TRY(values_split(ops, &j->ops, error));
    return values_split(dtypes, &j->dtypes, error);
}

static gt_status scan_all(job *j, gt_error *error) {
    GT_TRY(gpu_find(&j->card, -1, error));
    if (!j->card.present)
        return GT_FAIL(error, GT_NO_GPU, "the scan needs a GPU: %s", j->card.absence.message);
    GT_TRY(gpu_start(&j->card, error));
    GT_TRY(timer_calibrate(&j->card, error));
    GT_TRY(venue_open(&j->venue, &j->card, error));
    j->scan.device = j->card.properties.name;
    for (size_t op = 0; op < j->ops.count; op++)
        for (size_t dtype = 0; dtype < j->dtypes.count; dtype++)
            GT_TRY(scan_series(j, j->ops.items[op], j->dtypes.items[dtype], error));
    scan_write_summary(stdout, &j->scan);
    return scan_write_files(&j->scan, j->stem, error);
}

int main(int argc, char **argv) {
    static job j = {.from = 2, .to = 256, .mib = 64};
    gt_error error = {""};
    if (parse(&j, argc, argv, &error) == GT_OK && scan_all(&j, &error) == GT_OK)
        return !scan_meets_bars(&j.scan);
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
