// A user's loss as a model: its window, and the term of each row. A team is the threads that share
// one fit.

namespace gt {
struct alone {
    static constexpr int SIZE = 1;
    static int rank() { return 0; }
    static double sum(double value) { return value; }
};

template <class Declared> struct model : Declared {
    typedef typename Declared::gt_parameters values;
    typedef typename Declared::gt_state carried;
    typedef typename Declared::gt_margins margins;
    static constexpr int CONSTRAINTS = margins::GT_COUNT, COUNT = values::GT_COUNT,
                         STATES = carried::GT_COUNT, STARTS = values::GT_STARTS;
    static constexpr bool SEES_ALL = (int)Declared::GT_COLUMNS != (int)OWN_ONE_AT_A_TIME;

    static GT_INLINE auto data(const window &w, int t) {
        if constexpr (SEES_ALL)
            return row{w.values + t, w.stride, w.columns};
        else
            return w.values[t];
    }

    template <class Data> static GT_INLINE auto term_of(const values &p, carried &s, Data y) {
        if constexpr (STATES > 0)
            return Declared::gt_row(0, p, &s, y);
        else
            return Declared::gt_row(0, p, y);
    }

    // The term of row t. It moves the state on to the next row.
    static GT_INLINE auto term(const values &p, carried &s, const window &w, int t) {
        return term_of(p, s, data(w, t));
    }

    static GT_INLINE auto whole(const values &p, const window &w) {
        return Declared::gt_window(0, p, w);
    }

    static carried &any_state();
    typedef decltype(term(values(), any_state(), window(), 0)) term_type;
    typedef decltype(whole(values(), window())) whole_type;
    static constexpr bool HAS_ROWS = !same<term_type, absent>,
                          HAS_WHOLE = !same<whole_type, absent>;

    // Sums are taken from the first value, so that a constant column has a variance of exactly 0.
    template <class Team> static window open(const own_fits &f, long fit) {
        const int across = SEES_ALL ? 1 : f.columns;
        window w = {{f.series + fit % across * f.rows + fit / across * f.step, f.rows, f.length,
                     f.columns / across, 0, 0}};
        double sum = 0, squares = 0;
        for (int t = Team::rank(); t < w.rows; t += Team::SIZE) sum += w.values[t] - w.values[0];
        w.mean = w.values[0] + Team::sum(sum) / w.rows;
        for (int t = Team::rank(); t < w.rows; t += Team::SIZE)
            squares += (w.values[t] - w.mean) * (w.values[t] - w.mean);
        w.variance = Team::sum(squares) / w.rows;
        return w;
    }
};
} // namespace gt
