/* What the text of a CUDA source shows of one of its kernels, without a compiler. */
#pragma once

#include "harness/definitions/language/c_source.h"

typedef struct kernel_scan {
    const char *name;                    /* with its namespaces */
    c_declarations parameters, generics; /* of the function, and of its template */
    const char *body;
    text_list macros; /* the names in capitals that the source leaves to be defined */
    text_list fixed;  /* those that it defines itself */
    text_list others; /* the other kernels */
} kernel_scan;

/* Reads the kernel that is named `preferred`, or else the first. False if there is none. */
bool kernel_scan_read(pool *memory, const char *text, const char *preferred, kernel_scan *out);

/* What its body does with name[...]. Neither shows if it goes through another pointer. */
typedef struct array_use {
    bool is_read, is_written;
} array_use;
array_use kernel_use_of(const kernel_scan *kernel, const char *name);
