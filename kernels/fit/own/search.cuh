// One fit, from its starts to its standard errors.

namespace gt {
// Whichever optimiser leads, Newton's method finishes, since only the exact Hessian can show that a
// point is an optimum. Where that stalls, the simplex goes on. False if the loss keeps falling.
template <int METHOD, class Objective> bool minimise(Objective &loss, point &at) {
    constexpr int MOST_TURNS = 6;
    if constexpr (METHOD == BFGS) descend<1>(loss, at);
    if constexpr (METHOD == NELDER_MEAD) simplex<Objective>(loss, at).settle();
    if constexpr (METHOD != NEWTON) loss.template evaluate<2>(at);
    ending end = descend<2>(loss, at);
    for (int turn = 0; end == STALLED && turn < MOST_TURNS; turn++) {
        if (!simplex<Objective>(loss, at).settle()) return false;
        loss.template evaluate<2>(at);
        const double level = at.value;
        end = descend<2>(loss, at);
        if (end == STALLED && level - at.value <= NEAR_ENOUGH * at.size) return true;
    }
    return end == SETTLED;
}

// From the inverse Hessian for a likelihood, and otherwise by the sandwich formula, which needs no
// particular scale. They are NaN for a parameter that is on a bound or has no effect, and for all
// where the optimum is not smooth or not a single point. False if rounding could change them much.
template <class Model, class Team>
GT_APART bool standard_errors(const objective<Model, Team> &loss, const point &at, double *out) {
    GT_FOR_EACH(i) out[i] = NAN;
    if (!Model::GT_IS_LIKELIHOOD && !(Model::HAS_ROWS && loss.w.rows > N)) return true;
    unsigned held = on_bounds(loss.box, at.x);
    GT_FOR_EACH(i) held |= (unsigned)(at.hessian[pair_of(i, i)] == 0 && at.gradient[i] == 0) << i;
    quadratic model(at);
    const double promise = model.promise(held), pivot = model.decompose(held, 0),
                 allowed = 10 * negligible<objective<Model, Team>>(at, NEAR_ENOUGH);
    if (!(promise <= allowed && pivot > 1e-10)) return false;
    double scatter[PAIRS];
    if constexpr (!Model::GT_IS_LIKELIHOOD) loss.scatter(at.x, scatter);
    for (int k = 0; k < N; k++) {
        double column[N], variance = 0;
        GT_FOR_EACH(i) column[i] = i == k;
        model.solve(column);
        if constexpr (Model::GT_IS_LIKELIHOOD) {
            GT_FOR_EACH(i) variance += i == k ? column[i] : 0;
        } else {
            GT_FOR_PAIRS(i, j) {
                if (has(held, i) || has(held, j)) continue;
                variance += (i == j ? 1 : 2) * column[i] * scatter[pair_of(i, j)] * column[j];
            }
        }
        if (!has(held, k)) out[k] = sqrt(fmax(variance, 0.0));
    }
    // In an exact fit, the rows' gradients are nothing but rounding.
    const bool is_exact = NEAR_ENOUGH * at.size < negligible<objective<Model, Team>>(at, 0);
    return pivot > 1e-4 && promise <= 0.5 * allowed && !is_exact;
}

// Runs from every start, and keeps the lowest optimum. The team's first member writes the answer.
template <class Model, class Team, int METHOD>
void fit_one(const own_fits &f, long fit, double *numbers, int *integers) {
    objective<Model, Team> loss(f, fit);
    point best = {}, at;
    fit_status status = FIT_UNDEFINED;
    best.value = INFINITY;
    for (int start = 0; start < Model::STARTS; start++) {
        bool is_finite = true;
        GT_FOR_EACH(i) is_finite &= (bool)isfinite(at.x[i] = loss.box.starts[start][i]);
        if (is_finite) loss.template evaluate<2>(at);
        if (!is_finite || at.value == INFINITY) continue;
        status = FIT_NO_OPTIMUM;
        if (minimise<METHOD>(loss, at) && at.value < best.value) best = at;
    }
    const bool is_found = best.value < INFINITY;
    double errors[N] = {};
    if (is_found) {
        unsigned pinned = 0;
        GT_FOR_EACH(i) pinned |= (unsigned)(loss.box.lower[i] == loss.box.upper[i]) << i;
        status = on_bounds(loss.box, best.x) & ~pinned ? FIT_BOUNDARY : FIT_OK;
        standard_errors(loss, best, errors);
    }
    if (Team::rank() > 0) return;
    GT_FOR_EACH(i) {
        numbers[i] = is_found ? best.x[i] : NAN;
        numbers[N + i] = is_found ? errors[i] : NAN;
    }
    numbers[2 * N] = is_found ? best.value : NAN;
    integers[FIT_STATUS] = status, integers[FIT_EVALUATIONS] = loss.evaluations;
}
} // namespace gt
