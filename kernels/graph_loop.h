/* A graph that repeats until a kernel ends it, which needs CUDA 12.4. */
#pragma once

#include "kernels/launch.h"

#define HAS_GRAPH_LOOPS (CUDART_VERSION >= 12040)

/* The same type as cudaGraphConditionalHandle. */
typedef unsigned long long loop_condition;

#ifdef __CUDACC__
__device__ inline void end_graph_loop([[maybe_unused]] loop_condition loop) {
#if HAS_GRAPH_LOOPS
    cudaGraphSetConditional(loop, 0);
#endif
}
#endif
