// The loss of one window at a point, with its derivatives, worked out by a team.
//
// The terms of a plain sum are dealt out to the members. With a state, each member takes a stretch
// of rows, and must know the state that it starts from. So each runs its stretch from a guess, and
// hands what it ends with to the next, until no guess changes. Only the state is wanted from those
// passes, so the compiler drops the terms. After k passes the first k + 1 members are exact, and a
// state that forgets, as GARCH's does, settles in a few.

namespace gt {
struct point {
    double x[N], value, size; // `size` is the sum of the terms' magnitudes
    double gradient[N], hessian[PAIRS];
};

template <class Model, class Team> struct objective {
    typedef typename Model::values values;
    typedef typename Model::carried carried;
    static constexpr bool IS_LIKELIHOOD = Model::GT_IS_LIKELIHOOD,
                          IS_CONSTRAINED = Model::CONSTRAINTS > 0;

    window w;
    own_box box;
    int evaluations = 0;
    double barrier = 0; // Each constraint adds this times minus the logarithm of its margin.

    objective(const own_fits &f, long fit) : w(Model::template open<Team>(f, fit)) {
        values::gt_bound(w, box);
    }

    double within_bounds(int i, double x) const {
        return x < box.lower[i] ? box.lower[i] : x > box.upper[i] ? box.upper[i] : x;
    }

    // ORDER is that of the derivatives wanted.
    template <int ORDER> static GT_INLINE values seeded(const double *x) {
        values p;
        p.gt_each([x](int i, real &each) {
            each.value = x[i];
            if (ORDER > 0) each.gradient[i] = 1, each.sloped = 1U << i;
        });
        return p;
    }

    // What a loop carries gets the masks that it would grow to, so that they stay constants.
    template <int ORDER> static GT_INLINE void widen(carried &s) {
        s.gt_each([](int, real &each) { each.sloped = each.curved = ORDER > 0 ? EVERY : 0; });
    }

    // Takes over what the member before has in `ended`, and says whether that is news. The values
    // settle first, and to rounding. Derivatives need fewer digits.
    template <int ORDER> static GT_INLINE bool hand_on(const real &ended, real &start) {
        bool is_news = false;
        const auto take = [&is_news](double from, double &to, double tolerance) {
            const double got = Team::from_before(from);
            if (Team::rank() == 0) return;
            const bool is_same = got == to || (isnan(got) && isnan(to)) ||
                                 (isfinite(got) && fabs(got - to) <= tolerance * fabs(got));
            is_news = is_news || !is_same;
            to = got;
        };
        if (ORDER == 0) take(ended.value, start.value, 1e-14);
        if (ORDER >= 1) {
            GT_FOR_EACH(i) take(ended.gradient[i], start.gradient[i], 1e-9);
        }
        if (ORDER == 2) {
            GT_FOR_PAIRS(i, j)
                take(ended.hessian[pair_of(i, j)], start.hessian[pair_of(i, j)], 1e-7);
        }
        return is_news;
    }

    template <int ORDER>
    GT_INLINE void settle(const double *x, int first, int end, carried &start) const {
        const values p = seeded<ORDER>(x);
        for (int pass = 1; pass < Team::SIZE; pass++) {
            carried s = start;
            for (int t = first; t < end; t++) widen<ORDER>(s), (void)Model::term(p, s, w, t);
            real ended[Model::STATES];
            bool is_news = false;
            s.gt_each([&](int k, real &each) { ended[k] = each; });
            start.gt_each([&](int k, real &each) { is_news |= hand_on<ORDER>(ended[k], each); });
            if (!Team::any(is_news && first < end)) break;
        }
    }

    // Shows `visit` the term of each of this member's rows.
    template <int ORDER, class Visit> GT_INLINE void walk(const double *x, Visit visit) const {
        const values p = seeded<ORDER>(x);
        carried s;
        s.gt_start(p, w);
        int first = Team::rank(), end = w.rows, stride = Team::SIZE;
        if constexpr (Model::STATES > 0 && Team::SIZE > 1) {
            const int stretch = (w.rows + Team::SIZE - 1) / Team::SIZE;
            first *= stretch, end = first + stretch < end ? first + stretch : end, stride = 1;
            settle<0>(x, first, end, s);
            if (ORDER > 0) settle<ORDER>(x, first, end, s);
        }
        if constexpr (Model::HAS_ROWS)
            for (int t = first; t < end; t += stride)
                widen<ORDER>(s), visit(Model::term(p, s, w, t));
    }

    // Fills in `at` from at.x. A loss that is not finite reads as infinity.
    template <int ORDER> GT_APART void evaluate(point &at) {
        real sum, whole;
        double x[N], size = 0;
        GT_FOR_EACH(i) x[i] = at.x[i];
        walk<ORDER>(x, [&](const real &term) { sum += term, size += fabs(term.value); });
        if constexpr (Model::HAS_WHOLE) whole = Model::whole(seeded<ORDER>(x), w);
        at.size = Team::sum(size) + fabs(whole.value);
        Model::margins::gt_each(seeded<ORDER>(x), w,
                                [&](const real &margin) { whole -= barrier * log(margin); });
        const double value = Team::sum(sum.value) + whole.value;
        at.value = isfinite(value) ? value : INFINITY;
        if (ORDER >= 1) {
            GT_FOR_EACH(i) at.gradient[i] = Team::sum(sum.gradient[i]) + whole.gradient[i];
        }
        if (ORDER == 2) {
            GT_FOR_PAIRS(i, j) {
                const int ij = pair_of(i, j);
                at.hessian[ij] = Team::sum(sum.hessian[ij]) + whole.hessian[ij];
            }
        }
        evaluations++;
    }

    // The sum over the rows of the outer products of their gradients, less those gradients' mean.
    GT_APART void scatter(const double *x, double *out) const {
        double sums[N] = {}, products[PAIRS] = {};
        walk<1>(x, [&](const real &term) {
            GT_FOR_EACH(i) sums[i] += term.gradient[i];
            GT_FOR_PAIRS(i, j) products[pair_of(i, j)] += term.gradient[i] * term.gradient[j];
        });
        GT_FOR_EACH(i) sums[i] = Team::sum(sums[i]);
        GT_FOR_PAIRS(i, j)
            out[pair_of(i, j)] = Team::sum(products[pair_of(i, j)]) - sums[i] * sums[j] / w.rows;
    }
};
} // namespace gt
