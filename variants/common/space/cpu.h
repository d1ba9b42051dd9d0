/* The space on the CPU, with OpenMP. */
#ifndef VARIANTS_COMMON_SPACE_CPU_H
#define VARIANTS_COMMON_SPACE_CPU_H

#include "variants/common/space/space.h"

#define CPU_SPACE_PARAM                                                                            \
    { "threads", "a small matrix is faster on one", NAMES("all", "one") }

extern const space_ops cpu_space;

#endif
