/* What the operations on batches share: their axes, their layouts, and inputs from a generator or
 * from files. Each input has a file axis with the name of its port. */
#pragma once

#include "variants/common/batch_file.h"

enum { MOST_BATCH_OPERANDS = 8 };

/* What an operand holds for each member. The first three are its rank. */
typedef enum member_form { SCALAR = 1, VECTOR = 2, MATRIX = 3, STATUS } member_form;

/* The operation's context. */
typedef struct batch_forms {
    int largest_n;
    member_form of[MOST_BATCH_OPERANDS]; /* zero after the last; the first is a matrix, and the
                                        inputs come first */
} batch_forms;

#define BATCH_AXES(largest_n)                                                                      \
    {.name = "n",                                                                                  \
     .description = "rows and columns of each matrix",                                             \
     .type = GT_AXIS_INT,                                                                          \
     .preset = "32",                                                                               \
     .min = 1,                                                                                     \
     .max = (largest_n),                                                                           \
     .match = GT_MATCH_ROUND_UP},                                                                  \
        {.name = "batch",                                                                          \
         .description = "members of the batch",                                                    \
         .type = GT_AXIS_INT,                                                                      \
         .preset = "1000",                                                                         \
         .min = 1,                                                                                 \
         .max = 1e6},                                                                              \
    {                                                                                              \
        .name = "dtype", .description = "element type", .type = GT_AXIS_CHOICE, .preset = "f32",   \
        .choices = NAMES("f32", "f64", "c64", "c128")                                              \
    }

#define MATRIX_FILE_AXIS(port)                                                                     \
    {                                                                                              \
        .name = (port),                                                                            \
        .description =                                                                             \
            "a file that gives n, batch and dtype: (batch, n, n), or in .mat (n, n, batch)",       \
        .type = GT_AXIS_FILE                                                                       \
    }
#define VECTOR_FILE_AXIS(port)                                                                     \
    {                                                                                              \
        .name = (port), .description = "a file: (batch, n), or in .mat (n, 1, batch)",             \
        .type = GT_AXIS_FILE                                                                       \
    }

/* Random matrices seldom expose an elimination that does not pivot. So every PLANT_EVERY-th member,
 * from the first on, has the leading entry of the matrix to be eliminated scaled down by
 * PLANTED_SIZE. */
enum { PLANT_EVERY = 7 };
#define PLANTED_SIZE 1e-7

gt_status batch_settle(gt_case *spec, gt_error *error);
gt_status batch_validate(const batch_forms *forms, const gt_operand *operands, gt_error *error);

/* Gives the layouts and the bytes, and the flops from the multiply-adds that one member takes. The
 * operation's `release` must be batch_files_close. */
gt_status batch_describe(double multiply_adds, gt_problem *problem, gt_error *error);

/* Generated entries are uniform in (-1, 1). In round 1, files give their members moved along by
 * one, with the first operand halved: new answers, and the very same singular members. */
OP_CALLBACK(fill) batch_fill;

OP_CALLBACK(observe) batch_observe;

bool batch_has_files(const gt_case *spec);
