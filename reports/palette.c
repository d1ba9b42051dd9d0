#include "reports/palette.h"

#include "harness/util/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { COLOURS = 8, MARKERS = 4 };

static swatch *swatch_of(palette *list, const char *op, const result *row) {
    for (size_t i = list->count; i-- > 0;)
        if (strcmp(list->items[i].variant, row->variant) == 0 && strcmp(list->items[i].op, op) == 0)
            return &list->items[i];
    swatch *added = PUSH(list->items, list->count);
    *added = (swatch){.op = op, .variant = row->variant, .kind = row->kind};
    return added;
}

static int by_importance(const void *left, const void *right) {
    const swatch *a = left, *b = right;
    if (strcmp(a->op, b->op) != 0) return strcmp(a->op, b->op);
    if (a->wins != b->wins) return a->wins > b->wins ? -1 : 1;
    if (a->leads_kind != b->leads_kind) return a->leads_kind > b->leads_kind ? -1 : 1;
    return strcmp(a->variant, b->variant);
}

palette palette_of(const all_results *all) {
    palette list = {0};
    for (size_t d = 0; d < all->count; d++) {
        for (size_t i = 0; i < all->devices[d].count; i++) {
            const case_results *each = &all->devices[d].cases[i];
            for (size_t j = 0; j < each->count; j++) {
                const result *row = &each->rows[j];
                swatch *own = swatch_of(&list, each->op, row);
                own->wins += row->winner;
                own->leads_kind += row->ok && results_best_of_kind(each, row->kind) == row;
            }
        }
    }
    if (list.count) qsort(list.items, list.count, sizeof *list.items, by_importance);
    return list;
}

palette palette_for(const palette *whole, const char *op) {
    palette part = {0};
    for (size_t i = 0; i < whole->count; i++)
        if (strcmp(whole->items[i].op, op) == 0 && part.count++ == 0) part.items = &whole->items[i];
    return part;
}

int palette_index(const palette *whole, const char *op, const char *variant) {
    const palette part = palette_for(whole, op);
    for (size_t i = 0; i < part.count; i++)
        if (strcmp(part.items[i].variant, variant) == 0) return (int)i;
    return -1;
}

phrase palette_class(int index) {
    phrase out = {""};
    if (index >= 0)
        snprintf(out.text, sizeof out.text, "c%d m%d", index % COLOURS,
                 (index + index / COLOURS) % MARKERS);
    return out;
}
