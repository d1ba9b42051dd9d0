#include "reports/page.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void page_query(page *p, const char *name, const store_value *values, store_row *take,
                void *context) {
    if (p->status == GT_OK) p->status = store_query(p->db, name, values, take, context, p->error);
}

phrase page_device_id(const page *p, const device_results *device) {
    return say_as("d%.0f", (double)(device - p->all.devices));
}

bool op_section_next(const page *p, op_section *c) {
    const size_t first = c->end ? (size_t)(c->end - c->device->cases) : 0;
    free(c->id);
    c->id = NULL;
    if (first == c->device->count) return false;
    c->cases = c->end = c->device->cases + first;
    while (c->end < c->device->cases + c->device->count && strcmp(c->end->op, c->cases->op) == 0)
        c->end++;
    c->id = xformat("%s-%s", page_device_id(p, c->device).text, c->cases->op);
    return true;
}

void page_write_variant(const page *p, const char *op, const char *variant, const char *params) {
    const palette variants = palette_for(&p->colours, op);
    HTML(p->file, "variant", palette_class(palette_find(&variants, variant)).text, variant);
    char *copy = xstrdup(params), *rest = copy[0] ? copy : NULL;
    for (const char *each = NULL; (each = strsep(&rest, ":"));) HTML(p->file, "parameter", each);
    free(copy);
}

void page_write_number(const page *p, double value, phrase (*say)(double)) {
    if (!isfinite(value)) {
        HTML(p->file, "no-number", NULL);
        return;
    }
    char key[32];
    strfromd(key, sizeof key, "%.4g", value);
    HTML(p->file, "number", key, say(value).text);
}

phrase say_gain(double ratio) {
    phrase out = say_count(ratio);
    if (ratio < 99.5) return say_as(ratio < 9.995 ? "%.2f×" : "%.1f×", ratio);
    snprintf(out.text + strlen(out.text), sizeof out.text - strlen(out.text), "×");
    return out;
}

phrase with_micro(phrase plain) {
    char *unit = strstr(plain.text, " us");
    if (unit) snprintf(unit, sizeof plain.text - (size_t)(unit - plain.text), " µs");
    return plain;
}

phrase say_span(double seconds) { return with_micro(say_time(seconds)); }
