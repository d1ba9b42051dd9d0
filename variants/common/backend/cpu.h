/* The backend on the CPU, with OpenMP. */
#ifndef VARIANTS_COMMON_BACKEND_CPU_H
#define VARIANTS_COMMON_BACKEND_CPU_H

#include "variants/common/backend/backend.h"

#define CPU_SPACE_PARAM                                                                            \
    { "threads", "a small matrix is faster on one", NAMES("all", "one") }

extern const backend_ops cpu_backend;

#endif
