#include "harness/race/search.h"

#include "harness/race/search_model.h"
#include "harness/race/search_pool.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

/* The first few are random. Batches are small while each score still teaches the model much. */
enum { SPREAD = 12, EARLY = 96, EARLY_BATCH = 8 };

/* A model's cost is cubic in its examples, so a long search gives it the best and a sample. */
enum { MOST_EXAMPLES = 256, BEST_EXAMPLES = 160 };

typedef struct example {
    double score_s;
    size_t index; /* among the seen */
} example;

bool search_covers(const search *s, const gt_candidate *candidate) {
    for (size_t i = 0; i < s->space_count; i++)
        if (space_holds(&s->spaces[i], candidate)) return true;
    return false;
}

bool search_has_seen(const search *s, const gt_candidate *candidate) {
    return candidate_set_find(&s->seen, candidate) < s->seen.count;
}

static void set_score(search *s, const gt_candidate *candidate, double score_s) {
    if (candidate_set_add(&s->seen, candidate))
        *PUSH(s->scores_s, s->count) = score_s;
    else
        s->scores_s[candidate_set_find(&s->seen, candidate)] = score_s;
}

void search_note(search *s, const gt_candidate *candidate, double score_s) {
    if (search_covers(s, candidate)) set_score(s, candidate, isnan(score_s) ? INFINITY : score_s);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static int by_score(const void *left, const void *right) {
    const example *a = left, *b = right;
    if (a->score_s != b->score_s) return a->score_s < b->score_s ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* The scored candidates that the model is to learn from, best first. */
static example *choose_examples(search *s, size_t *count) {
    example *all = xcalloc(s->count, sizeof *all);
    size_t scored = 0;
    for (size_t i = 0; i < s->count; i++)
        if (!isnan(s->scores_s[i])) all[scored++] = (example){s->scores_s[i], i};
    qsort(all, scored, sizeof *all, by_score);
    *count = least(scored, MOST_EXAMPLES);
    for (size_t i = BEST_EXAMPLES; i < *count; i++) {
        const size_t stride = (scored - BEST_EXAMPLES) / (MOST_EXAMPLES - BEST_EXAMPLES);
        all[i] = all[BEST_EXAMPLES + (i - BEST_EXAMPLES) * stride + search_draw(s, stride)];
    }
    return all;
}

/* The model learns ranks and not times, so that neither a very slow candidate nor a failed one
 * hides the differences among the good. */
static void rank_examples(const example *examples, size_t count, float *ranks) {
    for (size_t i = 0; i < count; i++)
        ranks[i] =
            i > 0 && examples[i].score_s == examples[i - 1].score_s ? ranks[i - 1] : (float)i;
}

static size_t propose_by_model(search *s, const example *examples, size_t count, size_t wanted,
                               gt_candidate *out) {
    gt_candidate *known = xcalloc(count, sizeof *known);
    float ranks[MOST_EXAMPLES];
    size_t ok = 0, chosen[MOST_PROPOSED];
    for (size_t i = 0; i < count; i++) {
        known[i] = s->seen.items[examples[i].index];
        ok += isfinite(examples[i].score_s) != 0;
    }
    rank_examples(examples, count, ranks);
    if (!s->log_weights) s->features = features_of(s->spaces, s->space_count);

    candidate_set pool = {0};
    pool_add_adjacent(s, &known[0], &pool);
    const size_t adjacent = pool.count;
    pool_add_near(s, known, ok, &pool);
    pool_add_anywhere(s, wanted, &pool);
    wanted = least(wanted, pool.count);
    /* The model can take a lone good score, such as an old winner's, for luck. So a quarter of a
     * batch goes to the steps from the best, while any is left. */
    const batch_shape shape = {wanted, least((wanted + 2) / 4, adjacent), adjacent};
    model m = model_fit(&s->features, known, ranks, count, &s->log_weights);
    model_choose(&m, pool.items, pool.count, shape, chosen);
    for (size_t i = 0; i < wanted; i++) out[i] = pool.items[chosen[i]];
    model_clear(&m);
    candidate_set_clear(&pool);
    free(known);
    return wanted;
}

static size_t propose_at_random(search *s, size_t wanted, gt_candidate *out) {
    candidate_set pool = {0};
    pool_add_anywhere(s, wanted, &pool);
    wanted = least(wanted, pool.count);
    for (size_t i = 0; i < wanted; i++) out[i] = pool.items[i];
    candidate_set_clear(&pool);
    return wanted;
}

size_t search_propose(search *s, gt_candidate out[MOST_PROPOSED]) {
    if (s->count >= s->quota || s->space_count == 0) return 0;
    /* A small quota is still spent in a few rounds. */
    const size_t third = (s->quota + 2) / 3, spread = least(SPREAD, third),
                 most = least(s->quota - s->count, third),
                 batch = s->count < EARLY ? EARLY_BATCH : MOST_PROPOSED;
    size_t example_count = 0, count = 0;
    example *examples = choose_examples(s, &example_count);
    if (s->count < spread)
        count = propose_at_random(s, spread - s->count, out);
    else if (example_count == 0 || isinf(examples[0].score_s))
        count = propose_at_random(s, least(most, MOST_PROPOSED), out);
    else
        count = propose_by_model(s, examples, example_count, least(most, batch), out);
    for (size_t i = 0; i < count; i++) set_score(s, &out[i], NAN);
    free(examples);
    return count;
}

void search_clear(search *s) {
    candidate_set_clear(&s->seen);
    candidate_set_clear(&s->listed);
    features_clear(&s->features);
    FREE_EACH(s->spaces, s->scores_s, s->log_weights);
    *s = (search){0};
}
