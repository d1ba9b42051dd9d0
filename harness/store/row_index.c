#include "harness/store/row_index.h"

#include "harness/util/alloc.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right) {
    return strcmp((*(const result *const *)left)->name, (*(const result *const *)right)->name);
}

row_index row_index_of(const case_results *results) {
    const row_index index = {xcalloc(results->count, sizeof(const result *)), results->count};
    for (size_t i = 0; i < index.count; i++) index.rows[i] = &results->rows[i];
    qsort(index.rows, index.count, sizeof(const result *), by_name);
    return index;
}

const result *row_index_find(const row_index *index, const char *name) {
    const result *wanted = &(result){.name = (char *)name};
    const result *const *found =
        bsearch(&wanted, index->rows, index->count, sizeof(const result *), by_name);
    return found ? *found : NULL;
}
