/* The operands of spmv, from files or generators. */
#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(describe) spmv_describe;
OP_CALLBACK(release) spmv_release;
OP_CALLBACK(fill) spmv_fill;
OP_CALLBACK(observe) spmv_observe;
