/* matmul: C = activation(A B + bias), for one product or a batch. */
#pragma once

#include "kernels/matmul/product.h"
#include "variants/common/variant.h"

enum { MATMUL_A, MATMUL_B, MATMUL_BIAS, MATMUL_C, MATMUL_OPERANDS };
enum { MATMUL_LARGEST_SIZE = 1 << 30 };

/* In the order of matmul_type and of matmul_activation. */
#define MATMUL_TYPE_NAMES NAMES("f64", "f32", "tf32", "f16", "bf16", "fp8")
#define MATMUL_ACTIVATION_NAMES NAMES("none", "relu", "gelu")

const char *matmul_type_name(matmul_type type);
gt_dtype matmul_input_dtype(matmul_type type);
gt_dtype matmul_output_dtype(matmul_type type);

/* The type whose A and B are stored so; f32 rather than TF32. False if there is none. */
bool matmul_type_storing(gt_dtype dtype, matmul_type *out);

/* Each gives a product with no pointers. In the second the sizes, the type and whether there is a
 * bias come from operands that have passed `validate`, and the case gives the rest. */
gt_status product_of_case(const gt_case *spec, matmul_product *out, gt_error *error);
gt_status product_of_operands(const gt_case *spec, const gt_operand *operands, matmul_product *out,
                              gt_error *error);

/* The operands' layouts, on the host. `rank` is 3, or 2 to leave out a batch of one. */
void product_lay_out(const matmul_product *product, int rank, gt_operand *out);

static inline matmul_product product_at(matmul_product product, const gt_operand *operands) {
    product.a.values = operands[MATMUL_A].data[GT_VALUES];
    product.b.values = operands[MATMUL_B].data[GT_VALUES];
    product.bias = operands[MATMUL_BIAS].data[GT_VALUES];
    product.c = operands[MATMUL_C].data[GT_VALUES];
    return product;
}

/* Whether every row of A, B and C is a whole number of 16-byte words, and starts on one. */
bool product_is_aligned(const matmul_product *product);
bool product_has_aligned_c(const matmul_product *product);

/* Where element `along` of a line is. */
static inline int64_t factor_index(const matmul_factor *factor, int64_t member, int64_t line,
                                   int64_t along) {
    return member * factor->stride +
           (factor->is_k_major ? line * factor->ld + along : along * factor->ld + line);
}

static inline void *element_address(void *values, int64_t index, int size) {
    return (char *)values + index * size;
}

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t pieces_of(int64_t count, int64_t each) { return (count + each - 1) / each; }
static inline int64_t rounded_up(int64_t count, int64_t step) {
    return pieces_of(count, step) * step;
}
