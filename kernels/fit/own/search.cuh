// One fit, from its starts to its standard errors.

namespace gt {
// The least pivot of a Hessian that is scaled to a diagonal of ones. Under this it is singular.
constexpr double SINGULAR = 1e-10;

// Whether the loss rises on every side of where a descent has settled. A definite Hessian does not
// show that, since a loss that only levels off has one too. So the loss is tried some way on along
// Newton's step, where it must have risen by a share of what the Hessian foretells. Where that is
// nearly singular, a far greater rise shows a level valley that bends.
template <class Objective>
GT_APART bool is_a_basin(Objective &loss, const point &at, double strictness) {
    quadratic model(at);
    const double pivot = model.decompose(pressed(loss.box, at), 0) / strictness;
    if (!(pivot > SINGULAR)) return false;
    double step[N], promise = 0;
    GT_FOR_EACH(i) step[i] = -at.gradient[i];
    model.solve(step);
    GT_FOR_EACH(i) promise -= step[i] == 0 ? 0 : 0.5 * step[i] * at.gradient[i];
    const double rise = Objective::IS_LIKELIHOOD ? 1e-2 : 1e-9 * at.size,
                 length = 1 + sqrt(rise / promise);
    if (!(promise > 0 && rise > 100 * (rounding_of(at) + cost_of_last_digits(at)))) return true;
    point beyond;
    GT_FOR_EACH(i) {
        beyond.x[i] = at.x[i] + length * step[i];
        if (beyond.x[i] != loss.within_bounds(i, beyond.x[i])) return true;
    }
    loss.template evaluate<0>(beyond);
    const double share = (beyond.value - at.value) / rise;
    return share > 0.01 * strictness && (pivot > 1e-6 || share < 100 / strictness);
}

// At a kink or an edge some slope is steep, though no search gains more.
template <class Objective> bool is_level(const Objective &loss, const point &at) {
    const unsigned held = pressed(loss.box, at);
    const double unit = unit_of<Objective>(at);
    bool are_gentle = true;
    GT_FOR_EACH(i) {
        const double far = fmax(fabs(at.x[i]), sqrt(unit / fabs(at.hessian[pair_of(i, i)])));
        are_gentle &=
            has(held, i) || at.gradient[i] == 0 || fabs(at.gradient[i]) * far < 1e-4 * unit;
    }
    return are_gentle || quadratic(at).promise(held) <= 1e-6 * unit + 100 * rounding_of(at);
}

// Where no search gains more.
template <class Objective> fit_status status_when_stuck(Objective &loss, const point &at) {
    const unsigned held = pressed(loss.box, at);
    GT_FOR_EACH(i)
        if (!has(held, i) && fabs(at.hessian[pair_of(i, i)]) > RUNAWAY) return FIT_NO_OPTIMUM;
    return is_level(loss, at) && !is_a_basin(loss, at, 1) ? FIT_FLAT : FIT_OK;
}

// Newton's method finishes every fit, since only the exact Hessian can show that a point is an
// optimum. Where it cannot, the other searches take turns with it until two turns gain nothing.
template <int METHOD, class Objective> fit_status minimise(Objective &loss, point &at) {
    constexpr int MOST_TURNS = 12;
    if constexpr (METHOD == BFGS) descend<1>(loss, at), loss.template evaluate<2>(at);
    double before = INFINITY;
    for (int turn = 0, idle = 0; turn < MOST_TURNS; turn++) {
        const ending end = descend<2>(loss, at);
        if (end == RAN_AWAY) break;
        if (end == SETTLED && is_a_basin(loss, at, 1)) return FIT_OK;
        const double least = fmax(1e-6 * unit_of<Objective>(at), rounding_of(at));
        idle = end == CRAWLED || before - at.value > least + cost_of_last_digits(at) ? 0 : idle + 1;
        if (idle == 2) return end == SETTLED ? FIT_FLAT : status_when_stuck(loss, at);
        before = at.value;
        roamer<Objective> walker(loss, at);
        kink_search<Objective>(walker).run(turn % 2 ? 1e6 : 1);
        evolution<Objective>(walker).run();
        walker.land_on_bounds();
        loss.template evaluate<2>(at);
    }
    return FIT_NO_OPTIMUM;
}

// From the inverse Hessian for a likelihood, and otherwise by the sandwich formula, which needs no
// particular scale. They are NaN for a parameter that is on a bound, and for all
// where the optimum is not smooth or not a single point. False if rounding could change them much.
template <class Model, class Team>
GT_APART bool standard_errors(const objective<Model, Team> &loss, const point &at, double *out) {
    GT_FOR_EACH(i) out[i] = NAN;
    if (!Model::GT_IS_LIKELIHOOD && !(Model::HAS_ROWS && loss.w.rows > N)) return true;
    const unsigned held = on_bounds(loss.box, at.x);
    quadratic model(at);
    const double promise = model.promise(held), pivot = model.decompose(held, 0),
                 allowed = 1e-2 * (Model::GT_IS_LIKELIHOOD ? 1 : 1e-7 * at.size) +
                           cost_of_last_digits(at);
    if (!(promise <= allowed && pivot > SINGULAR)) return false;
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
    const bool is_exact = 1e-9 * at.size < cost_of_last_digits(at);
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
        const fit_status ended = minimise<METHOD>(loss, at);
        if (status == FIT_UNDEFINED) status = FIT_NO_OPTIMUM;
        if (ended != FIT_NO_OPTIMUM && at.value < best.value) best = at, status = ended;
    }
    const bool is_found = best.value < INFINITY;
    double errors[N];
    GT_FOR_EACH(i) errors[i] = NAN;
    if (is_found) {
        unsigned pinned = 0;
        GT_FOR_EACH(i) pinned |= (unsigned)(loss.box.lower[i] == loss.box.upper[i]) << i;
        if (status == FIT_OK && on_bounds(loss.box, best.x) & ~pinned) status = FIT_BOUNDARY;
        if (status != FIT_FLAT) standard_errors(loss, best, errors);
    }
    if (Team::rank() > 0) return;
    GT_FOR_EACH(i) {
        numbers[i] = is_found ? best.x[i] : NAN;
        numbers[N + i] = errors[i];
    }
    numbers[2 * N] = is_found ? best.value : NAN;
    integers[FIT_STATUS] = status, integers[FIT_EVALUATIONS] = loss.evaluations;
}
} // namespace gt
