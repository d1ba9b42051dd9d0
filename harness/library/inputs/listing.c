#include "harness/library/inputs/listing.h"

#include <string.h>

void listing_add(listing *list, const char *name, const stored_array *array, const char *note) {
    const size_t used = strlen(list->text), room = sizeof list->text - used;
    if (list->count++ == 0) snprintf(list->first, sizeof list->first, "%s", name);
    if (snprintf(list->text + used, room, "%s%.64s (%s%s%s)", used ? ", " : "", name,
                 say_indices(array->shape, array->rank).text, note && array->rank ? "; " : "",
                 note ? note : "") < (int)room)
        return;
    list->text[used] = '\0';
    list->unlisted++;
}

gt_status listing_refuse(const listing *list, const array_source *from, gt_error *error) {
    char more[32] = "";
    if (list->unlisted) snprintf(more, sizeof more, " and %d more", list->unlisted);
    if (list->count == 0) return GT_FAIL(error, GT_INVALID, "the file holds no arrays");
    if (from->name)
        return GT_FAIL(error, GT_INVALID, "the file has no array of that name. It holds %s%s",
                       list->text, more);
    return GT_FAIL(error, GT_INVALID, "name one of its %d arrays, as in %s:%s. It holds %s%s",
                   list->count, basename(from->path), list->first, list->text, more);
}
