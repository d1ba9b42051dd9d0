#pragma once

#include "variants/common/variant.h"

OP_CALLBACK(check) matmul_check;
