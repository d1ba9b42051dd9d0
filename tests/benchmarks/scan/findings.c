#include "tests/benchmarks/scan/findings.h"

#include <math.h>

const char *const side_names[SIDES] = {"custom", "vendor", "pick"};

times no_times(void) { return (times){{NAN, NAN, NAN}, {"", "", ""}, NAN}; }

double loss_at(const point *p, side of) {
    return p->times.member_s[of] / p->times.member_s[VENDOR];
}

double jump_at(const point *p, side of) {
    const double rise = p->times.member_s[of] / p->before.member_s[of],
                 work = p->times.member_flops / p->before.member_flops;
    return rise < 1 ? 1 / rise : rise < work ? 1 : rise / work;
}

finding series_worst(const series *s, side of, measure *ratio, double bar) {
    finding found = {.worst = NAN};
    for (const point *p = s->points; p < s->points + s->count; p++) {
        const double value = ratio(p, of);
        found.misses += value > bar;
        if (isnan(value) || value <= found.worst) continue;
        found.worst = value;
        found.n = p->n;
    }
    return found;
}

bool scan_meets_bars(const scan *all) {
    for (const series *s = all->series; s < all->series + all->count; s++)
        if (series_worst(s, PICK, loss_at, MOST_LOSS).misses ||
            series_worst(s, PICK, jump_at, MOST_JUMP).misses)
            return false;
    return true;
}
