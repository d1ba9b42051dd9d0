/* The space on cuSPARSE and cuBLAS. */
#ifndef VARIANTS_COMMON_SPACE_VENDOR_H
#define VARIANTS_COMMON_SPACE_VENDOR_H

#include "variants/common/space/space.h"

#define VENDOR_SPACE_PARAM                                                                         \
    { "spmv", "cuSPARSE's CSR algorithm", NAMES("alg1", "alg2") }

extern const space_ops vendor_space;

#endif
