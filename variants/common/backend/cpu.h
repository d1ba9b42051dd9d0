/* The backend on the CPU, with OpenMP. */
#pragma once

#include "variants/common/backend/backend.h"

#define CPU_SPACE_PARAM                                                                            \
    { "threads", "a small matrix is faster on one", NAMES("all", "one") }

extern const backend_ops cpu_backend;
