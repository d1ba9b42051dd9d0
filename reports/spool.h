/* A stream into memory, for one thread. Unlike open_memstream, it neither copies nor zeroes its
 * buffer as that grows, which would take a tenth of a large report's time. */
#ifndef REPORTS_SPOOL_H
#define REPORTS_SPOOL_H

#include <stdbool.h>
#include <stdio.h>

typedef struct spool {
    char *text; /* for free(); it has no final zero */
    size_t size, room;
} spool;

/* `into` starts zeroed. NULL if memory is short. */
FILE *spool_open(spool *into);

/* Takes NULL. False unless the spool has all that was written. */
bool spool_close(FILE *file);

#endif
