/* The definition of quadform. */
#include <gputune/npy.h>

#include "variants/common/answer_file.h"
#include "variants/common/batch_file.h"
#include "variants/quadform/check.h"
#include "variants/quadform/inputs.h"
#include "variants/quadform/quadform.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MEMBERS = 1 << 24 };

static void lay_out(gt_dtype dtype, int64_t d, int64_t vectors, int64_t matrices, bool wants_table,
                    gt_operand *out) {
    out[QUADFORM_Q] = gt_dense(dtype, GT_HOST, 3, (int64_t[]){matrices, d, d}, NULL);
    out[QUADFORM_W] = gt_dense(dtype, GT_HOST, 2, (int64_t[]){vectors, d}, NULL);
    out[QUADFORM_VALUES] = gt_dense(real_dtype(dtype), GT_HOST, wants_table ? 2 : 1,
                                    (int64_t[]){vectors, matrices}, NULL);
    out[QUADFORM_INDEX] =
        gt_dense(GT_I32, GT_HOST, 1, (int64_t[]){wants_table ? 0 : vectors}, NULL);
}

static gt_status validate(const gt_operand *operands, gt_error *error) {
    const forms f = forms_of(operands);
    bool fits = operands->dtype != GT_I32 && f.d >= 1 && f.d <= LARGEST_D && f.vectors >= 1 &&
                f.vectors <= MOST_MEMBERS && f.matrices >= 1 && f.matrices <= MOST_MEMBERS;
    gt_operand expected[QUADFORM_INDEX + 1];
    if (fits) lay_out(operands->dtype, f.d, f.vectors, f.matrices, f.wants_table, expected);
    for (int i = 0; fits && i <= QUADFORM_INDEX; i++)
        fits = gt_operand_same_layout(&operands[i], &expected[i]);
    if (fits) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "quadform takes q (matrices, d, d) and w (vectors, d) of one dtype, with d up "
                   "to %d; then real values (vectors) "
                   "and i32 indices (vectors), or real values (vectors, matrices) and no indices",
                   LARGEST_D);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    const gt_case *spec = problem->spec;
    lay_out(gt_case_dtype(spec), gt_case_int(spec, "d"), gt_case_int(spec, "vectors"),
            gt_case_int(spec, "matrices"), gt_case_is(spec, "output", "full"), problem->operands);
    const forms f = forms_of(problem->operands);
    problem->flops = 2 * (double)f.vectors * (double)f.matrices * packed_length(&f);
    for (int i = 0; i <= QUADFORM_INDEX; i++)
        problem->bytes += (double)gt_operand_bytes(&problem->operands[i]);
    problem->reference_bytes = quadform_reference_bytes(problem->operands);
    return gt_case_text(spec, "q") ? batch_files_open(problem, QUADFORM_W + 1, error) : GT_OK;
}

static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    (void)features;
    const forms f = forms_of(operands);
    GT_TRY(gt_case_set_number(spec, "d", f.d, error));
    GT_TRY(gt_case_set_number(spec, "vectors", (double)f.vectors, error));
    GT_TRY(gt_case_set_number(spec, "matrices", (double)f.matrices, error));
    GT_TRY(gt_case_set(spec, "output", f.wants_table ? "full" : "max", error));
    return gt_case_set(spec, "dtype", gt_dtype_name(operands->dtype), error);
}

static void write_csv(const forms *f, bool single, FILE *file) {
    fputs(f->wants_table ? "vector,matrix,value\n" : "vector,value,index\n", file);
    for (int64_t vector = 0; vector < f->vectors; vector++) {
        if (!f->wants_table)
            fprintf(file, "%" PRId64 ",%.17g,%d\n", vector, gt_real_at(f->values, single, vector),
                    f->index[vector]);
        for (int64_t matrix = 0; matrix < f->matrices && f->wants_table; matrix++)
            fprintf(file, "%" PRId64 ",%" PRId64 ",%.17g\n", vector, matrix,
                    gt_real_at(f->values, single, vector * f->matrices + matrix));
    }
}

/* In .npy, maxima are (vectors, 2) in f64: the value, and the index. */
static gt_status write_answer(const gt_problem *problem, const gt_operand *operands,
                              const char *extension, FILE *file, gt_error *error) {
    (void)problem;
    const forms f = forms_of(operands);
    const bool single = gt_dtype_is_single(operands->dtype);
    if (strcmp(extension, ".csv") == 0) {
        write_csv(&f, single, file);
        return GT_OK;
    }
    const gt_named_array outputs[] = {
        {.name = "values", .array = operands[QUADFORM_VALUES]},
        {.name = "index", .array = operands[QUADFORM_INDEX], .is_index = true}};
    if (holds_named_arrays(extension))
        return gt_array_file_write(outputs, f.wants_table ? 1 : 2, extension, file, error);
    if (f.wants_table) return gt_npy_write(&operands[QUADFORM_VALUES], file, error);
    double *pairs = malloc(2 * (size_t)f.vectors * sizeof *pairs);
    if (!pairs) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (int64_t vector = 0; vector < f.vectors; vector++) {
        pairs[2 * vector] = gt_real_at(f.values, single, vector);
        pairs[2 * vector + 1] = f.index[vector];
    }
    const gt_operand both = gt_dense(GT_F64, GT_HOST, 2, (int64_t[]){f.vectors, 2}, pairs);
    const gt_status status = gt_npy_write(&both, file, error);
    free(pairs);
    return status;
}

const gt_op quadform_op = {
    BUILT_IN_OP,
    .name = "quadform",
    .description = "w^H Q w for many vectors and many matrices, and its maximum",
    .axes =
        (const gt_axis[]){
            {.name = "d",
             .description = "the length of a vector",
             .type = GT_AXIS_INT,
             .preset = "16",
             .min = 1,
             .max = LARGEST_D,
             .match = GT_MATCH_ROUND_UP},
            {.name = "vectors",
             .description = "how many w",
             .type = GT_AXIS_INT,
             .preset = "1000",
             .min = 1,
             .max = MOST_MEMBERS},
            {.name = "matrices",
             .description = "how many Q",
             .type = GT_AXIS_INT,
             .preset = "2000",
             .min = 1,
             .max = MOST_MEMBERS},
            {.name = "dtype",
             .description = "element type; by default that of the files",
             .type = GT_AXIS_CHOICE,
             .preset = "c64",
             .choices = NAMES("f32", "f64", "c64", "c128")},
            {.name = "output",
             .description = "each vector's largest value and its index, or the whole table",
             .type = GT_AXIS_CHOICE,
             .preset = "max",
             .choices = NAMES("max", "full")},
            {.name = "q",
             .description = "a file: (matrices, d, d), or in .mat (d, d, matrices)",
             .type = GT_AXIS_FILE},
            {.name = "w",
             .description = "a file: (vectors, d), or in .mat (d, 1, vectors)",
             .type = GT_AXIS_FILE},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"q", GT_FIXED, "(matrices, d, d); only the Hermitian part counts"},
            {"w", GT_VARYING, "(vectors, d)"},
            {"values", GT_OUTPUT,
             "real; (vectors) for the maxima, or (vectors, matrices) for the table"},
            {"index", GT_OUTPUT, "i32 from zero; (vectors) for the maxima, or (0) for the table"},
            {0},
        },
    .settle = quadform_settle,
    .validate = validate,
    .describe = describe,
    .release = batch_files_close,
    .fill = quadform_fill,
    .reference = quadform_reference,
    .check = quadform_check,
    .extensions = NAMES(".csv", ".npy", ".npz", ".mat"),
    .write = write_answer,
    .observe = observe,
};
