// The functions of <math.h>, for `real`.

namespace gt {
struct gamma_slopes {
    double first, second; // of log |gamma|: the digamma and trigamma functions
};

// By reflection and recurrence up to 12, where the asymptotic series is good to rounding.
GT_INLINE gamma_slopes slopes_of_lgamma(double given) {
    double x = given < 0 ? 1 - given : given, first = 0, second = 0;
    for (; x < 12; x++) first -= 1 / x, second += 1 / (x * x);
    const double r = 1 / x, s = r * r;
    first += log(x) - r / 2 -
             s * (1. / 12 - s * (1. / 120 - s * (1. / 252 - s * (1. / 240 - s * (1. / 132)))));
    second += r + s / 2 +
              r * s * (1. / 6 - s * (1. / 30 - s * (1. / 42 - s * (1. / 30 - s * (5. / 66)))));
    if (!(given < 0)) return {first, second};
    const double cotangent = M_PI / tan(M_PI * given);
    return {first - cotangent, M_PI * M_PI + cotangent * cotangent - second};
}
} // namespace gt

// NVRTC cannot choose between float and double for an integer.
#ifdef __CUDACC_RTC__
#define GT_OF_INTEGER(name)                                                                        \
    inline double name(int a) { return name((double)a); }
#else
#define GT_OF_INTEGER(name)
#endif

// The slope may use x, and f, the function's value there. The curvature may use the slope, d, too.
#define GT_FUNCTION(name, slope, curvature)                                                        \
    GT_OF_INTEGER(name)                                                                            \
    GT_INLINE real name(const real &a) {                                                           \
        const double x = a.value, f = name(x), d = (slope);                                        \
        return gt::chain(a, f, d, (curvature));                                                    \
    }                                                                                              \
    namespace std {                                                                                \
    using ::name;                                                                                  \
    }

// clang-format off
GT_FUNCTION(exp, f, f)
GT_FUNCTION(expm1, exp(x), d)
GT_FUNCTION(log, 1 / x, -d * d)
GT_FUNCTION(log1p, 1 / (1 + x), -d * d)
GT_FUNCTION(log2, 1 / (x * log(2.0)), -d / x)
GT_FUNCTION(log10, 1 / (x * log(10.0)), -d / x)
GT_FUNCTION(sqrt, 0.5 / f, -2 * d * d * d)
GT_FUNCTION(cbrt, 1 / (3 * f * f), -2 * d * d / f)
GT_FUNCTION(sin, cos(x), -f)
GT_FUNCTION(cos, -sin(x), -f)
GT_FUNCTION(tan, 1 + f * f, 2 * f * d)
GT_FUNCTION(asin, 1 / sqrt(1 - x * x), x * d * d * d)
GT_FUNCTION(acos, -1 / sqrt(1 - x * x), x * d * d * d)
GT_FUNCTION(atan, 1 / (1 + x * x), -2 * x * d * d)
GT_FUNCTION(sinh, cosh(x), f)
GT_FUNCTION(cosh, sinh(x), f)
GT_FUNCTION(tanh, 1 - f * f, -2 * f * d)
GT_FUNCTION(asinh, 1 / sqrt(1 + x * x), -x * d * d * d)
GT_FUNCTION(atanh, 1 / (1 - x * x), 2 * x * d * d)
GT_FUNCTION(erf, 2 / sqrt(M_PI) * exp(-x * x), -2 * x * d)
GT_FUNCTION(erfc, -2 / sqrt(M_PI) * exp(-x * x), -2 * x * d)
GT_FUNCTION(lgamma, gt::slopes_of_lgamma(x).first, gt::slopes_of_lgamma(x).second)
GT_FUNCTION(tgamma, f * gt::slopes_of_lgamma(x).first, d * d / f + f * gt::slopes_of_lgamma(x).second)
// clang-format on

GT_INLINE real fabs(const real &a) { return gt::linear(a, fabs(a.value), a.value < 0 ? -1 : 1); }
GT_INLINE real abs(const real &a) { return fabs(a); }
GT_INLINE real hypot(const real &a, const real &b) { return sqrt(a * a + b * b); }
GT_INLINE bool isnan(const real &a) { return isnan(a.value); }
GT_INLINE bool isfinite(const real &a) { return isfinite(a.value); }

// As in C, these pass over a NaN.
GT_INLINE real fmin(const real &a, const real &b) { return b < a || isnan(a) ? b : a; }
GT_INLINE real fmax(const real &a, const real &b) { return b > a || isnan(a) ? b : a; }

GT_INLINE real pow(const real &a, const real &b) {
    const double x = a.value, n = b.value;
    if (b.sloped && x > 0) return exp(b * log(a));
    if (n == 0) return 1;
    if (n == 1) return a;
    if (n == 2) return a * a;
    return gt::chain(a, pow(x, n), n * pow(x, n - 1), n * (n - 1) * pow(x, n - 2));
}

namespace std {
using ::abs, ::fabs, ::fmax, ::fmin, ::hypot, ::isfinite, ::isnan, ::pow;
}
