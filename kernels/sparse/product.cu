// A row's threads take one row of b at a time, whose columns all differ. So only the keys need
// atomics, and the values are added in a fixed order.
#include "kernels/sparse/product.h"

#include "kernels/warp.cuh"

#include <algorithm>

namespace {

constexpr int EMPTY = -1, SHARED_BYTES = 48 << 10;

// The slot that holds the column, or -1 if the table is full.
__device__ inline int slot_for(int *keys, int slots, int column) {
    unsigned slot = column * 0x9E3779B1U >> (__clz(slots) + 1);
    for (int tries = 0; tries < slots; tries++, slot = (slot + 1) & (slots - 1)) {
        int held = static_cast<volatile int *>(keys)[slot];
        if (held == EMPTY) held = atomicCAS(keys + slot, EMPTY, column);
        if (held == EMPTY || held == column) return slot;
    }
    return -1;
}

// One of b, in a row that goes on to `end`.
template <class T> struct Entry {
    int at, end, column;
    T value;
};

template <class T, bool FILL>
__global__ void hashed_product(const __grid_constant__ sparse_product job) {
    extern __shared__ double memory[];
    const kernel_csr &a = job.a, &b = job.b;
    const int lanes = job.lanes, slots = job.slots, groups = blockDim.x / lanes,
              group = threadIdx.x / lanes, lane = threadIdx.x % lanes;
    const int64_t row = static_cast<int64_t>(blockIdx.x) * groups + group;
    const bool inside = row < a.rows;
    const unsigned team = (~0U >> (32 - lanes)) << (threadIdx.x % 32 - lane);
    T *sums = reinterpret_cast<T *>(memory) + group * slots;
    int *keys =
        reinterpret_cast<int *>(reinterpret_cast<T *>(memory) + (FILL ? groups * slots : 0)) +
        group * slots;
    // Each group starts its sweeps at another bank.
    const auto turned = [&](int i) { return (i + group * lanes) & (slots - 1); };
    for (int i = lane; i < slots; i += lanes) {
        keys[turned(i)] = EMPTY;
        if (FILL) sums[turned(i)] = 0;
    }

    // The warp's rows keep in step, since groups that went their own ways would take turns.
    bool full = false;
    const int start = inside ? a.row_starts[row] : 0,
              length = inside ? a.row_starts[row + 1] - start : 0,
              longest = max_over_lanes<32>(length);
    for (int first = 0; first < longest && !__any_sync(~0U, full); first += lanes) {
        const int own = first + lane < length ? a.columns[start + first + lane] : -1;
        const int own_begin = own < 0 ? 0 : b.row_starts[own],
                  own_end = own < 0 ? 0 : b.row_starts[own + 1];
        const T own_value = FILL && own >= 0 ? values_of<T>(a)[start + first + lane] : 0;
        const auto entry_of = [&](int at, int end) {
            return Entry<T>{at, end, at < end ? b.columns[at] : -1,
                            FILL && at < end ? values_of<T>(b)[at] : 0};
        };
        const auto first_entry = [&](int k) {
            return entry_of(__shfl_sync(~0U, own_begin, k, lanes) + lane,
                            __shfl_sync(~0U, own_end, k, lanes));
        };
        Entry<T> next = first_entry(0);
        for (int k = 0; k < lanes && first + k < longest; k++) {
            Entry<T> entry = next;
            next = first_entry(k + 1);
            const T factor = FILL ? __shfl_sync(~0U, own_value, k, lanes) : 0;
            __syncwarp();
            for (; entry.at < entry.end && !full; entry = entry_of(entry.at + lanes, entry.end)) {
                if (entry.column < 0) continue;
                const int slot = slot_for(keys, slots, entry.column);
                full = slot < 0;
                if (FILL && !full) sums[slot] += factor * entry.value;
            }
        }
    }
    __syncwarp();

    int at = FILL && inside ? job.c.row_starts[row] : 0;
    for (int i = lane; i < slots; i += lanes) {
        const int column = keys[turned(i)];
        const unsigned found = __ballot_sync(~0U, column != EMPTY) & team;
        if (FILL && column != EMPTY) {
            const int place = at + __popc(found & ((1U << threadIdx.x % 32) - 1));
            writable(job.c.columns)[place] = column;
            values_of<T>(job.c)[place] = sums[turned(i)];
        }
        at += __popc(found);
    }
    full = __any_sync(~0U, full);
    if (!FILL && inside && lane == 0) writable(job.c.row_starts)[row] = full ? INT32_MAX : at;
}

template <class T, bool FILL> cudaError_t launch(sparse_product job, cudaStream_t stream) {
    // Large tables get more threads each, so that shared memory does not leave the device empty.
    job.lanes = std::min({std::max(job.lanes, job.slots / 16), job.slots, 32});
    const size_t each = job.slots * (sizeof(int) + (FILL ? sizeof(T) : 0));
    const int groups = std::min<size_t>(128 / job.lanes, SHARED_BYTES / each);
    hashed_product<T, FILL>
        <<<ceil_div(job.a.rows, groups), groups * job.lanes, groups * each, stream>>>(job);
    return cudaGetLastError();
}

} // namespace

cudaError_t product_count_launch(sparse_product job, cudaStream_t stream) {
    return launch<float, false>(job, stream);
}

cudaError_t product_fill_launch(sparse_product job, cudaStream_t stream) {
    return for_real_type(
        job.a.type, [&](auto element) { return launch<decltype(element), true>(job, stream); });
}
