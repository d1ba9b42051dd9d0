/* The algebra on OpenBLAS, or in long double with plain loops. */
#pragma once

#include "variants/expm/dense/algebra.h"

extern const algebra_ops host_algebra;
