#include "reports/html.h"

#include "harness/library/core/embed.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

EMBED(fragments_html, "reports/assets/fragments.html");

static void write_escaped(FILE *file, const char *text, const char *special, const char *format) {
    while (*text) {
        const size_t plain = strcspn(text, special);
        fwrite(text, 1, plain, file);
        text += plain;
        if (*text) fprintf(file, format, *text++);
    }
}

typedef struct fragment {
    const char *name, *start, *end;
} fragment;

/* A large report asks a million times, by a hundred literals, so it remembers them by address. */
static const fragment *fragment_named(const char *name) {
    static _Thread_local fragment known[509];
    fragment *f = &known[(uintptr_t)name % (sizeof known / sizeof *known)];
    if (f->name == name) return f;
    char heading[64];
    const int length = snprintf(heading, sizeof heading, "<!-- %s -->\n", name);
    const char *found = strstr(fragments_html, heading);
    *f = (fragment){name, found ? found + length : NULL,
                    found ? strstr(found + length, "\n<!--") : NULL};
    return f;
}

void html_fragment(FILE *file, const char *name, const char *const texts[9]) {
    const fragment *f = fragment_named(name);
    const char *c = f->start, *end = f->end;
    while (end && c < end) {
        const char *slot = memchr(c, '$', (size_t)(end - c));
        fwrite(c, 1, (size_t)((slot ? slot : end) - c), file);
        if (!slot) return;
        write_escaped(file, texts[slot[1] - '1'] ? texts[slot[1] - '1'] : "", "<>&\"'", "&#%d;");
        c = slot + 2;
    }
}

void html_json_text(FILE *file, const char *text) {
    fputc('"', file);
    write_escaped(file, text,
                  "<\"\\\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26\27\30\31\32\33"
                  "\34\35\36\37",
                  "\\u%04x");
    fputc('"', file);
}

void html_json_numbers(FILE *file, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char text[32] = ",null";
        if (isfinite(values[i])) strfromd(text + 1, sizeof text - 1, "%.5g", values[i]);
        fputs(text, file);
    }
}

/* printf would take much of a large report's time. */
void html_json_integer(FILE *file, long value) {
    char digits[24], *first = digits + sizeof digits;
    for (long rest = value; rest || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + labs(rest % 10));
    if (value < 0) *--first = '-';
    fwrite(first, 1, (size_t)(digits + sizeof digits - first), file);
}

void html_base64(FILE *file, const char *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i += 3) {
        unsigned group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < count ? (unsigned char)bytes[i + j] : 0U);
        for (size_t j = 0; j < 4; j++)
            fputc_unlocked(i + j <= count ? digits[group >> (18 - 6 * j) & 63] : '=', file);
    }
}
