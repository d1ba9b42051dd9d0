// BFGS with a weak Wolfe line search, which goes on converging where the gradient jumps: its
// estimate of the inverse Hessian flattens across each kink that it meets. (Lewis and Overton
// showed this.) A point outside the box stands for its mirror image, so that a bound is one more
// kink.

namespace gt {
template <class Objective> struct kink_search {
    struct place {
        double u[N], value, gradient[N];
    };

    roamer<Objective> &walker;
    double root[N][N];               // The estimate is root root', which keeps twice the digits.
    double weights[N], direction[N]; // direction = root weights

    explicit kink_search(roamer<Objective> &given) : walker(given) {}

    void look(place &p) {
        const own_box &box = walker.loss.box;
        point at;
        for (int i = 0; i < N; i++) {
            const double nearest = walker.loss.within_bounds(i, p.u[i]);
            at.x[i] = 2 * nearest - p.u[i];
            p.value = INFINITY;
            if (!(at.x[i] >= box.lower[i] && at.x[i] <= box.upper[i])) return;
        }
        walker.template visit<2>(at);
        p.value = at.value;
        for (int i = 0; i < N; i++)
            p.gradient[i] = walker.scale[i] == 0 ? 0
                            : at.x[i] == p.u[i]  ? at.gradient[i]
                                                 : -at.gradient[i];
    }

    double slope_at(const place &p) const {
        double sum = 0;
        for (int i = 0; i < N; i++) sum += p.gradient[i] * direction[i];
        return sum;
    }

    // Doubles and halves the step until the loss has fallen, and the slope has eased.
    bool search_line(const place &from, place &to) {
        const double slope = slope_at(from);
        double low = 0, high = INFINITY, length = 1;
        for (int tries = 0; tries < 80 && slope < 0; tries++) {
            for (int i = 0; i < N; i++) to.u[i] = from.u[i] + length * direction[i];
            look(to);
            if (!(to.value <= from.value + 1e-4 * length * slope))
                high = length;
            else if (slope_at(to) >= 0.5 * slope)
                return true;
            else
                low = length;
            length = high < INFINITY ? (low + high) / 2 : 2 * length;
        }
        return false;
    }

    void learn(const place &from, const place &to) {
        double change[N] = {}, along = 0, square = 0;
        for (int i = 0; i < N; i++) {
            const double jump = to.gradient[i] - from.gradient[i];
            for (int j = 0; j < N; j++) change[j] += root[i][j] * jump;
            along += (to.u[i] - from.u[i]) * jump, square += weights[i] * weights[i];
        }
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                root[i][j] +=
                    (to.u[i] - from.u[i]) / along * (sqrt(along / square) * weights[j] - change[j]);
    }

    void aim(const place &from) {
        for (int i = 0; i < N; i++) weights[i] = direction[i] = 0;
        for (int j = 0; j < N; j++) {
            for (int i = 0; i < N; i++) weights[j] -= root[i][j] * from.gradient[i];
            for (int i = 0; i < N; i++) direction[i] += root[i][j] * weights[j];
        }
    }

    // It starts a little way off, since on a kink the gradient may not lead down. The first
    // estimate is of steps that are `reach` scales long. Along a narrow valley it only shrinks
    // readily.
    GT_APART void run(double reach) {
        place here, next;
        for (int i = 0; i < N; i++) {
            const double scale = walker.scale[i];
            here.u[i] = walker.best.x[i] + 0.1 * scale * walker.normal();
            for (int j = 0; j < N; j++) root[i][j] = i == j ? reach * scale / sqrt(walker.unit) : 0;
        }
        look(here);
        for (int step = 0, idle = 0; step < 200 * N && idle < 5 * N && here.value < INFINITY;
             step++) {
            aim(here);
            if (!search_line(here, next)) return;
            idle = here.value - next.value > walker.level ? 0 : idle + 1;
            learn(here, next);
            here = next;
        }
    }
};
} // namespace gt
