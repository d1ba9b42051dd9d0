// The host program's entry points.

namespace gt {
template <class Model> struct host {
    static void fit(const own_fits *f, long index, double *numbers, int *integers) {
        (f->method == NEWTON ? fit_one<Model, alone, NEWTON>
                             : fit_one<Model, alone, BFGS>)(*f, index, numbers, integers);
    }

    static void review(const own_fits *f, long index, const double *x, own_review *out) {
        objective<Model, alone> loss(*f, index);
        point at;
        GT_FOR_EACH(i) at.x[i] = loss.within_bounds(i, x[i]);
        loss.template evaluate<2>(at);
        if constexpr (Model::CONSTRAINTS > 0) set_barrier(loss, at, LAST_BARRIER);
        out->are_errors_firm = standard_errors(loss, at, out->errors);
        const bool is_basin = is_a_basin(loss, at, 10), is_still = is_level(loss, at);
        out->may_be_flat = is_still && !is_basin;
        out->may_be_at_an_edge = !(is_still && is_basin) && is_at_an_edge(loss, at, 1e-4);
        const double given = at.value;
        finish(loss, at);
        out->gain = given - at.value;
    }

    static constexpr own_host exported = {fit, review};
};
} // namespace gt
