#pragma once

#include "variants/common/variant.h"

double expmv_reference_bytes(int64_t n);
OP_CALLBACK(reference) expmv_reference;
OP_CALLBACK(check) expmv_check;
