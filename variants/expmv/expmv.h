/* expmv: y = exp(A) v for a real A in CSR. `info` is laid out in kernels/exponential/schedule.h. */
#pragma once

#include "variants/expm/expm.h"

enum { EXPMV_A, EXPMV_V, EXPMV_Y, EXPMV_INFO };
