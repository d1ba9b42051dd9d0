#pragma once

#include "variants/common/variant.h"

double expm_reference_bytes(int64_t n, int64_t nonzeros);
OP_CALLBACK(reference) expm_reference;
OP_CALLBACK(check) expm_check;
