/* Compiled kernels on disk. The cache only saves time, so what cannot be read or written is passed
 * over. */
#pragma once

#include "harness/library/core/hash.h"

#include <stddef.h>

/* A block for free(), or NULL if it is absent or damaged. */
void *cache_read(digest key, size_t *bytes);
void cache_write(digest key, const void *data, size_t bytes);
