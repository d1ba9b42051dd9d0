/* Compiles a config's candidates into the cache on all cores, while nothing is being timed. */
#pragma once

#include "harness/library/core/environment.h"
#include "harness/results/trial.h"

/* Sets the identity of each that compiles. It only saves time, so it reports nothing: the worker
 * meets any failure again. */
void compile_ahead(const gt_case *spec, const environment *machine, trial *const *trials,
                   size_t count, double until);
