#include "harness/util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_die(void *memory) {
    if (memory) return memory;
    fputs("gputune: out of memory\n", stderr);
    exit(2);
}

void *xcalloc(size_t count, size_t size) { return or_die(calloc(count ? count : 1, size)); }

char *xstrdup(const char *text) { return text ? or_die(strdup(text)) : NULL; }

static __attribute__((format(printf, 1, 0))) char *format_list(const char *format,
                                                               va_list arguments) {
    char *text = NULL;
    return or_die(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xformat(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void xappend(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *tail = format_list(format, arguments);
    va_end(arguments);
    char *joined = xformat("%s%s", *text ? *text : "", tail);
    free(tail);
    free(*text);
    *text = joined;
}

void *xgrow(void *array, size_t count, size_t size) {
    /* The capacity is the next power of two, so it need not be stored. */
    if (!array || (count & (count - 1)) == 0)
        array = or_die(reallocarray(array, count ? 2 * count : 1, size));
    memset((char *)array + count * size, 0, size);
    return array;
}

void free_each(void *const *blocks, size_t count) {
    for (size_t i = 0; i < count; i++) free(blocks[i]);
}

void strings_add(strings *list, const char *text) {
    *PUSH(list->items, list->count) = xstrdup(text);
}

bool strings_has(const strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) return true;
    return false;
}

bool strings_add_new(strings *list, const char *text) {
    if (strings_has(list, text)) return false;
    strings_add(list, text);
    return true;
}

void strings_clear(strings *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (strings){0};
}
