/* The matrix of expm and expmv: its axes, and its entries from a generator or a file. */
#pragma once

#include "variants/common/batch_file.h"
#include "variants/common/matrix_file.h"

// clang-format off
#define MATRIX_AXES(largest_n)                                                                     \
    {.name = "matrix", .type = GT_AXIS_FILE, .preset = "sparse",                                   \
     .description = "a generator, or a .mtx, .npy, .npz or .mat file",                             \
     .choices = NAMES("sparse", "dense", "markov")},                                               \
    {.name = "n", .type = GT_AXIS_INT, .preset = "512", .min = 1, .max = (largest_n),              \
     .description = "rows; not used with a file", .match = GT_MATCH_NEVER},                        \
    {.name = "per_row", .type = GT_AXIS_INT, .preset = "6", .min = 1, .max = 1024,                 \
     .description = "nonzeros in a row of sparse and markov", .match = GT_MATCH_NEVER},            \
    {.name = "scale", .type = GT_AXIS_REAL, .preset = "1", .min = -1e30, .max = 1e30,              \
     .description = "multiplies the matrix: the t of exp(t A)"},                                   \
    {.name = "dtype", .type = GT_AXIS_CHOICE, .preset = "f64", .choices = NAMES("f32", "f64"),     \
     .description = "precision; by default a binary file's own"},                                  \
    {.name = "tol", .type = GT_AXIS_REAL, .preset = "1e-12", .min = 1e-16, .max = 0.5,             \
     .match = GT_MATCH_ACCURACY,                                                                   \
     .description = "the result's relative error in the Frobenius norm; by default 1e-5 in f32"}

#define TIME_AXIS                                                                                  \
    {.name = "time", .type = GT_AXIS_REAL, .min = -1e30, .max = 1e30, .match = GT_MATCH_NEVER,     \
     .description = "makes it exp(-i time A), as for a Hamiltonian in a file"}
// clang-format on

typedef struct matrix_source {
    gt_operand file;     /* in CSR and f64, scaled; with no pointers for a generator */
    bool is_dense;       /* how it arrives */
    bool is_complex;     /* so that all else here is in real form */
    bool is_batch;       /* then `file` has the members one under another */
    bool has_pages;      /* the batch is from a .mat file */
    int64_t members;     /* 1 for a single matrix */
    int64_t n, nonzeros; /* of a member, on average */
    file_vectors v;      /* expmv's; with no values unless it comes from a file */
} matrix_source;

gt_status matrix_settle(gt_case *spec, gt_error *error);

/* Whether the matrix axis names a file of several matrices, or of one with a batch's dimension. */
gt_status matrix_batch_in_file(const gt_case *spec, bool *is_batch, batch_file *out,
                               gt_error *error);

/* The matrix is the first operand. */
OP_CALLBACK(observe) matrix_observe;

/* Reads any files, sets the problem's features, and makes its state a matrix_source. Only an
 * operation with the axis `batch` gets a batch. */
gt_status matrix_open(gt_problem *problem, gt_error *error);
void matrix_release(gt_problem *problem);

gt_status matrix_layout(const gt_case *spec, const matrix_source *source, gt_format format,
                        gt_operand *out, gt_error *error);

/* Round 1 draws another matrix, or takes three quarters of the file's. */
void matrix_fill(const gt_case *spec, const matrix_source *source, uint64_t seed, int round,
                 const gt_operand *a);
