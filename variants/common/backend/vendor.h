/* The backend on cuSPARSE and cuBLAS. */
#pragma once

#include "variants/common/backend/backend.h"

#define VENDOR_SPACE_PARAM                                                                         \
    { "spmv", "cuSPARSE's CSR algorithm", NAMES("alg1", "alg2") }

extern const backend_ops vendor_backend;
