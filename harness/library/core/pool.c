#include "harness/library/core/pool.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pool_block {
    struct pool_block *before;
    _Alignas(max_align_t) char contents[];
};

static void *take(pool *from, size_t bytes) {
    struct pool_block *block = calloc(1, sizeof *block + bytes);
    from->lacks_memory |= !block;
    if (!block) return NULL;
    block->before = from->last;
    from->last = block;
    return block->contents;
}

gt_status pool_alloc(pool *from, size_t bytes, void *pointer, gt_error *error) {
    void *memory = take(from, bytes);
    memcpy(pointer, &memory, sizeof memory);
    return memory ? GT_OK : GT_FAIL(error, GT_NO_MEMORY, "out of memory");
}

char *pool_format(pool *from, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = take(from, bytes);
    if (!text) return from->empty;
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

char *pool_trimmed(pool *from, const char *text, size_t length) {
    for (; length && isspace((unsigned char)*text); length--) text++;
    while (length && isspace((unsigned char)text[length - 1])) length--;
    return pool_format(from, "%.*s", (int)length, text);
}

void pool_add(pool *from, text_list *list, const char *text) {
    /* It has room up to the next power of two, and for the NULL. */
    if ((list->count & (list->count - 1)) == 0) {
        const char **grown = take(from, (2 * list->count + 2) * sizeof *grown);
        if (!grown) return;
        if (list->count) memcpy(grown, list->items, list->count * sizeof *grown);
        list->items = grown;
    }
    list->items[list->count++] = text;
}

bool text_list_has(const text_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) return true;
    return false;
}

gt_status pool_status(const pool *of, gt_status status, gt_error *error) {
    return of->lacks_memory ? GT_FAIL(error, GT_NO_MEMORY, "out of memory") : status;
}

void pool_clear(pool *of) {
    for (struct pool_block *block = of->last, *before = NULL; block; block = before) {
        before = block->before;
        free(block);
    }
    *of = (pool){0};
}
