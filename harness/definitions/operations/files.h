/* How the array in a file matches an operand of a config's operation. */
#pragma once

#include "harness/definitions/operations/array.h"

#include <gputune/array_file.h>

typedef struct file_reading {
    gt_operand layout; /* with the file's own type */
    gt_pages pages;
} file_reading;

/* The layouts that a file could stand for. NumPy's has just its own. MATLAB's has several where its
 * singleton dimensions leave doubt, and none if it has too many dimensions. */
typedef struct file_readings {
    int count;
    bool first_is_plain; /* it keeps the rows and columns as they were saved, so it is preferred */
    file_reading of[6];  /* the most ways to place two sizes among four */
} file_readings;

file_readings readings_of(const array *of, const gt_array_info *file);

/* Always GT_INVALID. */
gt_status refuse_two_readings(const array *of, const char *source, const gt_array_info *file,
                              const file_reading *one, const file_reading *other, gt_error *error);

/* Reads the file into an operand, or with no pointer only checks its shape. */
gt_status array_read_open_file(const array *of, const scalar *slots, const char *source,
                               gt_array_file *file, const gt_operand *into, gt_error *error);
gt_status array_read_file(const array *of, const scalar *slots, const char *source,
                          const gt_operand *into, gt_error *error);
