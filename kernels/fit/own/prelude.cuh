// What a loss may take for granted of the C library, on the host and under NVRTC, which has the
// functions of <math.h> and none of the headers.

#ifdef __CUDACC_RTC__
// NVRTC folds these divisions only in a constant, and gives 0 / 0 a minus sign.
constexpr double gt_infinity = 1.0 / 0.0, gt_nan = -(0.0 / 0.0);
#define INFINITY (+gt_infinity)
#define HUGE_VAL INFINITY
#define NAN (+gt_nan)
#define DBL_EPSILON 2.220446049250313e-16
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
inline double pow(int a, int b) { return pow((double)a, (double)b); }
inline double pow(int a, double b) { return pow((double)a, b); }
namespace std {
using ::ceil, ::copysign, ::floor, ::fmod, ::isinf, ::round, ::trunc;
template <class T> const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> const T &max(const T &a, const T &b) { return a < b ? b : a; }
} // namespace std
#else
#include <float.h>
#include <math.h>
#include <stdlib.h>
#endif

#ifdef __CUDACC_RTC__
#define GT_INLINE __forceinline__
#define GT_APART __noinline__
#define GT_ARITHMETIC GT_INLINE
#define GT_UNROLLED _Pragma("unroll")
#else
#define GT_INLINE __attribute__((always_inline)) inline
#define GT_APART __attribute__((noinline, flatten))
#if GT_PARAMETERS <= OWN_MOST_UNROLLED
#define GT_ARITHMETIC GT_INLINE
#define GT_UNROLLED _Pragma("GCC unroll 64")
#else
#define GT_ARITHMETIC __attribute__((noinline))
#define GT_UNROLLED _Pragma("GCC unroll 1")
#endif
#endif

#define GT_FOR_EACH(i) GT_UNROLLED for (int i = 0; i < gt::N; i++)
#define GT_FOR_PAIRS(i, j)                                                                         \
    GT_FOR_EACH(i) GT_UNROLLED for (int j = 0; j <= i; j++)
