/* A dense array as a file stores it, and its conversion to an operand's type and order. */
#pragma once

#include <gputune/array_file.h>

typedef struct stored_array {
    gt_dtype number; /* of an element, or of each part of a complex one; unknown for raw single
                        bytes, which may be e4m3 or e5m2 */
    bool is_complex, is_boolean, big_endian, fortran_order, is_matlab;
    int rank;
    int64_t shape[GT_MAX_FILE_RANK];
    const unsigned char *real, *imaginary; /* the first element's parts; NULL until it is loaded */
    size_t step;                           /* the bytes from one element to the next */
} stored_array;

/* A double, since a damaged file may claim any shape. */
double stored_count(const stored_array *array);
double stored_bytes(const stored_array *array);

gt_dtype stored_dtype(const stored_array *array);

/* Which of f32, f64, c64 and c128 suits the elements. */
gt_dtype stored_floating_dtype(const stored_array *array);

/* The contract is gt_array_file_read's, but messages do not name the file. */
gt_status stored_read(const stored_array *array, gt_pages pages, int64_t first, int64_t count,
                      gt_dtype dtype, void *out, gt_error *error);

/* Sizes or subscripts with commas between them, cut to fit. */
typedef struct index_text {
    char text[120];
} index_text;
index_text say_indices(const int64_t *indices, int count);
