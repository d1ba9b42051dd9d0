/* GARCH(1,1) whose errors follow Student's t, scaled to a variance of 1. */
LIKELIHOOD;
TAKES_RETURNS;

PARAMETER(mu, -INFINITY, INFINITY, w.mean);
PARAMETER(omega, 0, INFINITY, 0.05 * w.variance);
PARAMETER(alpha, 0, 1, 0.08);
PARAMETER(beta, 0, 1, 0.87);
PARAMETER(nu, 2.01, 500, 8);

STATE(h, w.variance);

real row_loss(parameters p, state *s, double y) {
    const real square = (y - p.mu) * (y - p.mu), h = s->h;
    s->h = p.omega + p.alpha * square + p.beta * h;
    return 0.5 * (log(h) + (p.nu + 1) * log1p(square / (h * (p.nu - 2))));
}

/* What is the same in every row is worked out once. */
real window_loss(parameters p, window w) {
    return w.rows * (lgamma(p.nu / 2) - lgamma((p.nu + 1) / 2) + 0.5 * log(M_PI * (p.nu - 2)));
}
