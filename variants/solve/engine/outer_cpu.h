/* The phases before PHASE_BEGIN, on the CPU. */
#pragma once

#include "variants/solve/engine/hosted.h"

/* Runs the phase that is due, and gives its two sums. */
void outer_phase_on_cpu(const hosted *h, double *sums);
