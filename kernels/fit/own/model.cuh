// What the user's file has declared, as one type. This follows that file, whose macros could
// replace any name here that does not start with gt_.

// A name with :: before it is looked for here only if the file has not declared it.
using namespace gt::defaults;

struct gt_declared {
    typedef parameters gt_parameters;
    typedef state gt_state;
    typedef gt_constraints gt_margins;
    enum {
        GT_COLUMNS = ::gt_columns,
        GT_IS_LIKELIHOOD = ::gt_is_likelihood,
        GT_TAKES_RETURNS = ::gt_takes_returns
    };

    // With 0 as the first argument, the second of each pair is chosen only if the first cannot be.
    template <class... gt_A>
    static GT_INLINE auto gt_row(int, const gt_A &...gt_a) -> decltype(::row_loss(gt_a...)) {
        return ::row_loss(gt_a...);
    }
    template <class... gt_A> static gt::misfit gt_row(long, const gt_A &...);

    template <class... gt_A>
    static GT_INLINE auto gt_window(int, const gt_A &...gt_a) -> decltype(::window_loss(gt_a...)) {
        return ::window_loss(gt_a...);
    }
    template <class... gt_A> static gt::misfit gt_window(long, const gt_A &...);
};

typedef gt::model<gt_declared> gt_model;
