/* Small allocations for the program, which ends with a message if one fails. The library uses none
 * of these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text); /* NULL gives NULL */
char *xformat(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Adds to a string from malloc, which may start as NULL. */
void xappend(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a zeroed element to an array that starts as NULL, and gives its address. Earlier addresses
 * go stale. */
#define PUSH(array, count)                                                                         \
    ((array) = xgrow((array), (count), sizeof(__typeof__(*(array))[1])), &(array)[(count)++])
void *xgrow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define FREE_EACH(...)                                                                             \
    free_each((void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))
void free_each(void *const *blocks, size_t count);

typedef struct strings {
    char **items;
    size_t count;
} strings;

void strings_add(strings *list, const char *text);

bool strings_has(const strings *list, const char *text);

/* Adds it unless it is there, and says whether it did. */
bool strings_add_new(strings *list, const char *text);

void strings_clear(strings *list);
