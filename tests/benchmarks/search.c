/* Replays the search on recorded spaces, and scores it: the best time in a space over the best that
 * it found. Usage: search DIR [SEEDS [FIRST_SEED]]
 *
 * Each DIR/NAME.csv has a column for each parameter, and `ms`, which is empty if that candidate
 * failed. A combination that has no row is not allowed. */
#include "harness/race/search.h"

#include "harness/util/alloc.h"
#include "harness/util/clock.h"

#include <dirent.h>
#include <errno.h>
#include <gputune/random.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = GT_MAX_PARAMS + 1, DEFAULT_SEEDS = 20, QUOTA_COUNT = 2 };
static const size_t QUOTAS[QUOTA_COUNT] = {100, 256};

typedef struct row {
    gt_candidate candidate;
    double ms;
    long line;
} row;

typedef struct recording {
    char *path;
    gt_variant variant;
    gt_param params[GT_MAX_PARAMS + 1];
    strings values[GT_MAX_PARAMS];
    int param_count, ms_column;
    row *rows; /* in the order of a walk */
    size_t count;
    double best_ms;
} recording;

typedef struct totals {
    double score, worst, seconds, longest_s;
    size_t batches, proposed;
} totals;

static __attribute__((format(printf, 1, 2), noreturn)) void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("bench-search: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

static double number_or_nan(const char *text) {
    char *end = NULL;
    const double number = strtod(text, &end);
    return end != text && !*end && isfinite(number) ? number : NAN;
}

/* Cuts the next field out of a line, without its quotes and the blanks round it. */
static char *next_field(char **rest) {
    char *field = *rest + strspn(*rest, " \t"), *from = field, *to = field;
    for (bool is_quoted = false; *from && (is_quoted || *from != ','); from++) {
        if (*from != '"' || (is_quoted && from[1] == '"' && ++from))
            *to++ = *from;
        else
            is_quoted = !is_quoted;
    }
    *rest = *from ? from + 1 : NULL;
    while (to > field && strchr(" \t", to[-1])) to--;
    *to = '\0';
    return field;
}

static void read_header(recording *r, char **fields, int count) {
    r->ms_column = -1;
    for (int i = 0; i < count; i++)
        if (strcmp(fields[i], "ms") == 0) r->ms_column = i;
    if (r->ms_column < 0 || count < 2)
        fail("%s: the first line must name the parameters and `ms`, with commas between", r->path);
    for (int i = 0; i < count; i++)
        if (i != r->ms_column) r->params[r->param_count++].name = xstrdup(fields[i]);
}

static int index_of(strings *values, const char *text) {
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(values->items[i], text) == 0) return (int)i;
    strings_add(values, text);
    return (int)values->count - 1;
}

static void read_row(recording *r, char **fields, int count, long line) {
    if (count != r->param_count + 1)
        fail("%s:%ld: expected %d fields, found %d", r->path, line, r->param_count + 1, count);
    const char *time = fields[r->ms_column];
    row *added = PUSH(r->rows, r->count);
    *added = (row){{.variant = &r->variant}, *time ? number_or_nan(time) : INFINITY, line};
    if (!(added->ms > 0))
        fail("%s:%ld: ms must be a positive number or empty, not '%s'", r->path, line, time);
    r->best_ms = fmin(r->best_ms, added->ms);
    for (int i = 0; i < r->param_count; i++)
        added->candidate.choice[i] = index_of(&r->values[i], fields[i + (i >= r->ms_column)]);
}

static void read_file(recording *r) {
    FILE *file = fopen(r->path, "r");
    if (!file) fail("%s: %s", r->path, strerror(errno));
    char *text = NULL, *fields[MOST_COLUMNS];
    size_t size = 0;
    for (long line = 1; getline(&text, &size, file) >= 0; line++) {
        char *rest = text + (line == 1 && strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
        rest[strcspn(rest, "\r\n")] = '\0';
        if (!rest[strspn(rest, " \t")]) continue;
        int count = 0;
        while (rest && count < MOST_COLUMNS) fields[count++] = next_field(&rest);
        if (rest) fail("%s:%ld: more than %d parameters", r->path, line, GT_MAX_PARAMS);
        if (r->param_count)
            read_row(r, fields, count, line);
        else
            read_header(r, fields, count);
    }
    if (ferror(file)) fail("%s: %s", r->path, strerror(errno));
    fclose(file);
    free(text);
}

static int by_number(const void *left, const void *right) {
    const double a = number_or_nan(*(char *const *)left), b = number_or_nan(*(char *const *)right);
    return (a > b) - (a < b);
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Sorts the values, so that the order of the rows, which may be by time, tells the search nothing.
 */
static void declare_values(recording *r, int param) {
    strings *found = &r->values[param], sorted = {0};
    bool is_numeric = true;
    for (size_t i = 0; i < found->count; i++) {
        strings_add(&sorted, found->items[i]);
        is_numeric = is_numeric && !isnan(number_or_nan(found->items[i]));
    }
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, is_numeric ? by_number : by_text);
    for (row *each = r->rows; each < r->rows + r->count; each++)
        each->candidate.choice[param] =
            index_of(&sorted, found->items[each->candidate.choice[param]]);
    strings_clear(found);
    *PUSH(sorted.items, sorted.count) = NULL;
    *found = sorted;
    r->params[param].values = (const char *const *)found->items;
}

/* How many parameters agree before the first that does not. */
static int agreement(const gt_candidate *a, const gt_candidate *b) {
    int count = 0;
    while (count < GT_MAX_PARAMS && a->choice[count] == b->choice[count]) count++;
    return count;
}

static int by_choices(const void *left, const void *right) {
    const gt_candidate *a = left, *b = right;
    const int i = agreement(a, b);
    return i == GT_MAX_PARAMS ? 0 : a->choice[i] - b->choice[i];
}

/* The first row that is not before the candidate, or else the last. */
static const row *nearest_row(const recording *r, const gt_candidate *candidate) {
    size_t low = 0, high = r->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (by_choices(&r->rows[middle], candidate) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &r->rows[low];
}

/* It reads no further than it must, so that a walk can prune a large space. */
static bool has_row(const gt_candidate *candidate) {
    const recording *r = candidate->variant->context;
    const row *near = nearest_row(r, candidate);
    const int after = agreement(&near->candidate, candidate),
              before = near > r->rows ? agreement(&near[-1].candidate, candidate) : 0;
    for (int i = 0; i < r->param_count && (i <= after || i <= before); i++)
        candidate_note_read(candidate, i);
    return after == GT_MAX_PARAMS;
}

static void load(recording *r, const char *folder, const char *name) {
    *r =
        (recording){.path = xformat("%s/%s", folder, name),
                    .variant = {.name = name, .params = r->params, .allows = has_row, .context = r},
                    .best_ms = INFINITY};
    read_file(r);
    if (!r->rows || isinf(r->best_ms)) fail("%s: no row has a time", r->path);
    for (int i = 0; i < r->param_count; i++) declare_values(r, i);
    qsort(r->rows, r->count, sizeof *r->rows, by_choices);
    for (const row *each = r->rows + 1; each < r->rows + r->count; each++)
        if (by_choices(each - 1, each) == 0)
            fail("%s:%ld: the same parameters as line %ld", r->path, each->line, each[-1].line);
}

static void unload(recording *r) {
    for (int i = 0; i < r->param_count; i++) {
        free((char *)r->params[i].name);
        strings_clear(&r->values[i]);
    }
    FREE_EACH(r->path, r->rows);
}

/* As a sweep does it: a space that fits the quota is tried whole, and a search starts from the
 * first candidate and hears each batch's times before it proposes the next. */
static double replay(const recording *r, size_t quota, uint64_t seed, totals *sum) {
    if (r->count <= quota) return 1;
    search s = {.quota = quota, .seed = gt_random_bits(seed, 0)};
    PUSH(s.spaces, s.space_count)->origin.variant = &r->variant;
    gt_candidate batch[MOST_PROPOSED] = {r->rows[0].candidate};
    double found_ms = INFINITY;
    size_t evaluations = 0;
    for (size_t count = 1; count > 0;) {
        for (size_t i = 0; i < count; i++, evaluations++) {
            const row *tried = nearest_row(r, &batch[i]);
            if (by_choices(tried, &batch[i]) != 0) fail("%s: the search left the space", r->path);
            search_note(&s, &batch[i], tried->ms / 1e3);
            found_ms = fmin(found_ms, tried->ms);
        }
        const double began = clock_now();
        count = search_propose(&s, batch);
        const double seconds = clock_now() - began;
        sum->seconds += seconds;
        sum->longest_s = fmax(sum->longest_s, seconds);
        sum->batches += count > 0;
        sum->proposed += count;
    }
    if (evaluations != quota) fail("%s: the search tried %zu of %zu", r->path, evaluations, quota);
    search_clear(&s);
    return r->best_ms / found_ms;
}

static int is_csv(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && extension && strcmp(extension, ".csv") == 0;
}

static uint64_t count_from(const char *text, const char *what) {
    const double number = number_or_nan(text);
    if (!(number >= 1 && number <= 1e9) || number != floor(number))
        fail("%s must be a positive whole number, not '%s'", what, text);
    return (uint64_t)number;
}

static void score_space(const recording *r, uint64_t first, uint64_t seeds, totals *sums) {
    printf("%-32s %7zu candidates", r->variant.name, r->count);
    for (int q = 0; q < QUOTA_COUNT; q++) {
        double score = 0;
        for (uint64_t seed = first; seed < first + seeds; seed++)
            score += replay(r, QUOTAS[q], seed, &sums[q]) / (double)seeds;
        printf("  %.4f after %zu", score, QUOTAS[q]);
        sums[q].score += score;
        sums[q].worst = fmin(sums[q].worst, score);
    }
    putchar('\n');
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 4 || !*argv[1])
        fail("name a folder of recorded spaces: make bench-search SPACES=DIR [SEEDS=N]");
    const uint64_t seeds = argc > 2 ? count_from(argv[2], "SEEDS") : DEFAULT_SEEDS,
                   first = argc > 3 ? count_from(argv[3], "FIRST_SEED") : 1;
    struct dirent **files = NULL;
    const int count = scandir(argv[1], &files, is_csv, alphasort);
    if (count <= 0) fail("%s: %s", argv[1], count < 0 ? strerror(errno) : "it has no .csv file");
    recording *spaces = xcalloc((size_t)count, sizeof *spaces);
    for (int i = 0; i < count; i++) load(&spaces[i], argv[1], files[i]->d_name);

    totals sums[QUOTA_COUNT] = {{.worst = 1}, {.worst = 1}};
    for (int i = 0; i < count; i++) {
        score_space(&spaces[i], first, seeds, sums);
        unload(&spaces[i]);
        free(files[i]);
    }
    for (int q = 0; q < QUOTA_COUNT; q++)
        if (sums[q].batches)
            printf(
                "To %zu, a batch has %.1f candidates and takes %.1f ms to propose (%.0f at most)\n",
                QUOTAS[q], (double)sums[q].proposed / (double)sums[q].batches,
                1e3 * sums[q].seconds / (double)sums[q].batches, 1e3 * sums[q].longest_s);
    for (int q = 0; q < QUOTA_COUNT; q++)
        printf("evaluations=%zu mean=%.4f worst=%.4f\n", QUOTAS[q], sums[q].score / count,
               sums[q].worst);
    FREE_EACH(spaces, files);
    return EXIT_SUCCESS;
}
