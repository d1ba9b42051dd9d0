/* C = A B for tiny matrices, in fused multiply-adds. */
#pragma once

#include "kernels/dense/gemm/launch.h"

KERNEL_API gemm_planner gemm_plan_columns;
