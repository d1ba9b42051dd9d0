/* What a scan measured, and the losses and jumps in it. These are pure functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bars. */
static const double MOST_LOSS = 1.03, MOST_JUMP = 1.5;

/* The best candidate of ours, the best of the vendor's, and the default table's pick. */
typedef enum side { CUSTOM, VENDOR, PICK, SIDES } side;
extern const char *const side_names[SIDES];

typedef struct times {
    double member_s[SIDES]; /* NaN where no candidate takes the size */
    const char *names[SIDES];
    double member_flops;
} times;

typedef struct point {
    int n;
    int64_t batch;
    times times, before; /* at n, and at n - 1 on the same batch */
} point;

/* One operation in one dtype. */
typedef struct series {
    const char *op, *dtype;
    point *points;
    size_t count;
} series;

typedef struct scan {
    const char *device;
    series *series;
    size_t count;
} scan;

times no_times(void);

/* Each is a ratio, or NaN where a time is missing. */
typedef double measure(const point *p, side of);

/* The side's time over the vendor's. */
measure loss_at;

/* From n - 1 to n: a rise in time over the rise in work; or a fall, which no work explains. */
measure jump_at;

typedef struct finding {
    double worst; /* NaN if there is nothing to measure */
    int n;
    int misses; /* sizes past the bar */
} finding;

finding series_worst(const series *s, side of, measure *ratio, double bar);

/* Whether the picks, which are what a program gets, meet both bars at every size. */
bool scan_meets_bars(const scan *all);
