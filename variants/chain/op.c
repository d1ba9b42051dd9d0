/* The definition of chain, and its inputs. */
#include "variants/chain/chain.h"
#include "variants/chain/check.h"
#include "variants/common/batch_op.h"
#include "variants/common/complex_fp64.h"
#include "variants/common/lapack.h"
#include "variants/common/members.h"

#include <math.h>

static const batch_forms forms = {LAPACK_LARGEST_N,
                                  {MATRIX, MATRIX, VECTOR, VECTOR, SCALAR, STATUS}};

static gt_status validate(const gt_operand *operands, gt_error *error) {
    return batch_validate(&forms, operands, error);
}

static gt_status describe(gt_problem *problem, gt_error *error) {
    GT_TRY(batch_describe(pow(gt_case_real(problem->spec, "n"), 3) * 4 / 3, problem, error));
    problem->reference_bytes = chain_reference_bytes(problem->operands);
    return GT_OK;
}

/* Takes nearly all of A's first row out of B's first column, which leaves the product's leading
 * entry tiny. */
static void plant(const gt_operand *a, const gt_operand *b, int64_t index) {
    const int64_t n = batch_of(a).n, start = index * n * n;
    complex_fp64 leading = 0;
    double squares = 0;
    for (int64_t k = 0; k < n; k++) {
        leading += fp64_at(a, start + k) * fp64_at(b, start + k * n);
        squares += fp64_squares(&(complex_fp64){fp64_at(a, start + k)}, 1);
    }
    const complex_fp64 share = (1 - PLANTED_SIZE) * leading / squares;
    for (int64_t k = 0; k < n; k++)
        fp64_put(b, start + k * n, fp64_at(b, start + k * n) - share * conj(fp64_at(a, start + k)));
}

static gt_status fill(const gt_problem *problem, const gt_operand *operands, uint64_t seed,
                      int round, gt_error *error) {
    GT_TRY(batch_fill(problem, operands, seed, round, error));
    for (int64_t i = 0; i < batch_of(operands).count && !batch_has_files(problem->spec);
         i += PLANT_EVERY)
        plant(&operands[CHAIN_A], &operands[CHAIN_B], i);
    return GT_OK;
}

const gt_op chain_op = {
    BUILT_IN_OP,
    .name = "chain",
    .description =
        "z = y' (A B)^-1 x for each member of a batch, where ' is the conjugate transpose",
    .axes = (const gt_axis[]){BATCH_AXES(LAPACK_LARGEST_N),
                              MATRIX_FILE_AXIS("a"),
                              MATRIX_FILE_AXIS("b"),
                              VECTOR_FILE_AXIS("x"),
                              VECTOR_FILE_AXIS("y"),
                              {0}},
    .ports =
        (const gt_port[]){
            {"a", GT_VARYING, "(batch, n, n), row-major"},
            {"b", GT_VARYING, "(batch, n, n), row-major"},
            {"x", GT_VARYING, "(batch, n)"},
            {"y", GT_VARYING, "(batch, n)"},
            {"z", GT_OUTPUT, "(batch); meaningless where the member is flagged"},
            {"status", GT_OUTPUT,
             "(batch) in i32: 0, or 1 where A or B is singular to working precision"},
            {0},
        },
    .settle = batch_settle,
    .validate = validate,
    .describe = describe,
    .release = batch_files_close,
    .fill = fill,
    .reference = chain_reference,
    .check = chain_check,
    .extensions = NAMES(".npy", ".npz", ".mat"),
    .write = members_write,
    .observe = batch_observe,
    .context = (void *)&forms,
};
