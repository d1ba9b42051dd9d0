#pragma once

#include "variants/common/variant.h"

double inverse_reference_bytes(const gt_operand *a);
OP_CALLBACK(reference) inverse_reference;
OP_CALLBACK(check) inverse_check;
