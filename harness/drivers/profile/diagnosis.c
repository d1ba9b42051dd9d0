#include "harness/drivers/profile/diagnosis.h"

#include "harness/util/alloc.h"
#include "harness/util/units.h"

/* A cause must account for this share of the time, and one kernel for the larger share. */
static const double MOST = 0.5, NEARLY_ALL = 0.7;

/* A launch, or a round trip, that leaves the GPU idle for longer has the host's own work in it. */
static const double LAUNCH_S = 40e-6, ROUND_TRIP_S = 100e-6;

/* An empty kernel takes about half of this. */
static const double TINY_KERNEL_S = 5e-6;

enum { MANY = 10 };

static char *why_idle(const breakdown *b) {
    const phrase idle = say_share(b->idle_s / b->span_s);
    const double launches = (double)b->launches, syncs = (double)b->syncs;
    if (b->allocating_s > MOST * b->idle_s)
        return xformat(
            "%s in calls that allocate or free, GPU idle %s of the time: bound by allocation",
            say_time(b->allocating_s).text, idle.text);
    if (b->idle_s > LAUNCH_S * (launches + (double)b->copies) + ROUND_TRIP_S * (syncs + 1))
        return xformat(
            "GPU idle %s of the time, with few calls to it: bound by the host's own work",
            idle.text);
    if (b->syncs >= MANY && MANY * b->syncs >= b->launches)
        return xformat(
            "%s synchronisations, GPU idle %s of the time: bound by round trips to the host",
            say_count(syncs).text, idle.text);
    if (b->launches >= MANY)
        return xformat("%s launches, GPU idle %s of the time: bound by launches",
                       say_count(launches).text, idle.text);
    return xformat("the GPU works for only %s: bound by the latency of a few calls",
                   say_time(b->span_s - b->idle_s).text);
}

static char *describe_stall(const stall *s) {
    char *text = xformat("the host waits %s in %s for the %s%s before it",
                         say_time(s->seconds / (double)s->count).text, s->call,
                         s->awaits_stage ? "" : "kernel ", s->awaited);
    if (s->count > 1) xappend(&text, ", %s times", say_count((double)s->count).text);
    return text;
}

char *diagnosis_of(const breakdown *b) {
    double copying_s = 0;
    for (size_t i = 0; i < b->part_count; i++)
        copying_s += b->parts[i].kind == PART_COPY ? b->parts[i].gpu_s : 0;
    if (copying_s > MOST * b->span_s)
        return xformat("copying %s takes %s of the time: bound by copies",
                       say_bytes((double)b->copied_bytes).text,
                       say_share(copying_s / b->span_s).text);
    if (b->launches == 0) return NULL;
    if (b->idle_s > MOST * b->span_s) return why_idle(b);
    if (b->longest_stall.seconds > MOST * b->span_s) return describe_stall(&b->longest_stall);
    if (b->part_count == 0 || b->parts->kind != PART_KERNEL) return NULL;
    const double each_s = b->parts->gpu_s / (double)b->parts->calls;
    if (b->parts->calls >= MANY && each_s < TINY_KERNEL_S && b->parts->gpu_s > MOST * b->span_s)
        return xformat("%s kernels of %s each: bound by their number",
                       say_count((double)b->parts->calls).text, say_time(each_s).text);
    if (b->parts->gpu_s > NEARLY_ALL * b->span_s && b->parts->gpu_s <= b->span_s)
        return xformat("one kernel takes %s of the time: Nsight Compute can look inside it",
                       say_share(b->parts->gpu_s / b->span_s).text);
    return NULL;
}
