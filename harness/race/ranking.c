#include "harness/race/ranking.h"

#include <math.h>

enum {
    FEWEST_IN_A_HURRY = 3,
    FEWEST_FOR_A_LEADER = 10,
    MOST_FOR_A_LONE_LEADER = 50, /* to narrow its own interval */
    MOST_SAMPLES = 3000
};

/* A stall of the host can multiply a short time many times over, but not a long one. */
static const double LONG_RUN_S = 0.05, SHORT_RUN_S = 400e-6;

/* Scores that are shown to be within this factor of the best are a tie. */
static const double TIE_FACTOR = 1.02;

/* Medians this close tie even where noise keeps that from being shown. */
static const double NEAR_FACTOR = 1.01;

size_t ranking_leader(const estimate *scores, size_t count) {
    size_t leader = count;
    for (size_t i = 0; i < count; i++)
        if (scores[i].count && (leader == count || scores[i].median < scores[leader].median))
            leader = i;
    return leader;
}

static bool is_within_tie(const estimate *score, const estimate *leader) {
    return score->high <= TIE_FACTOR * leader->low;
}

bool ranking_ties(const estimate *score, const estimate *leader) {
    return score->count &&
           (score->median <= NEAR_FACTOR * leader->median || is_within_tie(score, leader));
}

size_t ranking_winner(const estimate *scores, size_t count) {
    const size_t leader = ranking_leader(scores, count);
    for (size_t i = 0; i < leader && leader < count; i++)
        if (ranking_ties(&scores[i], &scores[leader])) return i;
    return leader;
}

/* The fewer the samples, the wider the gap must be. A slow spell of the host outlasts many samples
 * of a very short run and can change its rank, so it takes more of those, which cost little. */
bool ranking_has_lost(const estimate *score, const estimate *leader) {
    static const struct {
        double gap;
        size_t samples, short_samples;
    } exits[] = {{3, FEWEST_IN_A_HURRY, FEWEST_IN_A_HURRY},
                 {2, FEWEST_FOR_CONFIDENCE, FEWEST_FOR_CONFIDENCE},
                 {1.25, FEWEST_FOR_CONFIDENCE, 40},
                 {1.05, FEWEST_FOR_A_LEADER, 200},
                 {NEAR_FACTOR, 30, 400}};
    if (score->low > LONG_RUN_S &&
        (score->low > 10 * leader->high ||
         (score->count >= FEWEST_IN_A_HURRY && score->low > 1.5 * leader->high)))
        return true;
    for (size_t i = 0; i < sizeof exits / sizeof *exits; i++) {
        const size_t needed =
            score->median < SHORT_RUN_S ? exits[i].short_samples : exits[i].samples;
        if (score->count >= needed && leader->count >= needed &&
            score->low > exits[i].gap * leader->high)
            return !ranking_ties(score, leader);
    }
    return false;
}

bool ranking_is_screened_out(const estimate *score, const estimate *best) {
    static const struct {
        double gap;
        size_t samples;
    } exits[] = {{1.15, 2}, {1.03, FEWEST_FOR_CONFIDENCE}, {NEAR_FACTOR, 30}};
    for (size_t i = 0; i < sizeof exits / sizeof *exits; i++)
        if (score->count >= exits[i].samples && best->count >= exits[i].samples &&
            score->low > exits[i].gap * best->high)
            return !ranking_ties(score, best);
    return false;
}

bool ranking_is_slow_twice(double first_s, const estimate *score, const estimate *leader) {
    static const double GAP = 1.3;
    return score->count && leader->count &&
           fmin(first_s, score->low) > fmax(LONG_RUN_S, GAP * leader->high);
}

static bool is_shown_to_tie(const estimate *score, const estimate *leader) {
    return score->count >= FEWEST_FOR_A_LEADER && is_within_tie(score, leader);
}

static size_t most_samples(const estimate *score, urgency speed) {
    if (speed != URGENCY_HURRIED) return speed == URGENCY_LAST ? 1 : MOST_SAMPLES;
    return score->median < LONG_RUN_S ? FEWEST_FOR_A_LEADER : FEWEST_IN_A_HURRY;
}

size_t ranking_next_round(const estimate *scores, size_t count, urgency speed, bool *wanted) {
    const size_t leader = ranking_leader(scores, count);
    size_t rivals = 0;
    for (size_t i = 0; i < count; i++) {
        const estimate *score = &scores[i];
        wanted[i] =
            score->count == 0 ||
            (i != leader && score->count < most_samples(score, speed) &&
             !ranking_has_lost(score, &scores[leader]) && !is_shown_to_tie(score, &scores[leader]));
        rivals += wanted[i];
    }
    if (leader == count) return rivals;
    const estimate *best = &scores[leader];
    wanted[leader] = (rivals > 0 && speed != URGENCY_LAST) ||
                     (best->count < most_samples(best, speed) &&
                      best->count < MOST_FOR_A_LONE_LEADER && !is_shown_to_tie(best, best));
    return rivals + wanted[leader];
}
