/* Seeded properties of our parsers: what is written reads back in any ordinary form, and a damaged
 * file is refused or read soundly. */
#include "harness/definitions/config/config.h"
#include "harness/library/core/text.h"
#include "harness/library/dispatch/read.h"
#include "tests/fuzz/readers.h"
#include "tests/support/test.h"
#include "variants/fit/csv/numerals.h"
#include "variants/fit/csv/table.h"

#include <glob.h>

enum { TRIALS = 300, MUTANTS = 1500, LONGEST = 4096 };

static uint64_t draws;

static size_t below(size_t limit) { return limit ? gt_random_bits(11, draws++) % limit : 0; }

static const char *one_of(const char *const *items, size_t count) { return items[below(count)]; }
#define ONE_OF(...)                                                                                \
    one_of((const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__})))

static double any_number(void) {
    return ldexp(gt_random_uniform(12, draws++), (int)below(120) - 60);
}

/* Saves `text`, which it frees, with any line end, perhaps a BOM, and a name with a space and an
 * accent. */
static const char *saved_somehow(char *text) {
    static const char PATH[] = "donn\u00E9es 1";
    const char *end = ONE_OF("\n", "\r\n", "\r");
    const bool ends_well = below(2);
    FILE *file = fopen(PATH, "we");
    assert_non_null(file);
    fputs(ONE_OF("", "\xEF\xBB\xBF"), file);
    for (const char *c = text; *c; c++) {
        if (*c != '\n')
            fputc(*c, file);
        else if (c[1] || ends_well)
            fputs(end, file);
    }
    assert_int_equal(fclose(file), 0);
    free(text);
    return PATH;
}

TEST(numbers_read_as_strtod_reads_them) {
    for (int i = 0; i < 300000; i++) {
        char text[64];
        /* Half way between two doubles is where a second rounding would show. */
        const double value = any_number();
        const long double near_half = ((long double)value + nextafter(value, 0)) / 2;
        snprintf(text, sizeof text, below(2) ? "%.*Lg" : "%.*LE", i % 2 ? 19 : (int)below(21),
                 i % 2 ? near_half : value);
        double found = 0;
        REQUIRE(gt_text_number(text, &found) && found == strtod(text, NULL), "%s reads as %.17g",
                text, found);
        REQUIRE(numeral_read(text, '.', &found) && found == strtod(text, NULL),
                "%s reads as %.17g in CSV", text, found);
    }
    static const char *const bad[] = {"", "-", "1e", "1e+", "1.2.3", "1 ", "e5", "1,5"};
    for (size_t i = 0; i < COUNT(bad); i++) assert_false(gt_text_number(bad[i], &(double){0}));
}

TEST(any_matrix_market_file_reads_back) {
    for (int trial = 0; trial < TRIALS; trial++) {
        double dense[6][6] = {{0}};
        const size_t n = 1 + below(6), count = below(12);
        const bool symmetric = below(2);
        char *text = xformat("%s %s\n%s%zu %zu %zu%s\n",
                             ONE_OF("%%MatrixMarket matrix coordinate real",
                                    " %%MATRIXMARKET  Matrix\tCoordinate REAL"),
                             symmetric ? "symmetric" : "General", ONE_OF("", "% a note\n\n"), n, n,
                             count, ONE_OF("", "e0", ".0"));
        for (size_t i = 0; i < count; i++) {
            const size_t row = below(n), column = below(symmetric ? row + 1 : n);
            const double value = (double)below(2000) / 8 - 125; /* so that sums are exact */
            dense[row][column] += value;
            if (symmetric && row != column) dense[column][row] += value;
            xappend(&text, "%s%zu%s%zu %.8E%s\n", ONE_OF("", " ", "\n"), row + 1,
                    ONE_OF(" ", "\t", "   "), column + 1, value, ONE_OF("", " "));
        }
        gt_operand a;
        OK(gt_matrix_market_read(saved_somehow(text), &a, &why));
        const int32_t *starts = a.data[GT_ROW_STARTS], *columns = a.data[GT_COLUMNS];
        for (size_t row = 0; row < n; row++) {
            for (int32_t i = starts[row]; i < starts[row + 1]; i++)
                dense[row][columns[i]] -= gt_real_at(a.data[GT_VALUES], false, i);
            for (size_t column = 0; column < n; column++) NEAR(dense[row][column], 0, 0);
        }
        gt_matrix_market_free(&a);
    }
}

TEST(any_npy_file_reads_back) {
    for (int trial = 0; trial < TRIALS; trial++) {
        static double written[2 * 256], read[2 * 256];
        int64_t shape[GT_MAX_RANK];
        for (int i = 0; i < GT_MAX_RANK; i++) shape[i] = 1 + (int64_t)below(4);
        const gt_operand array =
            gt_dense((gt_dtype)below(4), GT_HOST, (int)below(GT_MAX_RANK + 1), shape, written);
        gt_random_fill(&array, gt_random_normal, (uint64_t)trial);
        FILE *out = fopen("a.npy", "we");
        assert_non_null(out);
        OK(gt_npy_write(&array, out, &why));
        assert_int_equal(fclose(out), 0);
        gt_npy *file = NULL;
        OK(gt_npy_open("a.npy", &file, &why));
        assert_true(gt_operand_same_layout(gt_npy_layout(file), &array));
        OK(gt_npy_read(file, 0, (int64_t)(gt_operand_bytes(&array) / gt_dtype_size(array.dtype)),
                       array.dtype, read, &why));
        assert_memory_equal(read, written, gt_operand_bytes(&array));
        gt_npy_close(file);
    }
}

TEST(any_csv_file_reads_back) {
    need_libcsv();
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[40][4];
        const int rows = 5 + (int)below(35), columns = 2 + (int)below(3);
        const char *mark = ONE_OF(",", ";", "\t"), *quote = ONE_OF("", "\"", " ");
        const bool has_commas = *mark == ';' && below(2);
        char *text = xstrdup(ONE_OF("", "Daily returns\n\n"));
        for (int column = 0; column < columns; column++)
            xappend(&text, "series%d%s", column, column + 1 < columns ? mark : "\n");
        for (int i = 0; i < rows * columns; i++) {
            char cell[32];
            snprintf(cell, sizeof cell, "%.*g", 8 + (int)below(10), any_number());
            values[i / columns][i % columns] = strtod(cell, NULL);
            if (has_commas && strchr(cell, '.')) *strchr(cell, '.') = ',';
            xappend(&text, "%s%s%s%s", quote, cell, quote, (i + 1) % columns ? mark : "\n");
        }
        csv_table table = {0};
        OK(csv_table_read(saved_somehow(text), &(csv_settings){0}, &table, &why));
        assert_int_equal(table.rows, rows);
        assert_int_equal(table.columns, columns);
        assert_string_equal(table.names[1], "series1");
        for (int i = 0; i < rows * columns; i++)
            NEAR(table.values[i], values[i % rows][i / rows], 0);
        csv_table_clear(&table);
    }
}

TEST(any_config_reads_back) {
    for (int trial = 0; trial < TRIALS; trial++) {
        const size_t first = 1 + below(9), step = 1 + below(9), count = 1 + below(5);
        const char *pad = ONE_OF("", " ", "\t ");
        char *text = xformat("%s%s[%sa b%s]\n%s%s=%s%s\n", ONE_OF("", "; note\n\n"), pad, pad, pad,
                             ONE_OF("op", "OP"), pad, pad, ONE_OF("gemm", "GEMM", "\"gemm\""));
        xappend(&text, "%s%s =%s", pad, ONE_OF("batch", "Batch"), pad);
        const bool is_range = below(2);
        if (is_range)
            xappend(&text, "%zue2..%zu:+%zu", first, 100 * (first + step * (count - 1)),
                    100 * step);
        for (size_t i = 0; i < count && !is_range; i++)
            xappend(&text, "%s%s%zu%s", i ? "," : "", pad, first + step * i,
                    ONE_OF("00", "e2", "00.0", "E+02"));
        xappend(&text, "%s\n", ONE_OF("", " # note", " "));
        groups read = {0};
        OK(config_read(builtins(), saved_somehow(text), &read, &why));
        assert_string_equal(read.items->name, "a b");
        assert_string_equal(read.items->axes->axis->name, "batch");
        assert_int_equal(read.items->axes->values.count, count);
        for (size_t i = 0; i < count; i++)
            NEAR(strtod(read.items->axes->values.items[i], NULL),
                 100.0 * (double)(first + step * i), 0);
        groups_clear(&read);
    }
}

/* Each entry's key is its place, and the lookup must find what a plain scan does. */
TEST(any_table_reads_back_and_gives_the_nearest_entry) {
    for (int trial = 0; trial < TRIALS; trial++) {
        double sizes[61][2];
        const size_t count = 1 + below(60);
        char *text = xstrdup("{\"format\": \"gputune-table\", \"version\": 1, \"later\": [], "
                             "\"device\": \"\", \"entries\": [\n");
        for (size_t i = 0; i <= count; i++)
            sizes[i][0] = 1 + (double)below(40), sizes[i][1] = 1 + (double)below(1U << below(16));
        for (size_t i = 0; i < count; i++)
            xappend(&text,
                    "%s{\"op\": \"gemm\", \"key\": \"%zu\", \"axes\": {\"%s\": %.0f, \"batch\": "
                    "%.0f%s, \"dtype\": \"%s\"}, \"winner\": {\"variant\": \"cublas-batched\", "
                    "\"params\": \"\"}}\n",
                    i ? "," : "", i, ONE_OF("n", "N"), sizes[i][0], sizes[i][1],
                    ONE_OF("", "e0", ".0"), ONE_OF("f32", "F32"));
        xappend(&text, "]}\n");
        json_t *document = NULL;
        gt_table *table = NULL;
        gt_case *spec = NULL;
        gt_pick pick;
        OK(table_parse(saved_somehow(text), &document, &why));
        OK(table_bind(builtins(), document, &table, &why));
        OK(gt_case_parse(builtins(), "gemm", &spec, &why));
        OK(gt_case_set_number(spec, "n", sizes[count][0], &why));
        OK(gt_case_set_number(spec, "batch", sizes[count][1], &why));
        assert_int_equal(gt_table_lookup(table, spec, NULL, &pick, 1), 1);
        double least = INFINITY, distances[60];
        for (size_t i = 0; i < count; i++) {
            distances[i] = 3 * fabs(log(sizes[i][0] / sizes[count][0])) +
                           fabs(log(sizes[i][1] / sizes[count][1])) +
                           1.5 * (sizes[i][0] < sizes[count][0]);
            least = fmin(least, distances[i]);
        }
        NEAR(distances[strtol(pick.entry, NULL, 10)], least, 1e-4);
        NEAR(pick.distance, least, 1e-4);
        gt_case_free(spec);
        gt_table_free(table);
        json_decref(document);
    }
}

static size_t mutate(char *text, size_t size) {
    const size_t at = below(size + 1), gone = below(3) ? below(2) : below(size - at + 1) % 40,
                 kept = at + gone < size ? size - at - gone : 0;
    const char byte[] = {(char)(1 + below(255)), 0};
    const char *added = ONE_OF("", "", byte, "\n", " ", ",", "\"", "-", "0", "9", "..", "1e308",
                               "2147483648", "99999999999999999999", "nan");
    if (size + strlen(added) >= LONGEST || below(30) == 0) return at;
    memmove(text + at + strlen(added), text + size - kept, kept);
    for (size_t i = 0; added[i]; i++) text[at + i] = added[i];
    return at + strlen(added) + kept;
}

static void survives_damage(const char *name, exercise *reader) {
    char pattern[4096];
    glob_t seeds;
    int accepted = 0;
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/seeds/%s/*", getenv("TEST_ROOT"), name);
    assert_int_equal(glob(pattern, 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        REQUIRE(reader(seeds.gl_pathv[i]), "%s is refused", seeds.gl_pathv[i]);
    for (int i = 0; i < MUTANTS; i++) {
        char text[LONGEST];
        FILE *in = fopen(seeds.gl_pathv[below(seeds.gl_pathc)], "re"), *out = fopen("mutant", "we");
        REQUIRE(in && out, "cannot copy a seed");
        size_t size = fread(text, 1, sizeof text, in);
        for (size_t edits = 1 + below(3); edits > 0; edits--) size = mutate(text, size);
        REQUIRE(fwrite(text, 1, size, out) == size && fclose(out) == 0 && fclose(in) == 0,
                "cannot copy a seed");
        accepted += reader("mutant");
    }
    globfree(&seeds);
    assert_in_range(accepted, MUTANTS / 100, MUTANTS - MUTANTS / 100);
}

TEST(a_damaged_config_is_refused_or_sound) { survives_damage("config", exercise_config); }

TEST(a_damaged_definition_is_refused_or_sound) {
    survives_damage("definitions", exercise_definitions);
}

TEST(a_damaged_table_is_refused_or_sound) { survives_damage("table", exercise_table); }

TEST(a_damaged_matrix_is_refused_or_sound) {
    survives_damage("matrix_market", exercise_matrix_market);
}

TEST(a_damaged_npy_file_is_refused_or_sound) { survives_damage("npy", exercise_npy); }

TEST(a_damaged_npz_file_is_refused_or_sound) { survives_damage("npz", exercise_npz); }

TEST(a_damaged_csv_file_is_refused_or_sound) {
    need_libcsv();
    survives_damage("csv", exercise_csv);
}

TEST(a_damaged_log_is_refused_or_sound) { survives_damage("cublaslt_log", exercise_cublaslt_log); }

RUN_TESTS(CASE(numbers_read_as_strtod_reads_them), CASE(any_matrix_market_file_reads_back),
          CASE(any_npy_file_reads_back), CASE(any_csv_file_reads_back), CASE(any_config_reads_back),
          CASE(any_table_reads_back_and_gives_the_nearest_entry),
          CASE(a_damaged_config_is_refused_or_sound),
          CASE(a_damaged_definition_is_refused_or_sound), CASE(a_damaged_table_is_refused_or_sound),
          CASE(a_damaged_matrix_is_refused_or_sound), CASE(a_damaged_npy_file_is_refused_or_sound),
          CASE(a_damaged_npz_file_is_refused_or_sound),
          CASE(a_damaged_csv_file_is_refused_or_sound), CASE(a_damaged_log_is_refused_or_sound))
