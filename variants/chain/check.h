#pragma once

#include "variants/common/variant.h"

double chain_reference_bytes(const gt_operand *a);
OP_CALLBACK(reference) chain_reference;
OP_CALLBACK(check) chain_check;
