/* Which GPUs the kernels of a build can run on. */
#pragma once

/* CUDA_ARCH as it was at the build, such as "80 90". */
extern const char built_architectures[];

typedef enum gpu_code {
    NO_CODE,
    PTX_ONLY, /* which the driver must first compile */
    MACHINE_CODE
} gpu_code;

/* What a build for `architectures` has for a compute capability such as 86. */
gpu_code architectures_code_for(const char *architectures, int capability);
