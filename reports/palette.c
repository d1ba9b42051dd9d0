#include "reports/palette.h"

#include "harness/util/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { COLOURS = 8, MARKERS = 4, LOOKS = COLOURS * MARKERS };

static swatch *swatch_of(palette *list, const char *op, const result *row) {
    for (size_t i = list->count; i-- > 0;)
        if (strcmp(list->items[i].variant, row->variant) == 0 && strcmp(list->items[i].op, op) == 0)
            return &list->items[i];
    swatch *added = PUSH(list->items, list->count);
    *added = (swatch){.op = op, .variant = row->variant, .kind = row->kind, .look = -1};
    return added;
}

static int by_importance(const void *left, const void *right) {
    const swatch *a = left, *b = right;
    if (strcmp(a->op, b->op) != 0) return strcmp(a->op, b->op);
    if (a->wins != b->wins) return a->wins > b->wins ? -1 : 1;
    if (a->leads_kind != b->leads_kind) return a->leads_kind > b->leads_kind ? -1 : 1;
    return strcmp(a->variant, b->variant);
}

static size_t cases_in_common(const swatch *a, const swatch *b) {
    size_t count = 0;
    for (int i = 0; i < TIMED_WORDS; i++)
        count += (size_t)__builtin_popcountll(a->timed[i] & b->timed[i]);
    return count;
}

/* Within an operation, a shared colour costs the cases that the two share, and a shared marker on
 * top of that costs more than any of those. */
static int plainest_look(const palette *list, const char *variant) {
    const swatch *end = list->items + list->count;
    size_t colour_cost[COLOURS] = {0}, holders[LOOKS] = {0};
    for (const swatch *own = list->items; own < end; own++) {
        if (strcmp(own->variant, variant) != 0) continue;
        for (const swatch *other = list->items; other < end; other++) {
            if (other->look < 0 || strcmp(other->op, own->op) != 0) continue;
            colour_cost[other->look % COLOURS] += 1 + cases_in_common(own, other);
            holders[other->look]++;
        }
    }
    int best = 0;
    for (int look = 1; look < LOOKS; look++)
        if (holders[look] != holders[best]
                ? holders[look] < holders[best]
                : colour_cost[look % COLOURS] < colour_cost[best % COLOURS])
            best = look;
    return best;
}

/* Every operation's first variant chooses, then every operation's second, and so on. */
static void give_looks(palette *list) {
    swatch *end = list->items + list->count;
    for (size_t place = 0; place < list->count; place++) {
        for (swatch *first = list->items; first < end;) {
            const size_t count = palette_for(list, first->op).count;
            const swatch *next = place < count && first[place].look < 0 ? &first[place] : NULL;
            const int look = next ? plainest_look(list, next->variant) : -1;
            for (swatch *each = list->items; next && each < end; each++)
                if (strcmp(each->variant, next->variant) == 0) each->look = look;
            first += count;
        }
    }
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
                own->timed[i / 64 % TIMED_WORDS] |= (uint64_t)row->ok << i % 64;
            }
        }
    }
    if (list.count == 0) return list;
    qsort(list.items, list.count, sizeof *list.items, by_importance);
    give_looks(&list);
    return list;
}

palette palette_for(const palette *whole, const char *op) {
    palette part = {0};
    for (size_t i = 0; i < whole->count; i++)
        if (strcmp(whole->items[i].op, op) == 0 && part.count++ == 0) part.items = &whole->items[i];
    return part;
}

const swatch *palette_find(const palette *part, const char *variant) {
    for (size_t i = 0; i < part->count; i++)
        if (strcmp(part->items[i].variant, variant) == 0) return &part->items[i];
    return NULL;
}

phrase palette_class(const swatch *of) {
    phrase out = {"c0 m0"};
    if (!of) return (phrase){""};
    out.text[1] = (char)('0' + of->look % COLOURS);
    out.text[4] = (char)('0' + (of->look + of->look / COLOURS) % MARKERS);
    return out;
}
