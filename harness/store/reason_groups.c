#include "harness/store/reason_groups.h"

#include "harness/util/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct keyed_row {
    char *key;
    size_t index;
} keyed_row;

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

/* `words` has a space on either side of each. */
static bool starts_with_one_of(const char *text, const char *words) {
    const size_t length = word_length(text);
    for (const char *space = words; length && space[1]; space = strchr(space + 1, ' '))
        if (strncmp(space + 1, text, length) == 0 && space[length + 1] == ' ') return true;
    return false;
}

/* Of the figure that `text` starts with, or 0: a number in any notation, with its sign and a unit
 * that depends on its size, or a hash, as in the name of a temporary file. */
static size_t figure_length(const char *text) {
    enum { SHORTEST_HASH = 12 };
    const char *start = text + (*text == '-' || *text == '+'), *end = start + word_length(start);
    if (!isdigit((unsigned char)*start) && !starts_with_one_of(start, " nan inf ") &&
        strspn(start, "0123456789abcdef") < SHORTEST_HASH)
        return 0;
    while (*end && strchr(".,+-", *end) && isdigit((unsigned char)end[1]))
        end += 1 + word_length(end + 1);
    if (*end == ' ' && starts_with_one_of(end + 1, " us ms s B KiB MiB GiB TiB "))
        end += 1 + word_length(end + 1);
    return (size_t)(end - text);
}

/* Digits within a word, as in f32, are no figure. */
static char *key_of(const result *row) {
    char *key = xformat("%s %s", row->status, row->cause == CAUSE_DUPLICATE ? "" : row->reason);
    char *out = key;
    for (const char *in = key; *in;) {
        const size_t figure = figure_length(in), word = word_length(in), plain = word ? word : 1;
        if (figure)
            *out++ = '#';
        else
            out = (char *)memmove(out, in, plain) + plain;
        in += figure ? figure : plain;
    }
    *out = '\0';
    return key;
}

static int by_key(const void *left, const void *right) {
    const keyed_row *a = left, *b = right;
    const int order = strcmp(a->key, b->key);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int by_first_member(const void *left, const void *right) {
    const reason_group *a = left, *b = right;
    return (*a->members > *b->members) - (*a->members < *b->members);
}

reason_groups reason_groups_of(const result *const *rows, size_t count) {
    reason_groups groups = {0};
    keyed_row *keyed = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!rows[i]->ok || rows[i]->reason[0])
            *PUSH(keyed, kept) = (keyed_row){key_of(rows[i]), i};
    if (!kept) return groups;
    qsort(keyed, kept, sizeof *keyed, by_key);
    for (size_t from = 0, to = 0; from < kept; from = to) {
        reason_group group = {.is_verbatim = true};
        for (; to < kept && strcmp(keyed[to].key, keyed[from].key) == 0; to++) {
            *PUSH(group.members, group.count) = keyed[to].index;
            group.is_verbatim &=
                strcmp(rows[keyed[to].index]->reason, rows[keyed[from].index]->reason) == 0;
        }
        *PUSH(groups.items, groups.count) = group;
    }
    qsort(groups.items, groups.count, sizeof *groups.items, by_first_member);
    for (size_t i = 0; i < kept; i++) free(keyed[i].key);
    free(keyed);
    return groups;
}

void reason_groups_clear(reason_groups *groups) {
    for (size_t i = 0; i < groups->count; i++) free(groups->items[i].members);
    free(groups->items);
    *groups = (reason_groups){0};
}
