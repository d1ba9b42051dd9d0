#include "harness/race/ranking.h"

enum {
    FEWEST_IN_A_HURRY = 3,
    FEWEST_FOR_A_LEADER = 10,
    MOST_FOR_A_LONE_LEADER = 50, /* to narrow its own interval */
    MOST_SAMPLES = 300
};

/* A stall of the host can multiply a short time many times over, but not a long one. */
static const double LONG_RUN_S = 0.05;

size_t ranking_leader(const estimate *scores, size_t count) {
    size_t leader = count;
    for (size_t i = 0; i < count; i++)
        if (scores[i].count && (leader == count || scores[i].median < scores[leader].median))
            leader = i;
    return leader;
}

bool ranking_ties(const estimate *score, const estimate *leader) {
    return score->count && score->median <= TIE_FACTOR * leader->median;
}

size_t ranking_winner(const estimate *scores, size_t count) {
    const size_t leader = ranking_leader(scores, count);
    for (size_t i = 0; i < leader && leader < count; i++)
        if (ranking_ties(&scores[i], &scores[leader])) return i;
    return leader;
}

/* The fewer the samples, the wider the gap must be. */
static bool has_lost(const estimate *score, const estimate *leader) {
    if (score->low > 10 * leader->high && score->low > LONG_RUN_S) return true;
    if (score->count >= FEWEST_IN_A_HURRY && score->low > 1.5 * leader->high) return true;
    return score->count >= FEWEST_FOR_CONFIDENCE && leader->count >= FEWEST_FOR_CONFIDENCE &&
           score->low > leader->high && !ranking_ties(score, leader);
}

static bool is_shown_to_tie(const estimate *score, const estimate *leader) {
    return score->count >= FEWEST_FOR_A_LEADER && score->high <= TIE_FACTOR * leader->low;
}

size_t ranking_next_round(const estimate *scores, size_t count, bool hurry, bool *wanted) {
    const size_t leader = ranking_leader(scores, count);
    const bool is_cheap = leader < count && scores[leader].median < LONG_RUN_S;
    const size_t most = !hurry ? MOST_SAMPLES : is_cheap ? FEWEST_FOR_A_LEADER : FEWEST_IN_A_HURRY;
    size_t rivals = 0;
    for (size_t i = 0; i < count; i++) {
        const estimate *score = &scores[i];
        wanted[i] = score->count == 0 ||
                    (i != leader && score->count < most && !has_lost(score, &scores[leader]) &&
                     !is_shown_to_tie(score, &scores[leader]));
        rivals += wanted[i];
    }
    if (leader == count) return rivals;
    const estimate *best = &scores[leader];
    wanted[leader] = rivals > 0 || (best->count < most && best->count < MOST_FOR_A_LONE_LEADER &&
                                    !is_shown_to_tie(best, best));
    return rivals + wanted[leader];
}
