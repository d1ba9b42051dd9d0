/* Writes .npy files byte by byte, as NumPy would, without the code under test. */
#pragma once

#include "tests/support/test.h"

/* Returns `path`. */
const char *write_raw_npy(const char *path, const char *dictionary, const void *data, size_t bytes);

/* `shape` is like "3, 2, 2". */
const char *write_doubles(const char *path, const char *shape, const double *values, size_t count);
#define WRITE_DOUBLES(path, shape, ...)                                                            \
    write_doubles((path), (shape), (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})))

/* The last `bytes` of a file. */
void read_tail(const char *path, void *out, size_t bytes);
