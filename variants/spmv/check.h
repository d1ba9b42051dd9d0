/* Holds every element of y to the rounding error that its own row allows. */
#pragma once

#include "variants/common/variant.h"

double spmv_reference_bytes(int64_t elements);

OP_CALLBACK(reference) spmv_reference;
OP_CALLBACK(check) spmv_check;
