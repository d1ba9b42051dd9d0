#include "harness/race/race.h"

#include "harness/race/ranking.h"
#include "harness/util/alloc.h"
#include "harness/util/clock.h"

#include <gputune/random.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_IN_A_HEAT = 64 };

/* Plans may take this share of the free memory. Libraries need the rest, unannounced. */
static const double MEMORY_SHARE = 0.8;

/* The entrants whose plans are alive together. */
typedef struct heat {
    entrant *members[MOST_IN_A_HEAT];
    bool rechecked[MOST_IN_A_HEAT]; /* since its last sample */
    size_t count;
    uint64_t draws;
} heat;

/* Lists the members still in the running, with their scores. */
static size_t survivors(const heat *h, size_t *indices, estimate *scores) {
    size_t count = 0;
    for (size_t i = 0; i < h->count; i++) {
        if (h->members[i]->status != OUTCOME_OK) continue;
        scores[count] = h->members[i]->score;
        indices[count++] = i;
    }
    return count;
}

/* Picks the next round's members, in a seeded random order. */
static size_t draw_round(heat *h, uint64_t seed, bool hurry, size_t *order) {
    size_t indices[MOST_IN_A_HEAT], drawn = 0;
    estimate scores[MOST_IN_A_HEAT] = {0};
    bool wanted[MOST_IN_A_HEAT];
    const size_t count = survivors(h, indices, scores);
    ranking_next_round(scores, count, hurry, wanted);
    for (size_t i = 0; i < count; i++) {
        if (!wanted[i]) continue;
        const size_t place = gt_random_bits(seed, h->draws++) % (drawn + 1);
        order[drawn] = place == drawn ? 0 : order[place];
        order[place] = indices[i];
        drawn++;
    }
    return drawn;
}

static gt_status sample_heat(const race_rules *rules, heat *h, gt_error *error) {
    for (size_t i = 0; i < h->count; i++) GT_TRY(step_ready(&rules->track, h->members[i], error));
    const double began = clock_now();
    size_t order[MOST_IN_A_HEAT];
    for (;;) {
        const double spent = (clock_now() - began) / rules->sampling_s;
        const size_t drawn = draw_round(h, (uint64_t)rules->track.session->seed, spent >= 1, order);
        if (drawn == 0) return GT_OK;
        rules->on_progress(rules->context, 0.5 + 0.4 * fmin(spent, 1));
        for (size_t i = 0; i < drawn; i++) {
            GT_TRY(step_sample(&rules->track, h->members[order[i]], error));
            h->rechecked[order[i]] = false;
        }
    }
}

/* If the second check takes out a member, those that lost to it race again. */
static gt_status run_heat(const race_rules *rules, heat *h, gt_error *error) {
    for (bool upset = true; upset;) {
        GT_TRY(sample_heat(rules, h, error));
        upset = false;
        for (size_t i = 0; i < h->count; i++) {
            if (h->members[i]->status != OUTCOME_OK || h->rechecked[i]) continue;
            GT_TRY(step_recheck(&rules->track, h->members[i], error));
            h->rechecked[i] = true;
            upset = upset || h->members[i]->status != OUTCOME_OK;
        }
    }
    return GT_OK;
}

/* Empties the heat, but for its leader if another heat is to come. */
static gt_status end_heat(const race_rules *rules, heat *h, bool keep_leader, gt_error *error) {
    size_t indices[MOST_IN_A_HEAT];
    estimate scores[MOST_IN_A_HEAT] = {0};
    const size_t count = survivors(h, indices, scores), best = ranking_leader(scores, count);
    entrant *leader = keep_leader && best < count ? h->members[indices[best]] : NULL;
    for (size_t i = 0; i < h->count; i++)
        if (h->members[i] != leader) GT_TRY(step_drop(&rules->track, h->members[i], error));
    *h = (heat){.members = {leader},
                .rechecked = {leader != NULL},
                .count = leader != NULL,
                .draws = h->draws};
    return GT_OK;
}

static bool has_room(const heat *h, const entrant *e, const size_t free_bytes[2]) {
    for (int home = GT_HOST; home <= GT_DEVICE; home++) {
        size_t needed = e->memory.plan_bytes[home];
        for (size_t i = 0; i < h->count; i++) needed += h->members[i]->memory.plan_bytes[home];
        if ((double)needed > MEMORY_SHARE * (double)free_bytes[home]) return false;
    }
    return h->count < MOST_IN_A_HEAT;
}

static gt_status run_heats(const race_rules *rules, entrants *field, gt_error *error) {
    /* As it is with no plan alive. */
    const size_t free_bytes[2] = {rules->track.session->free_bytes[GT_HOST],
                                  rules->track.session->free_bytes[GT_DEVICE]};
    heat h = {0};
    for (size_t i = 0; i < field->count; i++) {
        entrant *e = &field->items[i];
        if (e->status != OUTCOME_OK) continue;
        if (h.count && !has_room(&h, e, free_bytes)) {
            GT_TRY(run_heat(rules, &h, error));
            GT_TRY(end_heat(rules, &h, true, error));
            /* One that cannot share the memory even with the leader races alone. */
            if (!has_room(&h, e, free_bytes)) GT_TRY(end_heat(rules, &h, false, error));
        }
        h.members[h.count++] = e;
    }
    GT_TRY(run_heat(rules, &h, error));
    return end_heat(rules, &h, false, error);
}

static void crown(entrants *field) {
    estimate *scores = xcalloc(field->count, sizeof *scores);
    for (size_t i = 0; i < field->count; i++) scores[i] = field->items[i].score;
    const size_t leader = ranking_leader(scores, field->count),
                 winner = ranking_winner(scores, field->count);
    for (size_t i = 0; i < field->count && leader < field->count; i++) {
        field->items[i].won = i == winner;
        field->items[i].tied = i != winner && ranking_ties(&scores[i], &scores[leader]);
    }
    if (leader < field->count) entrant_heed_warning(&field->items[winner]);
    free(scores);
}

gt_status race_run(const race_rules *rules, entrants *field, gt_error *error) {
    for (size_t i = 0; i < field->count; i++) {
        rules->on_progress(rules->context, 0.5 * (double)i / (double)field->count);
        GT_TRY(step_qualify(&rules->track, &field->items[i], error));
    }
    GT_TRY(run_heats(rules, field, error));
    crown(field);
    return GT_OK;
}
