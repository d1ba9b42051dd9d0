/* Each gives a file to one of our parsers, and aborts unless it is refused with a message or what
 * is read keeps the parser's promises. Each returns whether it was read. */
#ifndef TESTS_FUZZ_READERS_H
#define TESTS_FUZZ_READERS_H

#include <stdbool.h>

typedef bool exercise(const char *path);
exercise exercise_config, exercise_table, exercise_matrix_market, exercise_npy, exercise_csv;

#endif
