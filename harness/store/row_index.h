/* Finds a case's rows by name, where a search through thousands for each would be slow. */
#pragma once

#include "harness/store/results.h"

typedef struct row_index {
    const result **rows;
    size_t count;
} row_index;

/* The caller frees `rows`. */
row_index row_index_of(const case_results *results);

const result *row_index_find(const row_index *index, const char *name); /* or NULL */
