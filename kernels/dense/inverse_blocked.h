/* The inverse by blocked Gauss-Jordan elimination. The operands are those of inverse_pivoted.h. */
#pragma once

#include "kernels/dense/blocked/layout.h"

KERNEL_API const blocked_kernel inverse_blocked_kernel;
