// Nelder and Mead's method, for where derivatives mislead: at a kink, at a saddle, or beside a
// region where the loss is not finite. A corner outside the box stands for the nearest point in it.

namespace gt {
template <class Objective> struct simplex {
    Objective &loss;
    point &best;
    double corners[N + 1][N], values[N + 1];

    simplex(Objective &given, point &from) : loss(given), best(from) {}

    GT_APART double value_at(const double *corner) {
        point at;
        for (int i = 0; i < N; i++) at.x[i] = loss.within_bounds(i, corner[i]);
        loss.template evaluate<0>(at);
        if (at.value < best.value) {
            for (int i = 0; i < N; i++) best.x[i] = at.x[i];
            best.value = at.value, best.size = at.size;
        }
        return at.value;
    }

    // Each edge is a share of its parameter, and points into the box.
    void build(double share) {
        for (int k = 0; k <= N; k++) {
            for (int i = 0; i < N; i++) corners[k][i] = best.x[i];
            if (k == N) continue;
            const double edge = share * (best.x[k] == 0 ? 1 : best.x[k]), out = best.x[k] + edge;
            corners[k][k] = loss.within_bounds(k, out) == out ? out : best.x[k] - edge;
        }
        for (int k = 0; k <= N; k++) values[k] = value_at(corners[k]);
    }

    // Moves the worst corner to `reach` times its distance from the others' centre, if that is
    // lower.
    GT_APART double try_moving(int worst, double reach) {
        double trial[N];
        for (int i = 0; i < N; i++) {
            double centre = 0;
            for (int k = 0; k <= N; k++) centre += k == worst ? 0 : corners[k][i] / N;
            trial[i] = centre + reach * (corners[worst][i] - centre);
        }
        const double value = value_at(trial);
        if (!(value < values[worst])) return INFINITY;
        for (int i = 0; i < N; i++) corners[worst][i] = trial[i];
        return values[worst] = value;
    }

    // False once the corners are level.
    bool advance() {
        int low = 0, worst = 0;
        for (int k = 1; k <= N; k++) {
            if (values[k] < values[low]) low = k;
            if (values[k] > values[worst]) worst = k;
        }
        double second = values[low], width = 0;
        for (int k = 0; k <= N; k++) second = k == worst ? second : fmax(second, values[k]);
        for (int i = 0; i < N; i++)
            width = fmax(width, fabs(corners[worst][i] / corners[low][i] - 1));
        if (!(values[worst] - values[low] > 1e-12 * best.size && width > 1e-15)) return false;
        const double lowest = values[low], reflected = try_moving(worst, -1);
        if (reflected < lowest) try_moving(worst, 2);
        if (reflected < second || try_moving(worst, 0.5) < INFINITY) return true;
        for (int k = 0; k <= N; k++) {
            for (int i = 0; i < N; i++) corners[k][i] = (corners[k][i] + corners[low][i]) / 2;
            if (k != low) values[k] = value_at(corners[k]);
        }
        return true;
    }

    // A simplex can go flat short of the optimum, so it starts again, in other sizes and
    // directions, until three in a row gain nothing. False if it is still gaining when its time is
    // up.
    GT_APART bool settle() {
        const int until = loss.evaluations + 4000 * N * N;
        for (int start = 0, idle = 0; idle < 3; start++) {
            const double before = best.value;
            build(start % 3 == 0 ? 0.1 : start % 3 == 1 ? -0.03 : 0.001);
            while (advance())
                if (loss.evaluations > until) return false;
            idle = before - best.value > 1e-10 * best.size ? 0 : idle + 1;
        }
        return true;
    }
};
} // namespace gt
