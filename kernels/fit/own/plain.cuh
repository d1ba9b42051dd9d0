// The loss in plain doubles, row after row. It shares no derivative and no optimiser with the
// variants. Being compiled first, it is also where a file's mistakes are named.

namespace gt {
// As an argument, it tells a function that takes a double from one that would round it.
struct only_double {
    template <class T, int = 1 / same<const T, const double>> operator T() const;
};

template <class Model> constexpr bool takes_doubles() {
    if constexpr (Model::SEES_ALL || !same<typename Model::term_type, real>)
        return true;
    else
        return !same<decltype(Model::term_of(typename Model::values(), Model::any_state(),
                                             only_double())),
                     misfit>;
}

template <class Model> struct plain {
    static_assert(takes_doubles<Model>(), "the y of row_loss must be a double");
    static_assert(Model::COUNT > 0, "the loss has no PARAMETER(name, lower, upper, start)");
    static_assert(Model::COUNT <= OWN_MOST_PARAMETERS, "a loss may have up to 16 parameters");
    static_assert(Model::STATES <= OWN_MOST_STATES, "a loss may have up to 16 states");
    static_assert(Model::CONSTRAINTS <= OWN_MOST_CONSTRAINTS,
                  "a loss may have up to 16 constraints");
    static_assert(Model::STARTS <= OWN_MOST_STARTS, "a parameter may have up to 8 starts");
    static_assert(Model::HAS_ROWS || Model::HAS_WHOLE,
                  "the file defines neither row_loss nor window_loss");
    static_assert(Model::HAS_ROWS || !Model::STATES, "a STATE is for row_loss, and there is none");
    static_assert(!Model::HAS_ROWS || same<typename Model::term_type, real>,
                  "write real row_loss(parameters p, double y); with a STATE, put state *s before "
                  "y; with COLUMNS or ALL_COLUMNS, and only then, y is a row");
    static_assert(!Model::HAS_WHOLE || same<typename Model::whole_type, real>,
                  "write real window_loss(parameters p, window w)");

    static void open(const own_fits *f, long fit, own_window *out, own_box *box) {
        const window w = Model::template open<alone>(*f, fit);
        Model::values::gt_bound(w, *box);
        *out = w;
    }

    static double value(const own_window *given, const double *x, double *size) {
        const window w = {*given};
        typename Model::values p;
        typename Model::carried s;
        p.gt_each([x](int i, real &each) { each = x[i]; });
        s.gt_start(p, w);
        double sum = 0;
        if constexpr (same<typename Model::whole_type, real>) sum = Model::whole(p, w);
        double magnitudes = fabs(sum);
        if constexpr (same<typename Model::term_type, real>)
            for (int t = 0; t < w.rows; t++) {
                const double term = Model::term(p, s, w, t);
                sum += term, magnitudes += fabs(term);
            }
        Model::margins::gt_each(p, w, [&sum](double margin) { sum = margin > 0 ? sum : NAN; });
        *size = magnitudes;
        return sum;
    }

    static constexpr own_plain exported = {Model::COUNT,
                                           Model::STARTS,
                                           Model::GT_COLUMNS,
                                           Model::HAS_ROWS,
                                           Model::GT_IS_LIKELIHOOD,
                                           Model::GT_TAKES_RETURNS,
                                           Model::values::gt_name,
                                           Model::CONSTRAINTS,
                                           open,
                                           value};
};
} // namespace gt
