/* A Nelson-Siegel curve through a row of yields, with normal errors. With window=1, each day gets a
 * curve of its own. */
LIKELIHOOD;
COLUMNS(10);

static const double YEARS[] = {0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30}; /* of each column */

PARAMETER(level, -INFINITY, INFINITY, w.at(0, 9));
PARAMETER(slope, -INFINITY, INFINITY, w.at(0, 0) - w.at(0, 9));
PARAMETER(curvature, -INFINITY, INFINITY, 0);
PARAMETER(tau, 0.1, 15, 0.5, 2, 6); /* there are often two optima, so it has three starts */
PARAMETER(sigma, 1e-6, INFINITY, 0.5);

real row_loss(parameters p, row y) {
    real squares = 0;
    for (int j = 0; j < y.columns; j++) {
        const real x = YEARS[j] / p.tau, decay = exp(-x), mean = (1 - decay) / x;
        squares += pow(y[j] - p.level - p.slope * mean - p.curvature * (mean - decay), 2);
    }
    return y.columns * log(sqrt(2 * M_PI) * p.sigma) + 0.5 * squares / (p.sigma * p.sigma);
}
