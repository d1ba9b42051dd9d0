/* Gaussian GARCH(1,1). It is fit's built-in model, less the rule that alpha + beta < 1, and with
 * the first variance taken as the window's. */
LIKELIHOOD;
TAKES_RETURNS;

PARAMETER(mu, -INFINITY, INFINITY, w.mean);
PARAMETER(omega, 0, INFINITY, 0.05 * w.variance);
PARAMETER(alpha, 0, 1, 0.08);
PARAMETER(beta, 0, 1, 0.87);

STATE(h, w.variance); /* the variance of the row to come */

real row_loss(parameters p, state *s, double y) {
    const real square = (y - p.mu) * (y - p.mu), h = s->h;
    s->h = p.omega + p.alpha * square + p.beta * h;
    return 0.5 * (log(2 * M_PI * h) + square / h);
}
