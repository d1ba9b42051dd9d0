/* A call is one line, such as
 *   [...][cublasLt][77][Trace][cublasLtMatmul] A=0X7F Adesc=[type=R_16F rows=64 cols=8 ld=64] ...
 * cuBLAS's own products come through functions with names such as cublasLtHSHMatmul. */
#include "harness/definitions/config/cublaslt_log.h"

#include "harness/definitions/config/group.h"
#include "harness/definitions/config/values.h"

#include <gputune/text.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 31, LARGEST_SIZE = 1 << 30 };

typedef struct word {
    char text[LONGEST_WORD + 1];
} word;

static bool is(word w, const char *text) { return strcmp(w.text, text) == 0; }

/* The text from "NAME=[" to its bracket, which is empty if the line lacks either. */
typedef struct record {
    const char *start;
    size_t length;
} record;

static record record_named(const char *line, const char *opening) {
    const char *start = strstr(line, opening), *end = start ? strchr(start, ']') : NULL;
    return end ? (record){start, (size_t)(end - start)} : (record){line, 0};
}

/* The value of `key`, which ends in '='. Only letters, digits and '_' get into it. */
static word field(record from, const char *key, const char *absent) {
    const char *at = from.start, *end = from.start + from.length;
    while ((at = memmem(at, (size_t)(end - at), key, strlen(key))) && !strchr(" [", at[-1])) at++;
    word out = {""};
    (void)sscanf(at ? at + strlen(key) : absent, "%31[A-Za-z0-9_]", out.text);
    return out;
}

typedef struct matrix {
    word type, order;
    int64_t rows, columns, ld, batch;
} matrix;

static bool read_size(record from, const char *key, const char *absent, int64_t *out) {
    return values_whole(key, field(from, key, absent).text, INT64_C(1) << 53, out, NULL) == GT_OK;
}

static bool read_matrix(const char *line, const char *opening, matrix *out) {
    const record from = record_named(line, opening);
    *out = (matrix){.type = field(from, "type=", ""), .order = field(from, "order=", "ORDER_COL")};
    return read_size(from, "rows=", "", &out->rows) &&
           read_size(from, "cols=", "", &out->columns) && read_size(from, "ld=", "", &out->ld) &&
           read_size(from, "batchCount=", "1", &out->batch);
}

static bool is_row_major(const matrix *of) { return is(of->order, "ORDER_ROW"); }

static int64_t width_of(const matrix *of) { return is_row_major(of) ? of->columns : of->rows; }

static bool has_plain_layout(const matrix *of) {
    return (is_row_major(of) || is(of->order, "ORDER_COL")) && of->rows > 0 && of->columns > 0 &&
           of->batch > 0 && of->ld >= width_of(of) && of->rows <= LARGEST_SIZE &&
           of->columns <= LARGEST_SIZE && of->batch <= LARGEST_SIZE && of->ld <= LARGEST_SIZE;
}

static bool has_shape(const matrix *of, bool is_transposed, int64_t rows, int64_t columns) {
    return of->rows == (is_transposed ? columns : rows) &&
           of->columns == (is_transposed ? rows : columns);
}

static const char *dtype_of(const matrix *a, const matrix *b, const matrix *d, word compute) {
    static const char *const known[][3] = {{"R_64F", "R_64F", "f64"},
                                           {"R_32F", "R_32F", "f32"},
                                           {"R_16F", "R_16F", "f16"},
                                           {"R_16BF", "R_16BF", "bf16"},
                                           {"R_8F_E4M3", "R_16BF", "fp8"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (is(a->type, known[i][0]) && is(b->type, known[i][0]) && is(d->type, known[i][1]))
            return is(a->type, "R_32F") && strstr(compute.text, "TF32") ? "tf32" : known[i][2];
    return NULL;
}

/* NULL for those of training, which write more than C. */
static const char *axes_of_epilogue(word epilogue) {
    static const char *const known[][2] = {{"EPILOGUE_DEFAULT", ""},
                                           {"EPILOGUE_BIAS", " bias=random"},
                                           {"EPILOGUE_RELU", " activation=relu"},
                                           {"EPILOGUE_GELU", " activation=gelu"},
                                           {"EPILOGUE_RELU_BIAS", " bias=random activation=relu"},
                                           {"EPILOGUE_GELU_BIAS", " bias=random activation=gelu"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (is(epilogue, known[i][0])) return known[i][1];
    return NULL;
}

static void add_leading_dimension(char **axes, const char *axis, const matrix *of) {
    if (of->ld > width_of(of)) xappend(axes, " %s=%" PRId64, axis, of->ld);
}

static logged_call left_out(char *reason) { return (logged_call){reason, false, 1}; }

static logged_call read_call(const char *line) {
    matrix factors[2], d;
    const record operation = record_named(line, "computeDesc=[");
    if (!read_matrix(line, "Adesc=[", &factors[0]) || !read_matrix(line, "Bdesc=[", &factors[1]) ||
        !read_matrix(line, "Ddesc=[", &d) || operation.length == 0)
        return left_out(xstrdup("a line that is cut short or damaged"));
    const word epilogue = field(operation, "epilogue=", "EPILOGUE_DEFAULT");
    const char *dtype =
                   dtype_of(&factors[0], &factors[1], &d, field(operation, "computeType=", "")),
               *finish = axes_of_epilogue(epilogue);
    if (!dtype)
        return left_out(xformat("%s times %s into %s", factors[0].type.text, factors[1].type.text,
                                d.type.text));
    if (!finish) return left_out(xstrdup(epilogue.text));
    if (!has_plain_layout(&factors[0]) || !has_plain_layout(&factors[1]) || !has_plain_layout(&d))
        return left_out(xstrdup("a matrix that is empty, tiled or too large"));

    const bool is_transposed[] = {!is(field(operation, "transa=", "OP_N"), "OP_N"),
                                  !is(field(operation, "transb=", "OP_N"), "OP_N")};
    const int64_t k = is_transposed[0] ? factors[0].rows : factors[0].columns;
    if (!has_shape(&factors[0], is_transposed[0], d.rows, k) ||
        !has_shape(&factors[1], is_transposed[1], k, d.columns))
        return left_out(xstrdup("matrices whose sizes do not agree"));
    /* A column-major D is the transpose of our C, so its factors change places. */
    const int a = !is_row_major(&d), b = !a;
    char *axes =
        xformat("m=%" PRId64 " n=%" PRId64 " k=%" PRId64, a ? d.columns : d.rows, width_of(&d), k);
    if (d.batch > 1) xappend(&axes, " batch=%" PRId64, d.batch);
    xappend(&axes, " dtype=%s", dtype);
    if (is_transposed[a] != (is_row_major(&factors[a]) != is_row_major(&d)))
        xappend(&axes, " transa=t");
    if (is_transposed[b] != (is_row_major(&factors[b]) != is_row_major(&d)))
        xappend(&axes, " transb=t");
    add_leading_dimension(&axes, "lda", &factors[a]);
    add_leading_dimension(&axes, "ldb", &factors[b]);
    add_leading_dimension(&axes, "ldc", &d);
    xappend(&axes, "%s", finish);
    return (logged_call){axes, true, 1};
}

/* `places` is a hash table of where each text is among the calls. */
static gt_status count_call(const char *line, json_t *places, logged_calls *calls,
                            gt_error *error) {
    const char *function = strstr(line, "[Trace][cublasLt"),
               *end = function ? strstr(function, "] ") : NULL;
    if (!end || strncmp(end - strlen("Matmul"), "Matmul", strlen("Matmul")) != 0) return GT_OK;
    const logged_call call = read_call(end);
    const json_t *known = json_object_get(places, call.text);
    if (known) {
        calls->items[json_integer_value(known)].count++;
        free(call.text);
        return GT_OK;
    }
    *PUSH(calls->items, calls->count) = call;
    if (json_object_set_new(places, call.text, json_integer((json_int_t)calls->count - 1)) != 0)
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    return check_case_count((double)calls->count, error);
}

static gt_status count_calls(const char *path, logged_calls *out, gt_error *error) {
    gt_lines *lines = NULL;
    if (gt_lines_open(path, &lines, error) != GT_OK)
        return GT_CONTEXT(error, GT_INVALID, "%s", path);
    json_t *places = json_object();
    char *line = NULL;
    gt_status status = GT_OK;
    while (status == GT_OK && (status = gt_lines_next(lines, &line, error)) == GT_OK && line)
        status = count_call(line, places, out, error);
    if (status != GT_OK) gt_error_prefix(error, "%s:%ld", path, gt_lines_number(lines));
    json_decref(places);
    gt_lines_close(lines);
    return status;
}

gt_status cublaslt_log_read(const char *path, logged_calls *out, gt_error *error) {
    GT_TRY(count_calls(path, out, error));
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i].is_product) return GT_OK;
    if (out->count)
        return GT_FAIL(error, GT_INVALID, "%s: matmul has none of its products; the first is %s",
                       path, out->items->text);
    return GT_FAIL(error, GT_INVALID,
                   "%s: it has no [Trace] lines, which give the products' shapes; run your program "
                   "with CUBLASLT_LOG_LEVEL=2 and no CUBLASLT_LOG_MASK",
                   path);
}

void logged_calls_clear(logged_calls *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i].text);
    free(list->items);
    *list = (logged_calls){0};
}
