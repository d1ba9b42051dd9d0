/* The types of C, C++ and CUDA, by their names. */
#pragma once

#include "harness/library/compile/toolchain.h"

/* A number, or a vector of `lanes` numbers, such as float4. */
typedef struct c_type {
    gt_dtype dtype; /* GT_UNKNOWN_DTYPE for any other type */
    int lanes;
} c_type;

/* The name has no qualifier and single spaces. The names of gt_dtype count too. */
c_type c_type_named(const char *name);

/* How the language spells an element type, and the header for that, or NULL. */
const char *c_type_spelling(gt_dtype dtype, language in);
const char *c_type_header(gt_dtype dtype, language in);
