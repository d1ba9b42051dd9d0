/* .npz files: zip archives of .npy files, which SciPy also uses for one sparse matrix. */
#pragma once

#include "harness/library/inputs/contents.h"

array_reader npz_read;

gt_status npz_write(const gt_named_array *arrays, int count, FILE *file, gt_error *error);
