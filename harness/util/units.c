#include "harness/util/units.h"

#include <math.h>
#include <stdio.h>

/* Enough for three significant digits. */
static int decimals_for(double value) { return value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2; }

static phrase say(double value, const char *unit) {
    phrase out = {"-"};
    if (!isnan(value))
        snprintf(out.text, sizeof out.text, "%.*f%s", decimals_for(value), value, unit);
    return out;
}

static const char *time_unit(double seconds, double *scale) {
    *scale = seconds >= 0.9995 ? 1 : seconds >= 0.9995e-3 ? 1e3 : 1e6;
    return *scale == 1 ? " s" : *scale == 1e3 ? " ms" : " us";
}

phrase say_time(double seconds) {
    double scale = 1;
    const char *unit = time_unit(seconds, &scale);
    return say(seconds * scale, unit);
}

phrase say_interval(double low, double high) {
    double scale = 1;
    const char *unit = time_unit(high, &scale);
    phrase out = {"-"};
    if (!isnan(low))
        snprintf(out.text, sizeof out.text, "%.20s to %.20s", say(low * scale, "").text,
                 say(high * scale, unit).text);
    return out;
}

phrase say_bytes(double bytes) {
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB"};
    int unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit < 3; unit++) bytes /= 1024;
    return say(bytes, units[unit]);
}

phrase say_ratio(double ratio) { return say(ratio, "x"); }

const char *plural(double count) { return count == 1 ? "" : "s"; }
