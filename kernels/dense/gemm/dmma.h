/* C = A B for large members of f64 or c128, on the tensor cores. */
#pragma once

#include "kernels/dense/gemm/launch.h"

KERNEL_API gemm_planner gemm_plan_dmma;
