#include "harness/race/session.h"

#include <math.h>
#include <string.h>

typedef struct message {
    request request;
    size_t used;
} message;

static bool add_word(message *to, const char *word) {
    const size_t size = strlen(word) + 1;
    if (size > sizeof to->request.text - to->used) return false;
    memcpy(to->request.text + to->used, word, size);
    to->used += size;
    return true;
}

static void begin(message *out, request_kind kind, int64_t number, const char *word) {
    out->request.kind = kind;
    out->request.number = number;
    out->used = 0;
    if (!add_word(out, word))
        add_word(out, ""); /* longer than any path, so it is refused as no name at all */
}

static answer exchange(session *s, const message *sent, double timeout, reply *out) {
    const answer got = process_ask(&s->worker, &sent->request, sent->used, timeout, out);
    if (got != ANSWERED) {
        s->generation++;
        s->is_open = false;
    }
    return got;
}

static gt_status demand(session *s, const message *sent, reply *out, gt_error *error) {
    exchange(s, sent, INFINITY, out);
    return out->status == GT_OK ? GT_OK : GT_FAIL(error, out->status, "%s", out->error.message);
}

static gt_status ensure_worker(session *s, gt_error *error) {
    if (s->worker.pid) return GT_OK;
    message sent;
    reply got;
    GT_TRY(process_start(&s->worker, error));
    begin(&sent, ASK_START, s->device, "");
    GT_TRY(demand(s, &sent, &got, error));
    if (s->environment.fingerprint[0] &&
        strcmp(s->environment.fingerprint, got.environment.fingerprint) != 0)
        return GT_FAIL(error, GT_FAILED,
                       "a new worker finds another device or driver than the last did (%s)",
                       got.environment.has_gpu ? got.environment.device : got.environment.no_gpu);
    s->environment = got.environment;
    return GT_OK;
}

gt_status session_open(session *out, int device, gt_error *error) {
    *out = (session){.device = device};
    return ensure_worker(out, error);
}

void session_close(session *s) { process_stop(&s->worker); }

void session_set_case(session *s, const gt_case *spec, int64_t seed) {
    s->spec = spec;
    s->seed = seed;
    s->is_open = false;
    s->refusal = GT_OK;
    s->generation++;
}

static gt_status open_case(session *s, gt_error *error) {
    message sent;
    reply got;
    begin(&sent, ASK_OPEN, s->seed, gt_case_op(s->spec)->name);
    bool fits = true;
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(s->spec, i)); i++) {
        const char *value = gt_case_text(s->spec, axis->name);
        if (value) fits = fits && add_word(&sent, axis->name) && add_word(&sent, value);
    }
    if (!fits || !add_word(&sent, ""))
        return GT_FAIL(error, GT_INVALID, "the case's paths are too long");
    GT_TRY(demand(s, &sent, &got, error));
    s->is_open = true;
    s->round = -1;
    return GT_OK;
}

static gt_status load(session *s, int round, gt_error *error) {
    GT_TRY(ensure_worker(s, error));
    if (!s->is_open) GT_TRY(open_case(s, error));
    if (s->round == round) return GT_OK;
    message sent;
    reply got;
    begin(&sent, ASK_LOAD, round, "");
    GT_TRY(demand(s, &sent, &got, error));
    memcpy(s->free_bytes, got.free_bytes, sizeof s->free_bytes);
    s->round = round;
    return GT_OK;
}

gt_status session_load(session *s, int round, gt_error *error) {
    if (s->refusal == GT_OK) s->refusal = load(s, round, &s->why_refused);
    return s->refusal == GT_OK ? GT_OK : GT_FAIL(error, s->refusal, "%s", s->why_refused.message);
}

gt_status session_request(session *s, request_kind kind, const char *text, reply *out,
                          gt_error *error) {
    GT_TRY(ensure_worker(s, error));
    message sent;
    begin(&sent, kind, 0, text);
    return demand(s, &sent, out, error);
}

answer session_ask(session *s, request_kind kind, const char *candidate, double timeout,
                   reply *out) {
    message sent;
    begin(&sent, kind, 0, candidate);
    const answer got = exchange(s, &sent, kind >= ASK_CREATE ? timeout : INFINITY, out);
    /* A candidate that went wrong may have damaged the inputs that the next one gets. */
    if (out->status != GT_OK && out->status != GT_DECLINED) s->round = -1;
    return got;
}
