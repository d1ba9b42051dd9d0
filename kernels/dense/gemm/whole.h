/* C = A B on the tensor cores, for members that fit whole in shared memory. */
#pragma once

#include "kernels/dense/gemm/launch.h"

KERNEL_API gemm_planner gemm_plan_whole;
