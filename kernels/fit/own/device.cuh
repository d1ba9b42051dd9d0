// The device program's kernel. A block is one warp. It has one optimiser, which takes a third less
// time to compile than all.

namespace gt {
// Every lane gets the same bits from a sum, so all take the same branches in the optimiser.
struct warp {
    static constexpr int SIZE = 32;
    static GT_INLINE int rank() { return threadIdx.x; }
    static GT_INLINE bool any(bool vote) { return __any_sync(~0U, vote); }
    static GT_INLINE double from_before(double value) { return __shfl_up_sync(~0U, value, 1); }
    static GT_INLINE double sum(double value) {
        for (int step = SIZE / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
        return value;
    }
};

template <class Model, class Team> void fit_by_teams(const own_fits &f) {
    const long fit = ((long)blockIdx.x * warp::SIZE + threadIdx.x) / Team::SIZE;
    if (fit < f.count)
        fit_one<Model, Team, GT_METHOD>(f, fit, f.numbers + fit * (2 * N + 1),
                                        f.integers + fit * FIT_INTEGERS);
}
} // namespace gt
