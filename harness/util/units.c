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
    if (bytes < 1024) return say_as("%.0f B", bytes);
    int unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit < 3; unit++) bytes /= 1024;
    return say(bytes, units[unit]);
}

phrase say_ratio(double ratio) { return say(ratio, "x"); }

phrase say_as(const char *format, double value) {
    phrase out = {"-"};
    if (!isnan(value)) snprintf(out.text, sizeof out.text, format, value);
    return out;
}

phrase say_share(double share) { return say_as("%.0f%%", 100 * share); }

phrase say_count(double count) {
    phrase out = {"-"};
    char digits[24];
    const int length = count < 1e20 ? snprintf(digits, sizeof digits, "%.0f", fabs(count)) : 0;
    for (int i = 0, used = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) out.text[used++] = ',';
        out.text[used++] = digits[i];
    }
    return out;
}

const char *plural(double count) { return count == 1 ? "" : "s"; }
