/* The definition of matmul. */
#include "kernels/matmul/streaming.h"
#include "variants/matmul/aligned.h"
#include "variants/matmul/check.h"
#include "variants/matmul/files.h"
#include "variants/matmul/generate.h"
#include "variants/matmul/reference.h"

static gt_status settle(gt_case *spec, gt_error *error) {
    GT_TRY(matmul_adopt_files(spec, error));
    return product_of_case(spec, &(matmul_product){0}, error);
}

/* Whether the sizes agree depends on the case, which product_of_operands sees. */
static gt_status validate(const gt_operand *operands, gt_error *error) {
    const int rank = operands[MATMUL_C].rank;
    matmul_type type;
    bool fits = matmul_type_storing(operands[MATMUL_A].dtype, &type) && (rank == 2 || rank == 3);
    for (int i = 0; fits && i < MATMUL_OPERANDS; i++) {
        const gt_operand *each = &operands[i];
        fits = each->format == GT_DENSE && each->rank == (i == MATMUL_BIAS ? 1 : rank) &&
               each->dtype == (i <= MATMUL_B ? matmul_input_dtype : matmul_output_dtype)(type);
        for (int d = 0; fits && d < each->rank; d++)
            fits = each->shape[d] >= (i != MATMUL_BIAS) && each->shape[d] <= MATMUL_LARGEST_SIZE;
    }
    if (fits) return GT_OK;
    return GT_FAIL(error, GT_INVALID,
                   "matmul takes a, b and c, which are all matrices or all batches of them, with "
                   "sizes from 1 to 2^30, and a bias of (n) or (0); all are f64, f32, f16 or bf16, "
                   "or a and b are e4m3 and the others bf16");
}

/* One more row or column can change the winner, so a table keeps those cases apart. Whether the
 * several calls of `ragged` pay depends more on the whole work than on any one size. */
static void note_features(const matmul_product *p, gt_metrics *features) {
    gt_metrics_set(features, "aligned", product_is_aligned(p));
    gt_metrics_set(features, "aligned_c", product_has_aligned_c(p));
    gt_metrics_set(features, "few_rows", p->m <= STREAMING_MOST_ROWS);
    gt_metrics_set(features, "copies_b", !has_aligned_layout(p, &p->b));
    gt_metrics_set(features, "terms",
                   (double)p->batch * (double)p->m * (double)p->n * (double)p->k);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    matmul_product p;
    GT_TRY(product_of_case(problem->spec, &p, error));
    product_lay_out(&p, p.batch > 1 ? 3 : 2, problem->operands);
    const double m = (double)p.m, n = (double)p.n, k = (double)p.k, batch = (double)p.batch;
    problem->flops = 2 * batch * m * n * k;
    problem->bytes = batch * (m + n) * k * matmul_input_size(p.type) +
                     (batch * m + p.has_bias) * n * matmul_output_size(p.type);
    problem->reference_bytes = matmul_reference_bytes(problem->spec, &p);
    note_features(&p, &problem->features);
    return matmul_open_files(problem, &p, error);
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    matmul_product p;
    GT_TRY(product_of_case(problem->spec, &p, error));
    p = product_at(p, operands);
    GT_TRY(matmul_generate(problem->spec, &p, seed, round, error));
    return matmul_load_files(problem, &p, round, error);
}

static gt_status observe(gt_case *spec, const gt_operand *operands, gt_metrics *features,
                         gt_error *error) {
    matmul_product p;
    GT_TRY(product_of_operands(spec, operands, &p, error));
    note_features(&p, features);
    GT_TRY(gt_case_set_number(spec, "m", (double)p.m, error));
    GT_TRY(gt_case_set_number(spec, "n", (double)p.n, error));
    GT_TRY(gt_case_set_number(spec, "k", (double)p.k, error));
    GT_TRY(gt_case_set_number(spec, "batch", (double)p.batch, error));
    GT_TRY(gt_case_set(spec, "bias", p.has_bias ? "random" : "none", error));
    return gt_case_set(spec, "dtype", matmul_type_name(p.type), error);
}

#define SIZE_AXIS(axis, by_default, text)                                                          \
    {                                                                                              \
        .name = (axis), .description = (text), .type = GT_AXIS_INT, .preset = (by_default),        \
        .min = 1, .max = MATMUL_LARGEST_SIZE                                                       \
    }
#define LEADING_AXIS(operand)                                                                      \
    {                                                                                              \
        .name = "ld" operand,                                                                      \
        .description = "elements from one row of " operand " to the next; 0 leaves no gap",        \
        .type = GT_AXIS_INT, .preset = "0", .max = MATMUL_LARGEST_SIZE, .match = GT_MATCH_NEVER    \
    }

const gt_op matmul_op = {
    BUILT_IN_OP,
    .name = "matmul",
    .description = "C = activation(A B + bias) for large matrices, down to 8-bit floats",
    .axes =
        (const gt_axis[]){
            SIZE_AXIS("m", "16", "rows of A and C, such as tokens"),
            SIZE_AXIS("n", "1024", "columns of B and C"),
            SIZE_AXIS("k", "1024", "terms in each sum"),
            SIZE_AXIS("batch", "1", "how many products, each with its own A and B"),
            {.name = "dtype",
             .description = "element type, where tf32 is stored as f32, and fp8 is e4m3 with "
                            "bf16 out; by default that of the files",
             .type = GT_AXIS_CHOICE,
             .preset = "bf16",
             .choices = MATMUL_TYPE_NAMES},
            {.name = "transa",
             .description = "a is stored as (m, k), or with t as (k, m)",
             .type = GT_AXIS_CHOICE,
             .preset = "n",
             .choices = NAMES("n", "t")},
            {.name = "transb",
             .description = "b is stored as (k, n), or with t as (n, k), like a layer's weights",
             .type = GT_AXIS_CHOICE,
             .preset = "n",
             .choices = NAMES("n", "t")},
            LEADING_AXIS("a"),
            LEADING_AXIS("b"),
            LEADING_AXIS("c"),
            {.name = "bias",
             .description = "what is added to each row of C: nothing, or a vector of n",
             .type = GT_AXIS_FILE,
             .preset = "none",
             .choices = NAMES("none", "random")},
            {.name = "activation",
             .description = "applied to each element last; gelu is the tanh form",
             .type = GT_AXIS_CHOICE,
             .preset = "none",
             .choices = MATMUL_ACTIVATION_NAMES,
             .match = GT_MATCH_PREFERRED},
            {.name = "a",
             .description = "a file: a matrix, or a batch of them (in .mat, with the pages last)",
             .type = GT_AXIS_FILE},
            {.name = "b", .description = "a file, as for a", .type = GT_AXIS_FILE},
            {0},
        },
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(m, k) or (batch, m, k), row-major, unless transa or lda is set"},
            {"b", GT_FIXED, "(k, n) or (batch, k, n), row-major, unless transb or ldb is set"},
            {"bias", GT_FIXED, "(n) in the type of c, or (0) for none"},
            {"c", GT_OUTPUT, "(m, n) or (batch, m, n), row-major, unless ldc is set"},
            {0},
        },
    .settle = settle,
    .validate = validate,
    .describe = describe,
    .release = matmul_close_files,
    .fill = fill,
    .reference = matmul_reference,
    .check = matmul_check,
    .extensions = NAMES(".npy", ".npz", ".mat"),
    .write = matmul_write,
    .observe = observe,
};
