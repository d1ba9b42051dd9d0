#pragma once

#include <stdint.h>

__device__ inline int64_t nanoseconds_now() {
    int64_t nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

__device__ inline void spin(int64_t nanoseconds) {
    for (const int64_t until = nanoseconds_now() + nanoseconds; nanoseconds_now() < until;)
        continue;
}
