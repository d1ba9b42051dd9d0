/* The matrices that spmv generates: the grids of solve, and three with random patterns. */
#pragma once

#include "variants/common/variant.h"
#include "variants/spmv/features.h"

#define GRID_GENERATORS "poisson2d", "poisson3d", "convection2d", "jumps2d", "jumps3d"
#define RANDOM_GENERATORS "banded", "random", "powerlaw"

bool is_random_pattern(const gt_case *spec);

/* Gives the layout and the features, and refuses what 32-bit indices cannot count. */
gt_status generator_describe(const gt_case *spec, gt_operand *layout, pattern_summary *summary,
                             gt_error *error);

/* The rows' lengths are the same for every seed. */
void generator_fill(const gt_case *spec, uint64_t seed, const gt_operand *a);
