#pragma once

#include "variants/common/variant.h"

/* `nonzeros` are those of one member. */
double expm_reference_bytes(const gt_operand *operands, int64_t nonzeros);
OP_CALLBACK(reference) expm_reference;
OP_CALLBACK(check) expm_check;
