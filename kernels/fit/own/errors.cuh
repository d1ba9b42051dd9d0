// A fit's standard errors.

namespace gt {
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
} // namespace gt
