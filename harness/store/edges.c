#include "harness/store/edges.h"

#include "harness/library/core/candidate.h"
#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

/* What the edge must gain over every other value. One of two values is always at an edge, so that
 * takes more to be news. */
static const double LEAST_GAIN = 1.02, LEAST_GAIN_OF_TWO = 1.1;

/* A search may leave the best at the edge of a parameter with less effect than this by chance. */
static const double LEAST_FACTOR = 1.05;

/* Nothing lies below 0, or below a count of 1; and two values with a 0 are a switch. */
static bool has_room(const tuned_param *param, bool is_lowest) {
    const double lowest = strtod(param->values[0], NULL), next = strtod(param->values[1], NULL);
    if (param->count == 2 && (lowest == 0 || next == 0)) return false;
    return !is_lowest || (lowest != 0 && (lowest != 1 || next != floor(next)));
}

/* The fastest with another value than the best candidate's, or NULL. */
static const result *rival_of(const tuned_variant *v, size_t param) {
    const result *rival = NULL;
    for (const tuned_candidate *c = v->candidates; c < v->candidates + v->count; c++)
        if (c->timed && c->choices[param] != v->best->choices[param] &&
            (!rival || c->timed->score_s < rival->score_s))
            rival = c->timed;
    return rival;
}

static bool is_worth_widening(const tuned_variant *v, size_t index) {
    const tuned_param *param = &v->params[index];
    const size_t at = (size_t)v->best->choices[index];
    if (!param->is_numeric || !param->matters || param->factor < LEAST_FACTOR ||
        (at > 0 && at < param->count - 1) || !has_room(param, at == 0))
        return false;
    const result *best = v->best->timed, *rival = rival_of(v, index);
    return rival && !rival->tied && rival->ci_low_s > best->ci_high_s &&
           rival->score_s >= best->score_s * (param->count == 2 ? LEAST_GAIN_OF_TWO : LEAST_GAIN);
}

char *edges_advice(const tuned_variant *v) {
    if (!v->best || !(v->best->row->flags & FROM_CONFIG)) return NULL;
    char *text = NULL;
    size_t count = 0;
    for (size_t i = 0; i < v->param_count; i++)
        if (is_worth_widening(v, i))
            xappend(&text, "%s%s=%s (the %s tried)", count++ ? ", " : "", v->params[i].name,
                    tuned_value(v, v->best, i), v->best->choices[i] ? "largest" : "smallest");
    if (!text) return NULL;
    char *advice =
        xformat("%s is fastest at the edge of %s: %s; widen %s if the code allows", v->name,
                count > 1 ? "these ranges" : "a range", text, count > 1 ? "them" : "it");
    free(text);
    return advice;
}
