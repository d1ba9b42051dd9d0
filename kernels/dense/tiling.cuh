// From a square_tiling to the template that was compiled for it.
#pragma once

#include "kernels/dense/tiling.h"
#include "kernels/scalar.cuh"

template <int TILE_, int EACH_> struct Tiling { static constexpr int TILE = TILE_, EACH = EACH_; };

// Shape<T, TILE, EACH> has a constant FITS, false where a thread's square would not fit its
// registers.
template <template <class, int, int> class Shape, class... Tilings> class TilingList {
  public:
    static bool has(int tile, int each) {
        return ((tile == Tilings::TILE && each == Tilings::EACH) || ...);
    }

    // Gives visit(Shape{}); cudaErrorLaunchOutOfResources if it does not fit or is not in the list.
    template <class Visit> static cudaError_t visit(square_tiling tiling, Visit visitor) {
        return for_type(tiling.type,
                        [&](auto element) { return visit_type(element, tiling, visitor); });
    }

  private:
    template <class T, class Visit>
    static cudaError_t visit_type(T, square_tiling tiling, Visit visitor) {
        cudaError_t status = cudaErrorLaunchOutOfResources;
        (visit_one<Shape<T, Tilings::TILE, Tilings::EACH>>(
             tiling.tile == Tilings::TILE && tiling.per_thread == Tilings::EACH, visitor, status),
         ...);
        return status;
    }

    template <class S, class Visit>
    static void visit_one([[maybe_unused]] bool wanted, [[maybe_unused]] Visit visitor,
                          [[maybe_unused]] cudaError_t &status) {
        if constexpr (S::FITS)
            if (wanted) status = visitor(S{});
    }
};
