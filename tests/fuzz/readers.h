/* Each gives a file to one of our parsers, and aborts unless it is refused with a message or what
 * is read keeps the parser's promises. Each returns whether it was read. */
#pragma once

#include <stdbool.h>

typedef bool exercise(const char *path);
exercise exercise_config, exercise_definitions, exercise_table, exercise_matrix_market,
    exercise_npy, exercise_npz, exercise_csv, exercise_cublaslt_log;
