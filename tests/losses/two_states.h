/* EGARCH about a moving mean, with a count of the rows. One state is not linear, and one never
 * forgets. It is written with C++'s spellings, starts with a BOM, and uses what NVRTC lacks. */
#pragma once

#include <algorithm>
#include <cmath>
#include <math.h>

LIKELIHOOD;
PARAMETER(drift, -INFINITY, INFINITY, 0);
PARAMETER(omega, -INFINITY, INFINITY, 0);
PARAMETER(alpha, 0, 1, 0.1);
PARAMETER(beta, 0, 0.99, 0.9);

STATE(log_h, std::log(w.variance) + 0.1 * p.omega);
STATE(mean, w.mean);

template <class T> T square(T x) { return x * x; }

real row_loss(const parameters &p, state *s, double y) {
    const real z = (y - s->mean) * std::exp(-s->log_h / 2), loss = (s->log_h + square(z)) / 2;
    s->log_h = p.omega + p.alpha * (std::sqrt(square(z) + 0.1) - 0.9) + p.beta * s->log_h;
    s->mean += std::min(pow(10, -3), M_LN10 * log(2) * std::floor(sqrt(9))) * p.drift;
    return loss;
}
