/* A .mat file of version 7.3 is an HDF5 file. For what matio misreads or does not tell, these go to
 * the HDF5 library that it has loaded. */
#pragma once

#include "harness/library/inputs/matio_library.h"

/* h5py and hdf5storage store a class, such as "double", with no room for a final zero. When matio
 * 1.5.23 reads that, HDF5 puts the zero in place of the last letter, and the class is lost. Between
 * these two calls HDF5 leaves such text as it is. */
gt_status hdf5_keep_text_whole(const matio *library, gt_error *error);
void hdf5_restore_text(void);

/* Only between those calls. Refuses a sparse matrix whose entries pass the limit, which matio would
 * find only by reading them; and complex numbers whose parts lack MATLAB's names, which it would
 * leave unset. */
gt_status hdf5_check_variable(const char *path, const matvar_t *variable, gt_error *error);
