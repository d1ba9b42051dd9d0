/* C = A B for large members of f32 or c64, on Hopper's tensor cores. */
#pragma once

#include "kernels/dense/gemm/launch.h"

KERNEL_API gemm_planner gemm_plan_wgmma;
