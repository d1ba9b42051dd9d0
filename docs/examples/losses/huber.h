/* Huber's regression of the first column on the three others. */
COLUMNS(4);

PARAMETER(intercept, -INFINITY, INFINITY, w.mean);
PARAMETER(b1, -INFINITY, INFINITY, 0);
PARAMETER(b2, -INFINITY, INFINITY, 0);
PARAMETER(b3, -INFINITY, INFINITY, 0);

static const double THRESHOLD = 1.345; /* in the first column's unit */

real row_loss(parameters p, row y) {
    const real miss = fabs(y[0] - p.intercept - p.b1 * y[1] - p.b2 * y[2] - p.b3 * y[3]);
    return miss < THRESHOLD ? 0.5 * miss * miss : THRESHOLD * (miss - 0.5 * THRESHOLD);
}
