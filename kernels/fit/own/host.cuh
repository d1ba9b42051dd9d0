// The host program's entry points.

namespace gt {
template <class Model> struct host {
    static void fit(const own_fits *f, long index, double *numbers, int *integers) {
        (f->method == NEWTON ? fit_one<Model, alone, NEWTON>
         : f->method == BFGS ? fit_one<Model, alone, BFGS>
                             : fit_one<Model, alone, NELDER_MEAD>)(*f, index, numbers, integers);
    }

    static int errors(const own_fits *f, long index, const double *x, double *out) {
        objective<Model, alone> loss(*f, index);
        point at;
        GT_FOR_EACH(i) at.x[i] = loss.within_bounds(i, x[i]);
        loss.template evaluate<2>(at);
        return standard_errors(loss, at, out);
    }

    static constexpr own_host exported = {fit, errors};
};
} // namespace gt
