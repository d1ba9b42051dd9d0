// A phase as one pass over the rows. Each vector is loaded at most once and stored at most once.
#pragma once

#include "kernels/krylov/outer.cuh"
#include "kernels/sparse/rows.cuh"

#include <type_traits>

// A preconditioner other than Jacobi has kernels of its own, which split a phase in two.
enum Part { WHOLE, BEFORE_PRECONDITIONER, AFTER_PRECONDITIONER };

__host__ __device__ constexpr phase part_of(phase p, Part part) {
    if (part == WHOLE || !p.preconditioned.y) return p;
    p.preconditioned = {};
    if (part == BEFORE_PRECONDITIONER)
        p.sum_count = 0;
    else
        p.product = {}, p.update_count = 0;
    return p;
}

// Sets of 1 << id.
struct Traffic {
    unsigned loads, stores;
};

__host__ __device__ constexpr Traffic traffic_of(const phase &p) {
    Traffic t{};
    const auto read = [&](vector_id id, factor_id factor) {
        t.loads |= factor == BY_ZERO ? 0 : 1U << id & ~t.stores;
    };
    read(p.product.y, p.product.b);
    t.stores |= 1U << p.product.y;
    for (int i = 0; i < p.update_count; i++) {
        read(p.updates[i].x, p.updates[i].a);
        read(p.updates[i].y, p.updates[i].b);
        t.stores |= 1U << p.updates[i].y;
    }
    read(p.preconditioned.x, BY_ONE);
    t.stores |= 1U << p.preconditioned.y;
    for (int i = 0; i < p.sum_count; i++) read(p.sums[i].x, BY_ONE), read(p.sums[i].y, BY_ONE);
    return t;
}

template <solver_method METHOD, bool PRECONDITIONED, int INDEX, Part PART = WHOLE> struct Fused {
    __host__ __device__ static constexpr phase get() {
        return part_of(method_phase(METHOD, INDEX, PRECONDITIONED), PART);
    }
    static constexpr bool IS_OUTER = INDEX < PHASE_BEGIN,
                          HAS_SUMS = IS_OUTER || get().sum_count > 0,
                          HAS_PRODUCT = INDEX == PHASE_RESIDUAL || get().product.y != NO_VECTOR;

    static constexpr int SUMS = IS_OUTER || get().sum_count == 2 ? 2 : 1;

    // Gives this thread's share of the sums. BATCH is as for row_product.
    template <class T, int BATCH>
    __device__ static double2 pass(const solver_system &system, const solver_state &state,
                                   RowRange range) {
        if constexpr (IS_OUTER)
            return outer_pass<T, INDEX>(system, state, range);
        else
            return method_pass<T, BATCH>(system, state, range);
    }

    template <class T, int BATCH>
    __device__ static double2 method_pass(const solver_system &system, const solver_state &state,
                                          RowRange range) {
        constexpr phase P = get();
        constexpr Traffic TRAFFIC = traffic_of(P);
        const sparse_rows a = system.a;
        const T *diagonal = static_cast<const T *>(system.inverse_diagonal);
        T *vectors[VECTOR_IDS];
        T factors[BY_BETA + 1];
#pragma unroll
        for (int id = 0; id < VECTOR_IDS; id++) vectors[id] = static_cast<T *>(system.vectors[id]);
#pragma unroll
        for (int id = 0; id <= BY_BETA; id++)
            factors[id] = factor_of(&state, static_cast<factor_id>(id));
        const auto times = [&](factor_id id, T value) {
            return factors[id] == 0 ? 0 : factors[id] * value;
        };

        const unsigned shift = HAS_PRODUCT ? __ffs(a.lanes) - 1 : 0;
        double sums[MOST_SUMS] = {};
        for (unsigned first = range.first; first < range.end; first += range.stride) {
            const unsigned row = first + (threadIdx.x >> shift);
            const bool inside = row < range.end, leads = inside && threadIdx.x % (1U << shift) == 0;
            T v[VECTOR_IDS] = {}, weight = 0;
#pragma unroll
            for (int id = VEC_B; id < VECTOR_IDS; id++)
                if (leads && TRAFFIC.loads >> id & 1) v[id] = vectors[id][row];
            if (leads && P.preconditioned.y) weight = diagonal[row];
            if constexpr (HAS_PRODUCT) {
                const T *x = vectors[P.product.x];
                v[P.product.y] = row_product<T, T, BATCH>(a, row, inside,
                                                          [=](int column) { return x[column]; }) +
                                 times(P.product.b, v[P.product.y]);
            }
            if (!leads) continue;
#pragma unroll
            for (int i = 0; i < MOST_UPDATES; i++) {
                const vector_update u = P.updates[i];
                if (i < P.update_count) v[u.y] = times(u.a, v[u.x]) + times(u.b, v[u.y]);
            }
            if (P.preconditioned.y) v[P.preconditioned.y] = weight * v[P.preconditioned.x];
#pragma unroll
            for (int i = 0; i < MOST_SUMS; i++)
                if (i < P.sum_count)
                    sums[i] += static_cast<double>(v[P.sums[i].x]) * v[P.sums[i].y];
#pragma unroll
            for (int id = VEC_B; id < VECTOR_IDS; id++)
                if (TRAFFIC.stores >> id & 1) vectors[id][row] = v[id];
        }
        return {sums[0], sums[1]};
    }

    // One thread calls this with the totals.
    __device__ static void conclude(solver_state &state, double2 totals) {
        const double sums[MOST_SUMS] = {totals.x, totals.y};
        method_rule(METHOD, &state, INDEX, PRECONDITIONED, sums);
    }
};

__device__ inline void write_info(const solver_state &state, int32_t *info) {
    info[INFO_STOP] = state.stop;
    info[INFO_ITERATIONS] = state.iterations;
}

// Calls visit(std::integral_constant<int, index>{}) for an index from FIRST up to END.
#pragma nv_exec_check_disable
template <int FIRST, int END, class Visit>
__host__ __device__ inline auto for_index(int index, Visit visit) {
    if constexpr (FIRST + 1 < END)
        if (index != FIRST) return for_index<FIRST + 1, END>(index, visit);
    return visit(std::integral_constant<int, FIRST>{});
}
