#include "harness/worker/worker.h"

#include "harness/worker/bench.h"
#include "harness/worker/ceilings.h"
#include "harness/worker/environment.h"
#include "harness/worker/timer.h"

#include <string.h>
#include <sys/socket.h>

static gt_status serve_candidate(bench *b, const request *asked, reply *out) {
    sampler *s = NULL;
    GT_TRY(bench_find(b, asked->text, &s, &out->error));
    if (asked->kind == ASK_RUN) return sampler_run(s, &out->error);
    return asked->kind == ASK_SAMPLE
               ? sampler_take(s, &out->sample, &out->error)
               : sampler_warm(s, asked->kind == ASK_WARM_FOR_POWER, &out->watts, &out->error);
}

static gt_status serve(bench *b, const request *asked, reply *out) {
    gt_error *error = &out->error;
    switch (asked->kind) {
    case ASK_START:
        GT_TRY(gpu_open(b->card, (int)asked->number, error));
        GT_TRY(timer_calibrate(b->card, error));
        return environment_read(b->card, &out->environment, error);
    case ASK_CEILINGS:
        return ceilings_measure(b->card, &out->metrics, error);
    case ASK_OPEN:
        return bench_open(b, asked->text, (uint64_t)asked->number, error);
    case ASK_LOAD:
        return bench_load(b, (int)asked->number, out->free_bytes, error);
    case ASK_CHECK:
        return bench_check(b, &out->verdict, error);
    case ASK_WRITE:
        return bench_write(b, asked->text, error);
    case ASK_CREATE:
        return bench_create(b, asked->text, error);
    case ASK_DROP:
        return bench_drop(b, asked->text, &out->memory, error);
    default:
        return serve_candidate(b, asked, out);
    }
}

/* An error that comes back after it was cleared is sticky: only a new process gets a working
 * context. */
static bool context_is_lost(const gpu *card, gt_error *error) {
    if (gpu_drain(card, NULL) == GT_OK) return false;
    return gpu_drain(card, error) != GT_OK;
}

int worker_main(const gt_registry *registry) {
    gpu card = {0};
    bench b = {.registry = registry, .card = &card};
    request asked;
    reply out = {0};
    ssize_t got = 0;
    while (!out.fatal && (got = recv(WORKER_SOCKET, &asked, sizeof asked, 0)) > 0) {
        memset(&out, 0, sizeof out);
        out.status = serve(&b, &asked, &out);
        out.fatal = out.status != GT_OK && context_is_lost(&card, &out.error);
        if (send(WORKER_SOCKET, &out, sizeof out, MSG_NOSIGNAL) < 0) break;
    }
    if (got < 0)
        fputs("gputune: the worker is for gputune's own use; see gputune --help\n", stderr);
    return bench_close(&b, NULL) == GT_OK && got == 0 ? 0 : 2;
}
