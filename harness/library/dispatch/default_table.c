#include "harness/library/dispatch/default_table.h"

#include "harness/library/core/embed.h"
#include "harness/library/dispatch/read.h"

#include <string.h>
#include <unistd.h>

EMBED(h100_table, "results/h100.json");
EMBED(h200_table, "results/h200.json");

bool own_table_path(const char *device, char out[PATH_MAX]) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.";
    char name[224];
    snprintf(name, sizeof name, "tables/%.200s", device);
    for (char *each = strchr(name, '/') + 1; *each; each++)
        if (!strchr(plain, *each)) *each = '-';
    return user_cache_path(name, ".json", out);
}

/* The two differ mainly in their memory. The H200's is the faster, and so the nearer to a GH200's
 * and to that of the data-centre cards that came later. */
static const char *nearest_shipped(const environment *machine) {
    return strstr(machine->device, "H200") || machine->limits.capability / 10 == 10 ? h200_table
                                                                                    : h100_table;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* `gputune tune` has no files to sweep, so it never replaces an entry that was made from one. */
static bool is_from_a_file(const json_t *shipped_entry) {
    return strchr(text_at(shipped_entry, "key"), '#');
}

static bool add_what_is_lacking(json_t *own, const json_t *shipped) {
    json_t *entries = json_object_get(own, "entries"), *known = json_object(), *each = NULL;
    size_t i = 0;
    int failed = !known;
    json_array_foreach(entries, i, each) failed |=
        json_object_set_new(known, text_at(each, "op"), json_true());
    json_array_foreach(json_object_get(shipped, "entries"), i, each) failed |=
        (is_from_a_file(each) || !json_object_get(known, text_at(each, "op"))) &&
        json_array_append(entries, each);
    json_decref(known);
    return !failed;
}

gt_status default_table_find(const environment *machine, default_table *out, gt_error *error) {
    *out = (default_table){0};
    json_t *shipped = machine->has_gpu ? json_loads(nearest_shipped(machine), 0, NULL) : NULL;
    if (machine->has_gpu && !shipped)
        return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the shipped table");
    out->is_own = own_table_path(machine->device, out->own_path) &&
                  access(out->own_path, F_OK) == 0 &&
                  table_parse(out->own_path, &out->document, &out->damage) == GT_OK;
    if (!out->is_own) {
        out->document = shipped;
        out->is_borrowed = shipped && strcmp(text_at(shipped, "device"), machine->device) != 0;
        return GT_OK;
    }
    const bool is_joined = add_what_is_lacking(out->document, shipped);
    json_decref(shipped);
    if (is_joined) return GT_OK;
    json_decref(out->document);
    return GT_FAIL(error, GT_NO_MEMORY, "out of memory for the table");
}
