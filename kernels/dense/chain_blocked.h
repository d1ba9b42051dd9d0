/* z = y' (A B)^-1 x by blocked elimination. The operands are a, b, x, y, z and the statuses. */
#pragma once

#include "kernels/dense/blocked/layout.h"

KERNEL_API const blocked_kernel chain_blocked_kernel;
