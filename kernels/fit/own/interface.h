/* What passes between the library and a user's loss, which is compiled at run time.
 *
 * The files of this folder are built into the library as text, and variants/fit/own/source.c joins
 * them around the user's file. So none includes another. Three programs are made of them:
 *
 *   plain    `real` is double. It describes the loss, and gives the check its values.
 *   host     `real` carries derivatives. It runs the optimisers on the CPU.
 *   device   The same, as a kernel.
 */
#pragma once

enum {
    OWN_MOST_PARAMETERS = 16,
    OWN_MOST_STATES = 16,
    OWN_MOST_CONSTRAINTS = 16,
    OWN_MOST_STARTS = 8
};

/* Inlined and unrolled, derivatives stay in registers. Past this many parameters they would not
 * fit, and would take minutes to compile. The host then works by calls and loops. A kernel would
 * need gigabytes of stack for that, so there is none. */
#define OWN_MOST_UNROLLED 10

/* Besides a count, what a loss may say of the columns that it sees. */
enum { OWN_ONE_AT_A_TIME = 0, OWN_ANY_COLUMNS = -1 };

/* All the fits of a table, numbered with the column fastest. */
typedef struct own_fits {
    const double *series; /* column by column */
    int rows, columns, length, step;
    long count;
    int method;      /* an `optimiser` */
    double *numbers; /* of each fit: its parameters, their standard errors, and the loss */
    int *integers;
} own_fits;

/* One window of one column, or of them all. */
typedef struct own_window {
    const double *values;
    long stride; /* from one column to the next */
    int rows, columns;
    double mean, variance; /* of its first column */
} own_window;

/* The bounds and starts in one window. Each start is within the bounds. */
typedef struct own_box {
    double lower[OWN_MOST_PARAMETERS], upper[OWN_MOST_PARAMETERS];
    double starts[OWN_MOST_STARTS][OWN_MOST_PARAMETERS];
} own_box;

/* What the plain program exports, as `gt_plain`. */
typedef struct own_plain {
    int parameters, starts, columns;
    int has_rows, is_likelihood, takes_returns;
    const char *(*name)(int parameter);
    int constraints;
    void (*open)(const own_fits *f, long fit, own_window *w, own_box *box);
    /* `size` gets the sum of the terms' magnitudes, which says how small a change is rounding. The
     * value is NaN where a constraint is broken. */
    double (*value)(const own_window *w, const double *x, double *size);
} own_plain;

/* What derivatives say of a point that is given as a fit. */
typedef struct own_review {
    double errors[OWN_MOST_PARAMETERS];
    int are_errors_firm; /* 0 if rounding could change them much */
    int may_be_flat, may_be_at_an_edge;
    double gain; /* of a new search from there */
} own_review;

/* What the host program exports, as `gt_host`. */
typedef struct own_host {
    void (*fit)(const own_fits *f, long fit, double *numbers, int *integers);
    void (*review)(const own_fits *f, long fit, const double *x, own_review *out);
} own_host;
