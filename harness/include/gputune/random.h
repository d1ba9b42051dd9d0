/* Seeded random numbers. Each depends only on (key, index), so any number of threads gives the same
 * inputs. */
#ifndef GPUTUNE_RANDOM_H
#define GPUTUNE_RANDOM_H

#include <gputune/operand.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Also derives independent keys: gt_random_bits(seed, 0), gt_random_bits(seed, 1), ... */
uint64_t gt_random_bits(uint64_t key, uint64_t index);

/* In (-1, 1), never zero. */
double gt_random_uniform(uint64_t key, uint64_t index);
double gt_random_normal(uint64_t key, uint64_t index);

/* Fills a packed operand on the host from one of the two above. Integers do not use `draw`: they
 * are uniform over their type's whole range. */
void gt_random_fill(const gt_operand *operand, double (*draw)(uint64_t key, uint64_t index),
                    uint64_t key);

#ifdef __cplusplus
}
#endif
#endif
