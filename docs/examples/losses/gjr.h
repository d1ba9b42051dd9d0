/* GJR-GARCH(1,1): a fall adds `gamma` more to the next variance than a rise does. */
LIKELIHOOD;
TAKES_RETURNS;

PARAMETER(mu, -INFINITY, INFINITY, w.mean);
PARAMETER(omega, 0, INFINITY, 0.05 * w.variance);
PARAMETER(alpha, 0, 1, 0.05);
PARAMETER(gamma, -1, 1, 0.05);
PARAMETER(beta, 0, 1, 0.87);

POSITIVE(p.alpha + p.gamma); /* a fall must not lower the variance */

STATE(h, w.variance);

real row_loss(parameters p, state *s, double y) {
    const real e = y - p.mu, h = s->h;
    s->h = p.omega + (p.alpha + p.gamma * (e < 0)) * e * e + p.beta * h;
    return 0.5 * (log(2 * M_PI * h) + e * e / h);
}
