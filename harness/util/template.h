/* Text with {{slots}}. */
#pragma once

#include <stdio.h>

/* A slot is filled with `text` as it is, or else by `write`. What fills a slot is not searched for
 * slots. */
typedef struct template_slot {
    const char *name;
    const char *text;
    void (*write)(FILE *file, const void *context);
} template_slot;

/* `slots` ends with a NULL name. */
void template_write(FILE *file, const char *text, const template_slot *slots, const void *context);
