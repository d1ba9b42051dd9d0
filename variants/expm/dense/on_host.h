/* The algebra on OpenBLAS, or in long double with plain loops. */
#ifndef VARIANTS_EXPM_DENSE_ON_HOST_H
#define VARIANTS_EXPM_DENSE_ON_HOST_H

#include "variants/expm/dense/algebra.h"

extern const algebra_ops host_algebra;

#endif
