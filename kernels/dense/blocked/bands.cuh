// An n x n matrix in bands of 16 rows, padded with zeros to whole bands and to tiles of 8 columns.
#pragma once

#include "kernels/scalar.cuh"

constexpr int BAND = 16, BAND_TILE = 8;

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

// One column of one band, in a thread's registers.
template <class T> struct BandColumn {
    T at[BAND];

    // From a packed matrix, with zeros beyond it.
    __device__ void fetch(const T *matrix, int n, int band, int column) {
        const T *from = matrix + band * BAND * n + column;
        const int rows = column < n ? n - band * BAND : 0;
#pragma unroll
        for (int i = 0; i < BAND; i++) at[i] = i < rows ? from[i * n] : T{};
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
