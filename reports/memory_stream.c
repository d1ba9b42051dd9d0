#include "reports/memory_stream.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

static ssize_t append(void *cookie, const char *bytes, size_t count) {
    memory_stream *s = cookie;
    if (s->size + count > s->room) {
        char *grown = realloc(s->text, 2 * (s->size + count));
        if (!grown) return 0;
        s->text = grown;
        s->room = 2 * (s->size + count);
    }
    memcpy(s->text + s->size, bytes, count);
    s->size += count;
    return (ssize_t)count;
}

FILE *memory_stream_open(memory_stream *into) {
    FILE *file = fopencookie(into, "w", (cookie_io_functions_t){.write = append});
    if (file) __fsetlocking(file, FSETLOCKING_BYCALLER);
    return file;
}

bool memory_stream_close(FILE *file) {
    const bool is_whole = file && !ferror(file);
    return file && fclose(file) == 0 && is_whole;
}
