#pragma once

#include "variants/common/variant.h"

double quadform_reference_bytes(const gt_operand *operands);
OP_CALLBACK(reference) quadform_reference;
OP_CALLBACK(check) quadform_check;
