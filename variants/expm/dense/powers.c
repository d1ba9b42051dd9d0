#include "variants/expm/dense/powers.h"

#include "variants/expm/stack.h"

#include <math.h>

enum { BLOCK = 4, MOST_BLOCKS = 8, MOST_SQUARINGS = 1000, MATRICES = 6 + VERIFYING_MATRICES };

typedef struct choice {
    int blocks, squarings;
} choice;

/* Leaves A^p in m[p] and its norm in norms[p]. If a power overflows, A is first scaled by its norm,
 * and those squarings are owed. */
static gt_status take_powers(algebra *al, double norm, double norms[BLOCK + 1], int *owed,
                             gt_error *error) {
    for (*owed = 0;; *owed = ilogb(norm) + 1) {
        square_survey found[BLOCK - 1];
        if (*owed)
            GT_TRY(al->ops->add(al, 0, 1, &(term){ldexpl(1, -*owed), al->m[1]}, al->m[1], error));
        for (int p = 2; p <= BLOCK; p++)
            GT_TRY(algebra_multiply(al, 1, al->m[p / 2], al->m[p - p / 2], 0, al->m[p], error));
        GT_TRY(al->ops->survey(al, BLOCK - 1, &al->m[2], 0, found, error));
        norms[0] = 1;
        norms[1] = ldexp(norm, -*owed);
        for (int p = 2; p <= BLOCK; p++) norms[p] = found[p - 2].row_sum;
        /* The margin keeps the scaling's fourth power in range too. */
        if (*owed || norms[2] + norms[3] + norms[4] < (al->precision == SINGLE ? 1e28 : 1e280))
            return GT_OK;
    }
}

/* |A^k| <= |A^(k mod 4)| |A^4|^(k div 4), which for a nonnormal A is far under |A|^k. */
static double tail_bound(const double norms[BLOCK + 1], choice c) {
    double tail = 0, leading = 1;
    for (int k = 1; k <= BLOCK * (c.blocks + 4); k++) {
        leading *= (k % BLOCK ? 1 : ldexp(norms[BLOCK], -BLOCK * c.squarings)) / k;
        if (k > BLOCK * c.blocks)
            tail += leading * ldexp(norms[k % BLOCK], -(k % BLOCK) * c.squarings);
    }
    return tail;
}

/* The fewest products for which truncation and cancellation, doubled by each squaring, both fit. */
static choice choose(const algebra *al, const double norms[BLOCK + 1], int owed) {
    choice best = {MOST_BLOCKS, MOST_SQUARINGS};
    for (int squarings = 0; squarings < best.blocks + best.squarings; squarings++) {
        const double reach = ldexp(pow(norms[BLOCK], 1.0 / BLOCK), -squarings),
                     share = ldexp(al->tolerance / 8, -squarings - owed);
        if (reach > 4 || (reach > 1 && al->roundoff * exp(2 * reach) > share)) continue;
        for (choice c = {1, squarings};
             c.blocks <= MOST_BLOCKS && c.blocks + squarings < best.blocks + best.squarings;
             c.blocks++)
            if (tail_bound(norms, c) * exp(reach) <= fmax(share, al->roundoff / 1024)) best = c;
    }
    return best;
}

/* Horner's rule in A^4, over cubics in A. */
static gt_status evaluate(algebra *al, choice c, approximant *x, gt_error *error) {
    for (int block = c.blocks - 1; block >= 0; block--) {
        const bool is_top = block == c.blocks - 1;
        long double factor = 1;
        for (int k = 2; k <= BLOCK * block; k++) factor /= k;
        const long double identity = block == 0 && x->less_identity ? 0 : factor;
        term terms[BLOCK];
        for (int p = 1; p <= BLOCK; p++) {
            factor /= BLOCK * block + p;
            terms[p - 1] = (term){ldexpl(factor, -p * c.squarings), al->m[p]};
        }
        GT_TRY(al->ops->add(al, identity, is_top ? BLOCK : BLOCK - 1, terms, x->spare, error));
        if (!is_top)
            GT_TRY(algebra_multiply(al, ldexp(1, -BLOCK * c.squarings), al->m[BLOCK], x->at, 1,
                                    x->spare, error));
        approximant_swap(x);
    }
    return GT_OK;
}

static gt_status approximate(algebra *al, double norm, approximant *x, gt_error *error) {
    double norms[BLOCK + 1];
    int owed = 0;
    GT_TRY(take_powers(al, norm, norms, &owed, error));
    const choice c = choose(al, norms, owed);
    const int squarings = c.squarings + owed;
    /* So that the last swap of the two leaves the result in its own memory. */
    const bool is_odd = (c.blocks + squarings) % 2;
    *x = (approximant){al->m[is_odd ? BLOCK + 1 : 0],
                       al->m[is_odd ? 0 : BLOCK + 1],
                       squarings,
                       algebra_needs_care(al, squarings),
                       ldexp(pow(norms[BLOCK], 1.0 / BLOCK), owed),
                       ldexp(norms[2], 2 * owed)};
    return evaluate(al, c, x, error);
}

gt_status powers_create(gt_plan *plan, const algebra_ops *ops, const gt_operand *operands,
                        int threads, gt_error *error) {
    powers *s = gt_plan_state(plan);
    gt_operand one[EXPM_OPERANDS];
    select_member(operands, 0, one);
    s->threads = threads;
    GT_TRY(host_alloc(plan, (size_t)threads * sizeof *s->algebras, &s->algebras, error));
    for (int i = 0; i < threads; i++)
        GT_TRY(algebra_create(plan, ops, one, MATRICES, &s->algebras[i], error));
    return GT_OK;
}

static gt_status step(const void *context, const gt_operand *one, int64_t i, int thread,
                      gt_error *error) {
    (void)i;
    return verified_run(&((const powers *)context)->algebras[thread], approximate, one, error);
}

gt_status powers_run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    const powers *s = gt_plan_state(plan);
    return for_each_member(operands, (member_loop){step, s, .threads = s->threads}, error);
}
