// The types and declarations that a user's loss is written with. docs/loss.md is their manual.

// An index that is out of range gives NaN.
struct row {
    const double *gt_values;
    long gt_stride;
    int columns;
    GT_INLINE double operator[](int column) const {
        return column >= 0 && column < columns ? gt_values[column * gt_stride] : NAN;
    }
};

struct window : own_window {
    GT_INLINE double at(int t, int column = 0) const {
        return t >= 0 && t < rows ? row{values + t, stride, columns}[column] : NAN;
    }
};

// Each PARAMETER derives a struct from the one before, with one more member, and declares an
// overload that returns it. A call with the highest rank chooses the latest. STATE and POSITIVE do
// the same.
namespace gt {
template <int K> struct rank : rank<K - 1> {};
template <> struct rank<0> {};

struct no_members {
    enum { GT_COUNT = 0, GT_STARTS = 1 };
    static const char *gt_name(int) { return nullptr; }
    static void gt_bound(const window &, own_box &) {}
    template <class P> void gt_start(const P &, const window &) {}
    template <class Visit> void gt_each(Visit) {}
};
struct no_parameters : no_members {};
struct no_state : no_members {};
struct no_constraints {
    enum { GT_COUNT = 0 };
    template <class P, class Visit> static void gt_each(const P &, const window &, Visit) {}
};

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;

// A parameter with fewer starts than another repeats its last.
template <class... Start>
GT_INLINE void bound(own_box &box, int i, double lower, double upper, Start... given) {
    const double starts[] = {(double)given...};
    box.lower[i] = lower, box.upper[i] = upper;
    for (int k = 0; k < OWN_MOST_STARTS; k++) {
        const double start = starts[k < (int)sizeof...(given) ? k : sizeof...(given) - 1];
        box.starts[k][i] = !(lower <= upper) ? NAN
                           : start < lower   ? lower
                           : start > upper   ? upper
                                             : start;
    }
}

// Its size is one more than the count of its arguments, which need not be constants.
template <class... Start> char (&counted(Start...))[sizeof...(Start) + 1];
constexpr int larger(int a, int b) { return a > b ? a : b; }
} // namespace gt

gt::no_parameters gt_latest_parameters(gt::rank<0>);
gt::no_state gt_latest_state(gt::rank<0>);
gt::no_constraints gt_latest_constraints(gt::rank<0>);
#define gt_constraints decltype(gt_latest_constraints(gt::rank<OWN_MOST_CONSTRAINTS + 1>()))
#define parameters decltype(gt_latest_parameters(gt::rank<OWN_MOST_PARAMETERS + 1>()))
#define state decltype(gt_latest_state(gt::rank<OWN_MOST_STATES + 1>()))

#define GT_MEMBER(name, before)                                                                    \
    typedef before gt_before;                                                                      \
    enum { GT_COUNT = gt_before::GT_COUNT + 1 };                                                   \
    real name;                                                                                     \
    template <class gt_Visit> GT_INLINE void gt_each(gt_Visit gt_visit) {                          \
        gt_before::gt_each(gt_visit), gt_visit(GT_COUNT - 1, this->name);                          \
    }

#define PARAMETER(name, lower, upper, ...)                                                         \
    auto gt_starts_of_##name(const window &w)->decltype(gt::counted(__VA_ARGS__));                 \
    static_assert(sizeof gt_starts_of_##name({}) > 1,                                              \
                  "give the start of " #name " after its bounds");                                 \
    struct parameters_up_to_##name : parameters {                                                  \
        enum {                                                                                     \
            GT_STARTS = gt::larger(sizeof gt_starts_of_##name({}) - 1, parameters::GT_STARTS)      \
        };                                                                                         \
        GT_MEMBER(name, parameters)                                                                \
        static const char *gt_name(int gt_index) {                                                 \
            return gt_index == GT_COUNT - 1 ? #name : gt_before::gt_name(gt_index);                \
        }                                                                                          \
        static void gt_bound(const window &w, own_box &gt_box) {                                   \
            gt_before::gt_bound(w, gt_box);                                                        \
            gt::bound(gt_box, GT_COUNT - 1, lower, upper, __VA_ARGS__);                            \
        }                                                                                          \
    };                                                                                             \
    parameters_up_to_##name gt_latest_parameters(gt::rank<parameters_up_to_##name::GT_COUNT>)

#define STATE(name, ...)                                                                           \
    struct state_up_to_##name : state {                                                            \
        GT_MEMBER(name, state)                                                                     \
        template <class gt_P> GT_INLINE void gt_start(const gt_P &p, const window &w) {            \
            gt_before::gt_start(p, w);                                                             \
            this->name = (__VA_ARGS__);                                                            \
        }                                                                                          \
    };                                                                                             \
    state_up_to_##name gt_latest_state(gt::rank<state_up_to_##name::GT_COUNT>)

#define POSITIVE(...) GT_POSITIVE(GT_JOINED(gt_constraints_up_to_, __COUNTER__), __VA_ARGS__)
#define GT_JOINED(a, b) GT_PASTED(a, b)
#define GT_PASTED(a, b) a##b
#define GT_POSITIVE(type, ...)                                                                     \
    struct type : gt_constraints {                                                                 \
        typedef gt_constraints gt_before;                                                          \
        enum { GT_COUNT = gt_before::GT_COUNT + 1 };                                               \
        template <class gt_Visit>                                                                  \
        static GT_INLINE void gt_each(const parameters &p, const window &w, gt_Visit gt_visit) {   \
            static_assert(!gt::same<decltype(__VA_ARGS__), bool>,                                  \
                          "POSITIVE takes a number: for a < b, write POSITIVE(b - a)");            \
            gt_before::gt_each(p, w, gt_visit), gt_visit(__VA_ARGS__);                             \
        }                                                                                          \
    };                                                                                             \
    type gt_latest_constraints(gt::rank<type::GT_COUNT>)

#define COLUMNS(count)                                                                             \
    constexpr int gt_columns = (count);                                                            \
    static_assert(gt_columns > 0, "COLUMNS takes a count; for any count, write ALL_COLUMNS")
#define ALL_COLUMNS constexpr int gt_columns = OWN_ANY_COLUMNS
#define LIKELIHOOD constexpr bool gt_is_likelihood = true
#define TAKES_RETURNS constexpr bool gt_takes_returns = true

// What stands for each of those that the file leaves out. See model.cuh.
namespace gt {
struct absent {};
struct misfit {};
namespace defaults {
constexpr int gt_columns = OWN_ONE_AT_A_TIME;
constexpr bool gt_is_likelihood = false, gt_takes_returns = false;
template <class... A> absent row_loss(A...);
template <class... A> absent window_loss(A...);
} // namespace defaults
} // namespace gt
