// A (1+1) evolution strategy, which needs no derivative. It draws steps from a cloud whose shape it
// learns: longer along those that gain, and flatter across a bound or an edge past which the loss
// is not finite, so that it slides along them. The rates are Arnold and Hansen's.

namespace gt {
template <class Objective> struct evolution {
    roamer<Objective> &walker;
    double shape[N][N]; // a step is this times a normal vector

    explicit evolution(roamer<Objective> &given) : walker(given) {}

    // Multiplies the cloud by `along` in one direction of the normal vectors, and by `all` in each.
    void stretch(const double *direction, double along, double all) {
        double square = 0;
        for (int j = 0; j < N; j++) square += direction[j] * direction[j];
        for (int i = 0; i < N; i++) {
            double image = 0;
            for (int j = 0; j < N && square > 0; j++) image += shape[i][j] * direction[j] / square;
            for (int j = 0; j < N; j++)
                shape[i][j] = all * (shape[i][j] + (along - 1) * image * direction[j]);
        }
    }

    // Puts a step from `from` in `to`. Gives a parameter that it takes out of the box, or -1.
    int draw(const point &from, double *normal, point &to) {
        int outside = -1;
        for (int j = 0; j < N; j++) normal[j] = walker.normal();
        for (int i = 0; i < N; i++) {
            to.x[i] = from.x[i];
            for (int j = 0; j < N; j++) to.x[i] += shape[i][j] * normal[j];
            if (to.x[i] != walker.loss.within_bounds(i, to.x[i])) outside = i;
        }
        return outside;
    }

    GT_APART void run() {
        constexpr double TARGET = 2. / 11, MEMORY = 1. / (N + 2), FLATTEN = 1 - 0.1 / (N + 2),
                         LEARNING = 2. / (N * N + 6);
        double normal[N], across[N] = {}, path[N] = {}, success = TARGET;
        point here = walker.best, next;
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) shape[i][j] = i == j ? walker.scale[i] : 0;
        for (int step = 0, idle = 0; step < 1000 * N * (N + 1) && idle < 20 + 5 * N; step++) {
            if (const int outside = draw(here, normal, next); outside >= 0) {
                for (int j = 0; j < N; j++) normal[j] = shape[outside][j];
                stretch(normal, FLATTEN, 1);
                continue;
            }
            walker.template visit<0>(next, walker.level / 10);
            if (next.value == INFINITY) {
                for (int j = 0; j < N; j++) across[j] += MEMORY * (normal[j] - across[j]);
                stretch(across, FLATTEN, 1);
                continue;
            }
            const bool is_taken = next.value <= here.value;
            idle = fabs(next.value - here.value) > walker.level ? 0 : idle + 1;
            success += (is_taken - success) / 12;
            double square = 0;
            for (int j = 0; j < N && is_taken; j++) {
                path[j] = (1 - 2 * MEMORY) * path[j] + 2 * sqrt(MEMORY * (1 - MEMORY)) * normal[j];
                square += path[j] * path[j];
            }
            stretch(path, sqrt(1 + LEARNING * square / (1 - LEARNING)),
                    (is_taken ? sqrt(1 - LEARNING) : 1) *
                        exp((success - TARGET) / ((1 + N / 2.) * (1 - TARGET))));
            if (is_taken) here = next;
        }
    }
};
} // namespace gt
