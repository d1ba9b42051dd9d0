/* Arrays in NumPy's .npy and .npz files, SciPy's sparse .npz files, and MATLAB's .mat files.
 * For .mat files the library loads matio when it is first needed, and sets matio's log function.
 * Only one thread at a time may use .mat files. */
#ifndef GPUTUNE_ARRAY_FILE_H
#define GPUTUNE_ARRAY_FILE_H

#include <gputune/operand.h>
#include <gputune/status.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GT_MAX_FILE_RANK = 16 };

typedef struct gt_array_file gt_array_file;

typedef struct gt_array_info {
    bool is_matlab, is_sparse;
    gt_dtype dtype;          /* as gt_npy_dtype gives it; logical values are GT_U8 */
    gt_dtype floating_dtype; /* which of f32, f64, c64 and c128 suits the elements */
    int rank, squeezed_rank;
    int64_t shape[GT_MAX_FILE_RANK];    /* as the program that saved it shows it */
    int64_t squeezed[GT_MAX_FILE_RANK]; /* the same without the singleton dimensions */
    char shape_text[128];               /* for messages, such as "(16, 16, 1, 500)" */
} gt_array_info;

/* How a MATLAB array, whose pages are its last dimensions, matches an operand, whose pages are its
 * first. Singleton dimensions are passed over, and the pages keep their order in memory. It means
 * nothing for NumPy's files, which have the operand's own shape. */
typedef enum gt_pages {
    GT_MATRIX_PAGES = 0, /* A(i, j, p) is a[p][i][j], and A(i, j) is a[i][j] */
    GT_VECTOR_PAGES = 1  /* W(i, p) is w[p][i] */
} gt_pages;

/* Whether the source is a path that ends in .npy, .npz or .mat, in any case, or FILE:NAME. */
bool gt_is_array_file(const char *source);

/* `source` is FILE.mat:NAME or FILE.npz:NAME, where a file of one array needs no name; any other
 * path is read as .npy. An empty array is refused. So is a .mat or .npz file that is, or inflates
 * to, more bytes than $GPUTUNE_FILE_LIMIT, or by default 4 GiB. Every message names the source. */
gt_status gt_array_file_open(const char *source, gt_array_file **out, gt_error *error);
void gt_array_file_close(gt_array_file *file);

const gt_array_info *gt_array_file_info(const gt_array_file *file);

/* As gt_npy_read, counting in the operand's order. A sparse matrix gives its zeros too. The first
 * call loads the array, which then stays in memory until the file is closed. */
gt_status gt_array_file_read(gt_array_file *file, gt_pages pages, int64_t first, int64_t count,
                             gt_dtype dtype, void *out, gt_error *error);

/* Gives a sparse matrix as gt_matrix_market_read does, for gt_matrix_market_free. */
gt_status gt_array_file_read_sparse(const gt_array_file *file, gt_operand *out, gt_error *error);

typedef struct gt_named_array {
    const char *name;
    gt_operand array; /* dense and packed, on the host */
    gt_pages pages;
    bool is_index; /* it is i32 and counts from 0, so a .mat file gets each element plus 1 */
} gt_named_array;

/* `extension` is ".npz" or ".mat". A .npz file needs a stream that can seek. A .mat file is of
 * version 5, which holds arrays of under 2 GiB; vectors become columns, and narrow floats single.
 */
gt_status gt_array_file_write(const gt_named_array *arrays, int count, const char *extension,
                              FILE *file, gt_error *error);

#ifdef __cplusplus
}
#endif
#endif
