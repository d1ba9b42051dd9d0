#include "harness/util/template.h"

#include <string.h>

static const template_slot *slot_at(const char *text, const template_slot *slots) {
    for (; slots->name; slots++) {
        const size_t length = strlen(slots->name);
        if (strncmp(text, slots->name, length) == 0 && strncmp(text + length, "}}", 2) == 0)
            return slots;
    }
    return NULL;
}

void template_write(FILE *file, const char *text, const template_slot *slots, const void *context) {
    while (*text) {
        const template_slot *slot = strncmp(text, "{{", 2) == 0 ? slot_at(text + 2, slots) : NULL;
        if (!slot) {
            fputc(*text++, file);
            continue;
        }
        if (slot->text)
            fputs(slot->text, file);
        else
            slot->write(file, context);
        text += strlen(slot->name) + 4;
    }
}
