#include "harness/race/search_features.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

/* The expected weight of each kind of feature, which the parameters share. */
static const float IDENTITY = 0.4F, ORDER = 3.5F, POWER_OF_TWO = 2.5F, PRODUCT = 8;

/* With more sizes than this, only those that are declared side by side are multiplied. */
enum { MOST_PAIRED = 10 };

/* A parameter that varies. */
typedef struct axis {
    int param, count;
    double *numbers; /* its values, or their indices if any is a word */
    double least, most;
    bool is_numeric;
    bool is_size; /* all its values are positive numbers */
} axis;

static bool varies(const param_space *spaces, size_t count, int param) {
    for (size_t i = 0; i < count; i++)
        if (!(spaces[i].pinned & param_bit(param)) ||
            spaces[i].origin.choice[param] != spaces[0].origin.choice[param])
            return space_values(spaces[0].origin.variant, param) > 1;
    return false;
}

static axis axis_of(const gt_variant *variant, int param) {
    axis a = {param, space_values(variant, param), .least = INFINITY, .most = -INFINITY};
    a.numbers = xcalloc((size_t)a.count, sizeof *a.numbers);
    a.is_numeric = true;
    for (int i = 0; i < a.count && a.is_numeric; i++) {
        const char *text = variant->params[param].values[i];
        char *end = NULL;
        a.numbers[i] = strtod(text, &end);
        a.is_numeric = end != text && !*end && isfinite(a.numbers[i]);
    }
    for (int i = 0; i < a.count; i++) {
        if (!a.is_numeric) a.numbers[i] = i;
        a.least = fmin(a.least, a.numbers[i]);
        a.most = fmax(a.most, a.numbers[i]);
    }
    a.is_size = a.least > 0 && log(a.most) > log(a.least);
    return a;
}

/* Gives its terms, to be filled in. */
static float *add(feature_list *list, const axis *a, float weight) {
    float *terms = xcalloc((size_t)a->count, sizeof *terms);
    *PUSH(list->items, list->count) = (feature){{a->param}, {terms}, weight};
    return terms;
}

static void add_identity(feature_list *list, const axis *a, float weight) {
    float *terms = add(list, a, weight);
    for (int i = 0; i < a->count; i++) terms[i] = (float)i;
}

static void add_order(feature_list *list, const axis *a, float weight) {
    float *terms = add(list, a, weight);
    for (int i = 0; i < a->count; i++) {
        int smaller = 0;
        for (int j = 0; j < a->count; j++) smaller += a->numbers[j] < a->numbers[i];
        terms[i] = (float)smaller / (float)(a->count - 1);
    }
}

static bool is_power_of_two(double number) {
    int exponent = 0;
    return fabs(frexp(number, &exponent)) <= 0.5;
}

/* Hardware favours powers of two, so 64 can be more like 128 than like 80. */
static void add_power_of_two(feature_list *list, const axis *a, float weight) {
    int powers = 0;
    for (int i = 0; i < a->count; i++) powers += is_power_of_two(a->numbers[i]);
    if (powers == 0 || powers == a->count) return;
    float *terms = add(list, a, weight);
    for (int i = 0; i < a->count; i++) terms[i] = is_power_of_two(a->numbers[i]);
}

/* Sizes often act through their product, as a block's width and height do. */
static void add_product(feature_list *list, const axis *a, const axis *b, float weight) {
    const double range = log(a->most) - log(a->least) + log(b->most) - log(b->least);
    feature *f = PUSH(list->items, list->count);
    f->weight = weight;
    for (int side = 0; side < 2; side++) {
        const axis *of = side ? b : a;
        f->params[side] = of->param;
        f->terms[side] = xcalloc((size_t)of->count, sizeof *f->terms[side]);
        for (int i = 0; i < of->count; i++)
            f->terms[side][i] = (float)((log(of->numbers[i]) - log(of->least)) / range);
    }
}

static void add_products(feature_list *list, const axis *axes, int count, float weight) {
    const axis *sizes[GT_MAX_PARAMS];
    int size_count = 0;
    for (int i = 0; i < count; i++)
        if (axes[i].is_size) sizes[size_count++] = &axes[i];
    const int reach = size_count <= MOST_PAIRED ? size_count - 1 : 1;
    for (int i = 0; i < size_count; i++)
        for (int j = i + 1; j < size_count && j <= i + reach; j++)
            add_product(list, sizes[i], sizes[j], weight / fmaxf(3, (float)reach));
}

feature_list features_of(const param_space *spaces, size_t count) {
    const gt_variant *variant = spaces[0].origin.variant;
    feature_list list = {0};
    axis axes[GT_MAX_PARAMS];
    int axis_count = 0;
    for (int i = 0; i < variant_param_count(variant); i++)
        if (varies(spaces, count, i)) axes[axis_count++] = axis_of(variant, i);
    const float share = 1 / fmaxf(1, (float)axis_count);
    for (const axis *a = axes; a < axes + axis_count; a++) {
        add_identity(&list, a, share * IDENTITY);
        if (a->count > 2) add_order(&list, a, share * ORDER);
        if (a->count > 2 && a->is_numeric) add_power_of_two(&list, a, share * POWER_OF_TWO);
    }
    add_products(&list, axes, axis_count, share * PRODUCT);
    for (int i = 0; i < axis_count; i++) free(axes[i].numbers);
    return list;
}

float feature_value(const feature *f, const gt_candidate *candidate) {
    return f->terms[0][candidate->choice[f->params[0]]] +
           (f->terms[1] ? f->terms[1][candidate->choice[f->params[1]]] : 0);
}

void features_clear(feature_list *list) {
    for (size_t i = 0; i < list->count; i++)
        FREE_EACH(list->items[i].terms[0], list->items[i].terms[1]);
    free(list->items);
    *list = (feature_list){0};
}
