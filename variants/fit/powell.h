/* The checks' own optimiser: Powell's conjugate directions, which no variant uses. Its steps start
 * short and grow only uphill, so it stays with the optimum that it starts by. */
#pragma once

enum { POWELL_MOST_COORDINATES = 16 };
#define POWELL_FIRST_STEP 1e-4

/* The coordinates are unbounded and near 1 in size, and the height is like a log-likelihood. */
typedef struct landscape {
    int coordinates;
    double (*height)(const void *context, const double *at);
    const void *context;
} landscape;

/* The height that it reaches from `start`. It stops at `enough`, or when a set of directions built
 * afresh gains less than `negligible`. */
double powell_climb(const landscape *land, const double *start, double negligible, double enough);
