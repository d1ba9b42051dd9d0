/* How a fit is asked for, and how it ends. */
#pragma once

typedef enum optimiser { NEWTON, BFGS, BFGS_BY_DIFFERENCES, NELDER_MEAD } optimiser;

/* The numbers of a fit that is constant or undefined, or has no optimum, are NaN. */
typedef enum fit_status {
    FIT_OK = 0,
    FIT_BOUNDARY = 1,
    FIT_CONSTANT = 2,    /* GARCH only: the window does not vary, or is not finite */
    FIT_UNCONVERGED = 3, /* GARCH only: the optimiser gave up, and another may not */
    FIT_UNDEFINED = 4,   /* a user's loss is not finite at any of its starts */
    FIT_NO_OPTIMUM = 5,  /* a user's loss was still falling when the search ended */
    FIT_FLAT = 6,        /* a user's loss is level in some direction: the point is one of many */
    FIT_AT_AN_EDGE = 7   /* the search stopped against where a user's loss is not finite */
} fit_status;

/* A fit's integers are its status, and how often it asked the loss. */
enum { FIT_STATUS = 0, FIT_EVALUATIONS = 1, FIT_INTEGERS = 2 };
