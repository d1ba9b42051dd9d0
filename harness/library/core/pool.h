/* Memory that is all freed at once. A failure is remembered, so code that only builds text and
 * lists need not check each step: it gets empty text or a shorter list, and pool_status then tells.
 */
#pragma once

#include <gputune/status.h>
#include <stdbool.h>
#include <stddef.h>

/* It starts zeroed. */
typedef struct pool {
    struct pool_block *last;
    bool lacks_memory;
    char empty[1]; /* what is given in the place of text that there is no room for */
} pool;

/* Zeroed memory. `pointer` is the address of a pointer of any type. */
gt_status pool_alloc(pool *from, size_t bytes, void *pointer, gt_error *error);

char *pool_format(pool *from, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* A copy of `length` characters, without the blanks at their ends. */
char *pool_trimmed(pool *from, const char *text, size_t length) __attribute__((returns_nonnull));

/* It starts zeroed. Once it has an item, NULL follows the last. */
typedef struct text_list {
    const char **items;
    size_t count;
} text_list;

/* The text is not copied. */
void pool_add(pool *from, text_list *list, const char *text);
bool text_list_has(const text_list *list, const char *text);

/* GT_NO_MEMORY if the pool has ever lacked memory, and otherwise `status`. */
gt_status pool_status(const pool *of, gt_status status, gt_error *error);

void pool_clear(pool *of);
