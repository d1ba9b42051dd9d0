// An n x n matrix in bands of 16 rows, padded with zeros to whole bands and to tiles of 8 columns.
#pragma once

#include "kernels/warp.cuh"

#include <type_traits>

constexpr int BAND = 16, BAND_TILE = 8;

// For the block's first `warps` alone. Barriers that are in use at once need different NUMBERs.
template <int NUMBER> __device__ inline void barrier_of_first(int warps) {
    asm volatile("bar.sync %0, %1;" ::"n"(NUMBER), "r"(32 * warps) : "memory");
}

// The compiler cannot see through this, and so finds an element from the pointer in one
// instruction, where it would add up the pointer's terms again for each.
template <class T> __device__ inline T *settled(T *global) {
    asm("" : "+l"(global));
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(global));
#endif
    return global;
}

// The whole block asks for the elements to be brought into the L2 cache.
template <class T> __device__ inline void prefetch(const T *elements, int count) {
    constexpr int LINE = 128 / sizeof(T);
#pragma unroll 1
    for (int at = threadIdx.x * LINE; at < count; at += blockDim.x * LINE)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(elements + at));
}

template <class T> struct BandShape {
    int n, count, width, pitch;

    // Rows are an odd number of 16 bytes apart, which BandFactor needs to avoid bank conflicts.
    __host__ __device__ explicit BandShape(int n_)
        : n(n_), count((n + BAND - 1) / BAND), width((n + BAND_TILE - 1) / BAND_TILE * BAND_TILE),
          pitch(width + 16 / sizeof(T)) {}

    __host__ __device__ int elements() const { return BAND * pitch; } // of one band
};

// Without SPILLS, the compiler knows that every address is in shared memory.
template <class T, bool SPILLS> struct Bands : BandShape<T> {
    T *shared, *spilled;
    int in_shared;

    // The last bands are the ones in shared memory, since a solve works on those longest.
    __device__ T *operator[](int band) const {
        const int first = SPILLS ? this->count - in_shared : 0;
        if (SPILLS && band < first) return spilled + band * this->elements();
        return shared + (band - first) * this->elements();
    }
};

// For elements that are used once, and so should not push spilled bands out of the cache.
template <class T>
using Words =
    std::conditional_t<sizeof(T) == 4, float, std::conditional_t<sizeof(T) == 8, float2, float4>>;

template <class T> __device__ inline T load_once(const T *from) {
    const Words<T> words = __ldcs(reinterpret_cast<const Words<T> *>(from));
    T value;
    memcpy(&value, &words, sizeof value);
    return value;
}

template <class T> __device__ inline void store_once(T *to, T value) {
    Words<T> words;
    memcpy(&words, &value, sizeof value);
    __stcs(reinterpret_cast<Words<T> *>(to), words);
}

// One column of one band, in a thread's registers.
template <class T> struct BandColumn {
    T at[BAND];

    // From a packed matrix, with zeros beyond it.
    __device__ void fetch(const T *matrix, int n, int band, int column) {
        const unsigned start = band * BAND * n + column;
        *this = {};
        if (column < n)
            for_first(n - band * BAND,
                      [&](T &value, int i) { value = load_once(matrix + (start + i * n)); });
    }

    // Calls visit(element, row) for up to `rows` of them. A whole band needs no test for each.
    template <class Visit> __device__ void for_first(int rows, Visit visit) {
        if (rows >= BAND) {
#pragma unroll
            for (int i = 0; i < BAND; i++) visit(at[i], i);
        } else {
#pragma unroll
            for (int i = 0; i < BAND - 1; i++)
                if (i < rows) visit(at[i], i);
        }
    }

    __device__ void load(const T *from, int pitch) {
#pragma unroll
        for (int i = 0; i < BAND; i++) at[i] = from[i * pitch];
    }

    __device__ void store(T *to, int pitch) const {
#pragma unroll
        for (int i = 0; i < BAND; i++) to[i * pitch] = at[i];
    }

    template <class Visit> __device__ void operator()(Visit visit) const {
#pragma unroll
        for (int i = 0; i < BAND; i++) visit(at[i]);
    }
};
