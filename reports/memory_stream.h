/* A stream into memory, for one thread. Unlike open_memstream, it neither copies nor zeroes its
 * buffer as that grows, which would take a tenth of a large report's time. */
#ifndef REPORTS_MEMORY_STREAM_H
#define REPORTS_MEMORY_STREAM_H

#include <stdbool.h>
#include <stdio.h>

typedef struct memory_stream {
    char *text; /* for free(); it has no final zero */
    size_t size, room;
} memory_stream;

/* `into` starts zeroed. NULL if memory is short. */
FILE *memory_stream_open(memory_stream *into);

/* Takes NULL. False unless the stream has all that was written. */
bool memory_stream_close(FILE *file);

#endif
