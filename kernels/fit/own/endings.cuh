// What kind of point a search has ended at.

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
    return share > 0.01 * strictness &&
           (pivot > 1e-6 || Objective::IS_CONSTRAINED || share < 100 / strictness);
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

// Whether the loss is not finite within `reach` scales, along some parameter.
template <class Objective> bool is_at_an_edge(Objective &loss, point at, double reach) {
    const roamer<Objective> walker(loss, at);
    for (int k = 0; k < 2 * N; k++) {
        const int i = k / 2;
        point near = at;
        near.x[i] = loss.within_bounds(i, at.x[i] + (k % 2 ? reach : -reach) * walker.scale[i]);
        loss.template evaluate<0>(near);
        if (near.value == INFINITY) return true;
    }
    return false;
}

// Where no search gains more. At an edge that proves little, since no derivative shows its
// direction.
template <class Objective> fit_status status_when_stuck(Objective &loss, const point &at) {
    const unsigned held = pressed(loss.box, at);
    GT_FOR_EACH(i)
        if (!has(held, i) && fabs(at.hessian[pair_of(i, i)]) > RUNAWAY) return FIT_NO_OPTIMUM;
    if (is_at_an_edge(loss, at, 1e-6)) return FIT_AT_AN_EDGE;
    return is_level(loss, at) && !is_a_basin(loss, at, 1) ? FIT_FLAT : FIT_OK;
}
} // namespace gt
