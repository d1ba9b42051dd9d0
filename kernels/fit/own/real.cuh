// `real`: a number with its first and second derivatives by the parameters. Arithmetic on it is
// forward-mode automatic differentiation.
//
// Most derivatives in a loss are zero whatever the data: y - mu depends on one parameter, and is
// not curved. Two masks say which may not be. They are constants once the loss is inlined, so the
// compiler drops the work on the others. Those hold -0.0, which it may also drop from a sum, as it
// may not +0.0. Derivatives that a caller never reads are dropped as dead code.

namespace gt {
constexpr int N = GT_PARAMETERS, PAIRS = N * (N + 1) / 2;
constexpr unsigned EVERY = (1U << N) - 1;

// Where element (i, j) of a symmetric matrix is.
constexpr int pair_of(int i, int j) { return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i; }
constexpr bool has(unsigned mask, int i) { return mask >> i & 1U; }

// `term`, if the mask has parameter i. In loops that are not unrolled, a test costs more than it
// saves.
GT_INLINE double only(unsigned mask, int i, double term) {
    return N > OWN_MOST_UNROLLED || has(mask, i) ? term : -0.0;
}
GT_INLINE double only(unsigned first, int i, unsigned second, int j, double term) {
    return only(first, i, only(second, j, term));
}
} // namespace gt

struct real {
    double value, gradient[gt::N], hessian[gt::PAIRS];
    unsigned sloped, curved; // the parameters that it depends on, and those in its Hessian

    GT_ARITHMETIC real(double constant = 0) : value(constant), sloped(0), curved(0) {
        GT_FOR_EACH(i) gradient[i] = -0.0;
        GT_UNROLLED for (int ij = 0; ij < gt::PAIRS; ij++) hessian[ij] = -0.0;
    }
};

GT_INLINE double value_of(const real &a) { return a.value; }

GT_ARITHMETIC real operator+(const real &a, const real &b) {
    real r = a.value + b.value;
    r.sloped = a.sloped | b.sloped, r.curved = a.curved | b.curved;
    GT_FOR_EACH(i) r.gradient[i] = a.gradient[i] + b.gradient[i];
    if (!r.curved) return r;
    GT_UNROLLED for (int ij = 0; ij < gt::PAIRS; ij++) r.hessian[ij] =
        a.hessian[ij] + b.hessian[ij];
    return r;
}

namespace gt {
// f(a), for a function with this value and slope there, and no curvature.
GT_ARITHMETIC real linear(const real &a, double value, double slope) {
    real r = value;
    if (!a.sloped) return r;
    r.sloped = a.sloped, r.curved = a.curved;
    GT_FOR_EACH(i) r.gradient[i] = only(a.sloped, i, slope * a.gradient[i]);
    if (!a.curved) return r;
    GT_FOR_PAIRS(i, j)
        r.hessian[pair_of(i, j)] = only(a.curved, i, a.curved, j, slope * a.hessian[pair_of(i, j)]);
    return r;
}

// The chain rule.
GT_ARITHMETIC real chain(const real &a, double value, double slope, double curvature) {
    real r = linear(a, value, slope);
    if (!a.sloped) return r;
    r.curved = a.sloped;
    GT_FOR_PAIRS(i, j)
        r.hessian[pair_of(i, j)] +=
            only(a.sloped, i, a.sloped, j, curvature * a.gradient[i] * a.gradient[j]);
    return r;
}
} // namespace gt

GT_ARITHMETIC real operator*(const real &a, const real &b) {
    real r = gt::linear(a, 0, b.value) + gt::linear(b, 0, a.value);
    r.value = a.value * b.value;
    if (!a.sloped || !b.sloped) return r;
    r.curved = r.sloped;
    GT_FOR_PAIRS(i, j) {
        double &entry = r.hessian[gt::pair_of(i, j)];
        entry += gt::only(a.sloped, i, b.sloped, j, a.gradient[i] * b.gradient[j]);
        entry += gt::only(a.sloped, j, b.sloped, i, a.gradient[j] * b.gradient[i]);
    }
    return r;
}

GT_INLINE real operator+(const real &a) { return a; }
GT_INLINE real operator-(const real &a) { return gt::linear(a, -a.value, -1); }
GT_INLINE real operator-(const real &a, const real &b) { return a + -b; }

GT_INLINE real operator/(const real &a, const real &b) {
    const double r = 1 / b.value;
    return a * gt::chain(b, r, -r * r, 2 * r * r * r);
}

#define GT_ASSIGNS(op)                                                                             \
    GT_INLINE real &operator op##=(real &a, const real &b) { return a = a op b; }
GT_ASSIGNS(+)
GT_ASSIGNS(-)
GT_ASSIGNS(*)
GT_ASSIGNS(/)

#define GT_COMPARES(op)                                                                            \
    GT_INLINE bool operator op(const real &a, const real &b) { return a.value op b.value; }
GT_COMPARES(<)
GT_COMPARES(<=)
GT_COMPARES(>)
GT_COMPARES(>=)
GT_COMPARES(==)
GT_COMPARES(!=)
