/* The phases before PHASE_BEGIN, on the CPU. */
#ifndef VARIANTS_SOLVE_ENGINE_OUTER_CPU_H
#define VARIANTS_SOLVE_ENGINE_OUTER_CPU_H

#include "variants/solve/engine/hosted.h"

/* Runs the phase that is due, and gives its two sums. */
void outer_phase_on_cpu(const hosted *h, double *sums);

#endif
