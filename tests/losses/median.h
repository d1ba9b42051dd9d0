/* Its optimum is at a kink, so the searches that draw random steps must find it. */
PARAMETER(median, -INFINITY, INFINITY, 0);

real row_loss(parameters p, double y) { return fabs(y - p.median); }
