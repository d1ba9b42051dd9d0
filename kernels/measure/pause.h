#pragma once

#include "kernels/launch.h"

/* Keeps the stream busy for a fixed time. It waits on nothing, so it cannot deadlock. */
KERNEL_API cudaError_t pause_launch(double seconds, cudaStream_t stream);
