// One fit, from its starts to its standard errors.

namespace gt {
// Newton's method finishes every fit, since only the exact Hessian can show that a point is an
// optimum. Where it cannot, the other searches take turns with it until two turns gain nothing.
template <class Objective> fit_status finish(Objective &loss, point &at) {
    constexpr int MOST_TURNS = 12;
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

// In units of the loss. A barrier costs at most its weight for each constraint.
constexpr double FIRST_BARRIER = 1e-1, LAST_BARRIER = 1e-6;

template <class Objective> void set_barrier(Objective &loss, point &at, double weight) {
    loss.barrier = weight * unit_of<Objective>(at);
    loss.template evaluate<2>(at);
}

// Constraints are kept by a barrier, which is lowered in steps. `at.value` ends without it.
template <int METHOD, class Objective> fit_status minimise(Objective &loss, point &at) {
    if constexpr (Objective::IS_CONSTRAINED) set_barrier(loss, at, FIRST_BARRIER);
    if constexpr (METHOD == BFGS) descend<1>(loss, at), loss.template evaluate<2>(at);
    if constexpr (!Objective::IS_CONSTRAINED) return finish(loss, at);
    for (double weight = FIRST_BARRIER; weight > 2 * LAST_BARRIER;)
        descend<2>(loss, at), set_barrier(loss, at, weight = fmax(weight / 50, LAST_BARRIER));
    const fit_status status = finish(loss, at);
    point bare = at;
    set_barrier(loss, bare, 0);
    at.value = bare.value;
    const bool is_held =
        quadratic(bare).promise(pressed(loss.box, at)) > 1e-4 * unit_of<Objective>(at);
    return status == FIT_OK && is_held && is_level(loss, at) ? FIT_BOUNDARY : status;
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
        if (status <= FIT_BOUNDARY) standard_errors(loss, best, errors);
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
