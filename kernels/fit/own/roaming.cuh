// What the searches share that go on where Newton's method cannot: at a kink, beside a region where
// the loss is not finite, and where the Hessian is singular or not definite.

namespace gt {
template <class Objective> struct roamer {
    Objective &loss;
    point &best;        // its derivatives go stale
    double unit, level; // a change in the loss that matters, and one that does not
    double scale[N];    // for each parameter, a move that changes the loss by about `unit`
    unsigned long long random;

    roamer(Objective &given, point &from)
        : loss(given), best(from), unit(unit_of<Objective>(from)),
          level(negligible<Objective>(from, 1e-12) + rounding_of(from)), random(given.evaluations) {
        for (int i = 0; i < N; i++) {
            const double found = fmin(sqrt(unit / fabs(from.hessian[pair_of(i, i)])),
                                      unit / fabs(from.gradient[i])),
                         usual = 0.1 * fmax(fabs(from.x[i]), 1.0);
            scale[i] = fmin(found > 0 && found < 1e12 * usual ? found : usual,
                            0.1 * (loss.box.upper[i] - loss.box.lower[i]));
        }
    }

    // Nearly normal, as a sum of four uniform numbers. The whole team draws the same.
    double normal() {
        double sum = 0;
        for (int k = 0; k < 4; k++) {
            random = random * 6364136223846793005ULL + 1442695040888963407ULL;
            sum += (double)(random >> 40) * 0x1p-24;
        }
        return (sum - 2) * 1.7320508075688772;
    }

    // Evaluates `at`, and keeps it if it is lower by more than `margin`.
    template <int ORDER> GT_APART void visit(point &at, double margin = 0) {
        loss.template evaluate<ORDER>(at);
        if (!(at.value < best.value - margin)) return;
        for (int i = 0; i < N; i++) best.x[i] = at.x[i];
        best.value = at.value, best.size = at.size;
    }

    // The searches only come close to a bound.
    void land_on_bounds() {
        for (int i = 0; i < N; i++) {
            const double lower = loss.box.lower[i], upper = loss.box.upper[i];
            point at = best;
            at.x[i] = at.x[i] - lower < upper - at.x[i] ? lower : upper;
            if (fabs(at.x[i] - best.x[i]) < 1e-3 * scale[i]) visit<0>(at, -level);
        }
    }
};
} // namespace gt
