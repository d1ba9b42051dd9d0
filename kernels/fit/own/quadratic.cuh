// The quadratic that a point's derivatives give, and steps on it. Each parameter is measured by its
// own curvature, so that neither the data's unit nor the loss's matters.

namespace gt {
struct quadratic {
    const point &at;
    double weight[N];                 // what damping adds to each diagonal element, for each unit
    double factor[PAIRS], inverse[N]; // L, and the inverse of D, in L D L'
    unsigned held;

    explicit quadratic(const point &given) : at(given), held(0) {
        GT_FOR_EACH(i) {
            // Where the loss is all but straight, a step as long as the parameter is the measure.
            const double curvature = fabs(at.hessian[pair_of(i, i)]),
                         straight = fabs(at.gradient[i]) / (at.x[i] == 0 ? 1 : fabs(at.x[i]));
            weight[i] = curvature > 1e-30 * straight ? curvature : straight > 0 ? straight : 1;
        }
    }

    // Factors the damped Hessian of the parameters that are not held. Gives the least pivot as a
    // share of its weight, or 0 if the matrix is not definite.
    GT_APART double decompose(unsigned without, double damping) {
        double least = 1, m[PAIRS];
        held = without;
        GT_FOR_PAIRS(i, j) {
            const double added = i == j ? damping * weight[i] : 0;
            m[pair_of(i, j)] =
                has(held, i) || has(held, j) ? i == j : at.hessian[pair_of(i, j)] + added;
        }
        GT_FOR_EACH(k) {
            const double pivot = m[pair_of(k, k)], reciprocal = inverse[k] = 1 / pivot;
            if (!(pivot > 0 && isfinite(pivot))) return 0;
            if (!has(held, k) && pivot < least * weight[k]) least = pivot / weight[k];
            GT_UNROLLED for (int i = k + 1; i < N; i++) {
                const double l = factor[pair_of(i, k)] = m[pair_of(i, k)] * reciprocal;
                GT_UNROLLED for (int j = k + 1; j <= i; j++) m[pair_of(i, j)] -=
                    l * m[pair_of(j, k)];
            }
        }
        return least;
    }

    // In place. The elements that are held become 0.
    void solve(double *v) const {
        GT_FOR_EACH(i) {
            if (has(held, i)) v[i] = 0;
            GT_UNROLLED for (int k = 0; k < i; k++) v[i] -= factor[pair_of(i, k)] * v[k];
        }
        GT_UNROLLED for (int k = N - 1; k >= 0; k--) {
            v[k] *= inverse[k];
            GT_UNROLLED for (int i = k + 1; i < N; i++) v[k] -= factor[pair_of(i, k)] * v[i];
        }
    }

    // The most that the parameters which are not held could gain. The slight damping lets through a
    // direction in which the loss is flat.
    double promise(unsigned without) {
        if (!decompose(without, 1e-10)) return INFINITY;
        double step[N], sum = 0;
        GT_FOR_EACH(i) step[i] = at.gradient[i];
        solve(step);
        GT_FOR_EACH(i) sum += has(held, i) ? 0 : 0.5 * step[i] * at.gradient[i];
        return isnan(sum) ? INFINITY : sum;
    }

    // The slope in parameter i after `step`, if a `share` of it is taken.
    double slope(int i, const double *step, double share) const {
        double sum = at.gradient[i];
        GT_FOR_EACH(j) sum += step[j] == 0 ? 0 : share * at.hessian[pair_of(i, j)] * step[j];
        return sum;
    }

    // Puts in `x` where a damped step ends, and gives the gain that it predicts. The first
    // parameter to cross a bound is held on it, and the others are found again.
    double step_to(const own_box &box, unsigned without, double damping, double *x) {
        double step[N] = {}, gain = 0;
        GT_FOR_EACH(i) x[i] = at.x[i];
        for (int crossing = 0; crossing >= 0;) {
            if (!decompose(without, damping)) return 0;
            double rest[N], reach = 1;
            GT_FOR_EACH(i) rest[i] = -slope(i, step, 1);
            solve(rest);
            crossing = -1;
            GT_FOR_EACH(i) {
                if (has(without, i)) continue;
                const double room = (rest[i] < 0 ? box.lower[i] : box.upper[i]) - at.x[i];
                x[i] = at.x[i] + rest[i];
                if (fabs(room) < reach * fabs(rest[i])) crossing = i, reach = room / rest[i];
            }
            GT_FOR_EACH(i) {
                if (i != crossing) continue;
                x[i] = rest[i] < 0 ? box.lower[i] : box.upper[i];
                step[i] = x[i] - at.x[i];
                without |= 1U << i;
            }
        }
        GT_FOR_EACH(i) step[i] = (x[i] = fmin(fmax(x[i], box.lower[i]), box.upper[i])) - at.x[i];
        GT_FOR_EACH(i) gain -= step[i] == 0 ? 0 : step[i] * slope(i, step, 0.5);
        return gain;
    }
};
} // namespace gt
