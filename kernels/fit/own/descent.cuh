// Newton's method and BFGS within a box, with Levenberg and Marquardt's damping. Every member of a
// team runs them alike.

namespace gt {
enum ending { SETTLED, STALLED, CRAWLED, RAN_AWAY };

// A loss that has no minimum drives a parameter or a slope past this.
constexpr double RUNAWAY = 1e60;

inline unsigned on_bounds(const own_box &box, const double *x) {
    unsigned found = 0;
    GT_FOR_EACH(i) found |= (unsigned)(x[i] <= box.lower[i] || x[i] >= box.upper[i]) << i;
    return found;
}

// The parameters on a bound that the loss pushes outward.
inline unsigned pressed(const own_box &box, const point &at) {
    unsigned found = 0;
    GT_FOR_EACH(i) {
        const bool is_low = at.x[i] <= box.lower[i], is_high = at.x[i] >= box.upper[i];
        if ((is_low && (is_high || at.gradient[i] > 0)) || (is_high && at.gradient[i] < 0))
            found |= 1U << i;
    }
    return found;
}

// What the loss changes by when each parameter moves by its last digits.
inline double cost_of_last_digits(const point &at) {
    double sum = 0;
    GT_FOR_EACH(i) {
        const double digits = 1e-14 * at.x[i], cost = at.hessian[pair_of(i, i)] * digits * digits;
        sum += isfinite(cost) ? fabs(cost) : 0;
    }
    return sum;
}

inline double rounding_of(const point &at) { return 2e-15 * at.size; }

// A change in the loss that matters.
template <class Objective> double unit_of(const point &at) {
    return Objective::IS_LIKELIHOOD ? 1 : 1e-3 * at.size;
}

// A likelihood that those digits decide is collapsing onto its data.
template <class Objective> bool has_run_away(const Objective &loss, const point &at) {
    const unsigned held = pressed(loss.box, at);
    bool is_far = Objective::IS_LIKELIHOOD && cost_of_last_digits(at) > 1;
    GT_FOR_EACH(i) is_far |= !has(held, i) && fmax(fabs(at.x[i]), fabs(at.gradient[i])) > RUNAWAY;
    return is_far;
}

// A gain that is too small to go on for. Near an exact fit the terms vanish, and rounding does not.
template <class Objective> double negligible(const point &at, double share) {
    return (Objective::IS_LIKELIHOOD ? fmin(share * at.size, 1e-6) : share * at.size) +
           cost_of_last_digits(at);
}

// BFGS's update, with Powell's damping, which keeps the estimate definite.
inline void learn(const point &from, point &to) {
    double image[N], change[N], expected = 0, found = 0;
    GT_FOR_EACH(i) {
        image[i] = 0;
        GT_FOR_EACH(j) image[i] += from.hessian[pair_of(i, j)] * (to.x[j] - from.x[j]);
        change[i] = to.gradient[i] - from.gradient[i];
        expected += image[i] * (to.x[i] - from.x[i]), found += change[i] * (to.x[i] - from.x[i]);
    }
    const double trust = found >= 0.2 * expected ? 1 : 0.8 * expected / (expected - found);
    found = trust * found + (1 - trust) * expected;
    GT_FOR_EACH(i) change[i] = trust * change[i] + (1 - trust) * image[i];
    GT_FOR_PAIRS(i, j)
        to.hessian[pair_of(i, j)] =
            from.hessian[pair_of(i, j)] +
            (expected > 0 ? change[i] * change[j] / found - image[i] * image[j] / expected : 0);
}

constexpr double LEAST_DAMPING = 1e-6, MOST_DAMPING = 1e20;

// Raises the damping until half of it would make the Hessian definite.
inline double definite_damping(quadratic &model, unsigned held, double damping) {
    while (damping < MOST_DAMPING && !model.decompose(held, damping / 2))
        damping = fmax(4 * damping, LEAST_DAMPING);
    return damping;
}

// Finds a lower point, and adjusts the damping by how well the quadratic foretold it. A step's gain
// can be too small to see, as when it only puts a parameter on its bound, or when the loss holds a
// large constant. `on_trust` counts down the full steps of that kind that may yet be taken.
template <int ORDER, class Objective>
bool step_down(Objective &loss, quadratic &model, unsigned held, double &damping, int &on_trust,
               point &next) {
    const point &at = model.at;
    const double rounding = rounding_of(at);
    for (damping = definite_damping(model, held, damping); damping < MOST_DAMPING;
         damping = fmax(4 * damping, 1e-2)) {
        const double foretold = model.step_to(loss.box, held, damping, next.x);
        const bool lands = on_bounds(loss.box, next.x) & ~on_bounds(loss.box, at.x),
                   is_unseen = foretold <= rounding;
        if (!(foretold > 0) || (is_unseen && !lands && (damping > 0 || on_trust-- <= 0))) continue;
        loss.template evaluate<ORDER>(next);
        const double gain = at.value - next.value;
        if (!(is_unseen ? gain >= -rounding : gain > 1e-4 * foretold)) continue;
        damping *= gain > 0.75 * foretold ? 0.03 : gain > 0.25 * foretold ? 0.3 : 2;
        if (damping < LEAST_DAMPING) damping = 0;
        return true;
    }
    return false;
}

// ORDER is 2 for Newton's method and 1 for BFGS. Either starts with the exact Hessian in `at`.
template <int ORDER, class Objective> GT_APART ending descend(Objective &loss, point &at) {
    constexpr int MOST_STEPS = 500;
    // Only a likelihood's scale is known. Another loss's size may be mostly a constant.
    constexpr double CONVERGED = Objective::IS_LIKELIHOOD || ORDER == 1 ? 1e-13 : 1e-20;
    double damping = 0;
    int on_trust = 4;
    if (ORDER == 1) {
        quadratic model(at);
        const double needed = definite_damping(model, 0, 0);
        GT_FOR_EACH(i) at.hessian[pair_of(i, i)] += needed * model.weight[i];
    }
    for (int step = 0; step < MOST_STEPS; step++) {
        if (has_run_away(loss, at)) return RAN_AWAY;
        quadratic model(at);
        point next;
        const unsigned held = pressed(loss.box, at);
        const double promise = model.promise(held);
        if (promise <= negligible<Objective>(at, CONVERGED)) return SETTLED;
        if (promise <= rounding_of(at)) damping = 0;
        if (!step_down<ORDER>(loss, model, held, damping, on_trust, next))
            return promise <= negligible<Objective>(at, 1e-13) + 10 * rounding_of(at) ? SETTLED
                                                                                      : STALLED;
        if (ORDER == 1) learn(at, next);
        at = next;
    }
    return CRAWLED;
}
} // namespace gt
