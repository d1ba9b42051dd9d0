// Copies that the compiler cannot see through, for operands of mma. Given the same value twice in
// one operand, or values in the wrong registers, it would build that operand anew for every
// instruction. They use no FP64 arithmetic, which would queue behind the products.
#pragma once

// Gives x. The grid must be one-dimensional.
__device__ inline float distinct(float x) {
    return __uint_as_float(__float_as_uint(x) ^ blockIdx.y);
}
__device__ inline double distinct(double x) {
    return __hiloint2double(__double2hiint(x) ^ blockIdx.y, __double2loint(x) ^ blockIdx.y);
}
