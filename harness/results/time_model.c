#include "harness/results/time_model.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TREES = 12, MOST_IN_A_TREE = 1024, FEWEST_TO_EARN = 5 };

/* A split's gain is scaled by chance, down to this, so that the trees disagree where the times do
 * not say which of two parameters is the cause. */
static const double LEAST_SCALE = 0.6;

typedef struct tree_node {
    size_t param;
    int last_left;   /* the highest rank that goes left */
    size_t left;     /* 0 in a leaf; the right child follows it */
    size_t from, to; /* its part of the members, while the tree grows */
    double log_time;
} tree_node;

struct time_model {
    tree_node *nodes;
    size_t count;
    size_t roots[TREES];
};

typedef struct member {
    const int *choices;
    double log_time;
} member;

typedef struct tally {
    double count, sum;
} tally;

typedef struct growth {
    member *members;
    size_t params;
    tally *by_rank; /* zero between uses */
    double *gains;  /* by parameter, in the node that is being split */
    double *earned; /* by parameter, its gains so far, but for those of the smallest nodes */
    double *trust;  /* by parameter, a factor on its gains in the tree that is growing */
    unsigned short seed[3];
} growth;

/* The most that one cut of a parameter's ranks takes from the node's squared error, or -1 if the
 * node has only one of them. */
static double best_cut(const growth *g, const tree_node *node, size_t param, int *last_left) {
    int low = g->members[node->from].choices[param], high = low;
    for (const member *m = g->members + node->from; m < g->members + node->to; m++) {
        const int rank = m->choices[param];
        g->by_rank[rank].count++;
        g->by_rank[rank].sum += m->log_time - node->log_time;
        if (rank < low) low = rank;
        if (rank > high) high = rank;
    }
    const double count = (double)(node->to - node->from);
    double best = -1;
    tally left = {0};
    for (int rank = low, before = low; rank <= high; rank++) {
        if (!g->by_rank[rank].count) continue;
        const double gain =
            left.count ? left.sum * left.sum * count / (left.count * (count - left.count)) : -1;
        if (gain > best) {
            best = gain;
            *last_left = (before + rank - 1) / 2;
        }
        left.count += g->by_rank[rank].count;
        left.sum += g->by_rank[rank].sum;
        g->by_rank[rank] = (tally){0};
        before = rank;
    }
    return best;
}

/* False if the node stays a leaf. */
static bool choose_split(growth *g, tree_node *node) {
    bool varies = false;
    for (size_t i = node->from; i < node->to; i++) {
        node->log_time += g->members[i].log_time / (double)(node->to - node->from);
        varies |= g->members[i].log_time != g->members[node->from].log_time;
    }
    double best = -1;
    for (size_t param = 0; varies && param < g->params; param++) {
        int last_left = 0;
        const double gain = g->gains[param] = best_cut(g, node, param, &last_left);
        const double scaled =
            gain * g->trust[param] * (LEAST_SCALE + (1 - LEAST_SCALE) * erand48(g->seed));
        if (gain < 0 || scaled <= best) continue;
        best = scaled;
        node->param = param;
        node->last_left = last_left;
    }
    /* One that cuts as well earns as much, so that neither of two that go together gets ahead. */
    const bool earns = best >= 0 && node->to - node->from >= FEWEST_TO_EARN;
    for (size_t param = 0; earns && param < g->params; param++)
        if (g->gains[param] >= 0.999 * g->gains[node->param]) g->earned[param] += g->gains[param];
    return best >= 0;
}

static void swap(member *a, member *b) {
    const member held = *a;
    *a = *b;
    *b = held;
}

static void grow(time_model *model, growth *g, size_t count) {
    *PUSH(model->nodes, model->count) = (tree_node){.to = count};
    for (size_t at = model->count - 1; at < model->count; at++) {
        tree_node *node = &model->nodes[at];
        if (!choose_split(g, node)) continue;
        const size_t from = node->from, to = node->to;
        size_t middle = from;
        for (size_t i = from; i < to; i++)
            if (g->members[i].choices[node->param] <= node->last_left)
                swap(&g->members[i], &g->members[middle++]);
        node->left = model->count;
        *PUSH(model->nodes, model->count) = (tree_node){.from = from, .to = middle};
        *PUSH(model->nodes, model->count) = (tree_node){.from = middle, .to = to};
    }
}

/* Among a few candidates, a parameter with no effect often gives the best cut by chance. So later
 * trees favour those that have explained much. */
static void update_trust(growth *g) {
    double most = 0;
    for (size_t i = 0; i < g->params; i++) most = fmax(most, g->earned[i]);
    for (size_t i = 0; i < g->params; i++) g->trust[i] = most ? sqrt(g->earned[i] / most) : 1;
}

time_model *time_model_fit(const timed_space *space) {
    int highest = 0;
    for (size_t i = 0; i < space->count * space->params; i++)
        if (space->choices[i] > highest) highest = space->choices[i];
    growth g = {.members = xcalloc(space->count, sizeof *g.members),
                .params = space->params,
                .by_rank = xcalloc((size_t)highest + 1, sizeof *g.by_rank),
                .gains = xcalloc(space->params, sizeof *g.gains),
                .earned = xcalloc(space->params, sizeof *g.earned),
                .trust = xcalloc(space->params, sizeof *g.trust),
                .seed = {1, 2, 3}};
    for (size_t i = 0; i < space->count; i++)
        g.members[i] = (member){timed_choices(space, i), log(space->times[i])};

    time_model *model = xcalloc(1, sizeof *model);
    const size_t count = space->count < MOST_IN_A_TREE ? space->count : MOST_IN_A_TREE;
    for (int tree = 0; tree < TREES; tree++) {
        for (size_t i = 0; i < count && count < space->count; i++)
            swap(&g.members[i], &g.members[i + (size_t)nrand48(g.seed) % (space->count - i)]);
        update_trust(&g);
        model->roots[tree] = model->count;
        grow(model, &g, count);
    }
    FREE_EACH(g.members, g.by_rank, g.gains, g.earned, g.trust);
    return model;
}

double time_model_log_time(const time_model *model, const int *choices) {
    double sum = 0;
    for (int tree = 0; tree < TREES; tree++) {
        const tree_node *node = &model->nodes[model->roots[tree]];
        while (node->left)
            node = &model->nodes[node->left + (choices[node->param] > node->last_left)];
        sum += node->log_time;
    }
    return sum / TREES;
}

void time_model_free(time_model *model) {
    if (model) free(model->nodes);
    free(model);
}
