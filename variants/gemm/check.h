#pragma once

#include "variants/common/variant.h"

double gemm_reference_bytes(const gt_operand *a);
OP_CALLBACK(reference) gemm_reference;
OP_CALLBACK(check) gemm_check;
