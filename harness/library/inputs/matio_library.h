/* matio, loaded when it is first needed. With HDF5 it brings in over thirty libraries, which would
 * slow every start, and which a machine that reads no .mat file need not have. */
#pragma once

#include <gputune/dtype.h>
#include <gputune/status.h>
#include <matio.h>

#define MATIO_CALLS(X)                                                                             \
    X(Mat_LogInitFunc)                                                                             \
    X(Mat_Open)                                                                                    \
    X(Mat_CreateVer)                                                                               \
    X(Mat_Close)                                                                                   \
    X(Mat_VarReadNextInfo) X(Mat_VarReadDataAll) X(Mat_VarCreate) X(Mat_VarWrite) X(Mat_VarFree)

typedef struct matio {
    void *library; /* it is never unloaded */
#define DECLARE(name) __typeof__(name) *(name);
    MATIO_CALLS(DECLARE)
#undef DECLARE
} matio;

/* Also keeps matio and HDF5 from printing. Neither may be used by two threads at once. */
gt_status matio_load(matio *out, gt_error *error);

/* Sets a function pointer to a function of matio's, or of a library that it needs. */
gt_status matio_find(const matio *from, const char *name, void *pointer, gt_error *error);

/* The first error that matio has logged on this thread since the last call; NULL if none. Some of
 * its failures show in no other way. */
const char *matio_take_complaint(void);

/* matio's two names for a type of real number. */
typedef struct matio_type {
    gt_dtype dtype;
    enum matio_classes class;
    enum matio_types type;
} matio_type;

/* Ends with GT_UNKNOWN_DTYPE. */
extern const matio_type matio_types[];
