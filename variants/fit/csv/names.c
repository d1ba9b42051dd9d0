#include "variants/fit/csv/names.h"

#include "variants/fit/csv/numerals.h"

#include <stdio.h>
#include <string.h>

bool is_named(const char *name, const char *const *words) {
    char bare[32];
    name += strspn(name, "<# ");
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(name, ">"), name);
    return is_one_of(bare, words);
}

bool is_named_for_dates(const char *name) {
    return is_named(name, WORDS("date", "dates", "datetime", "datum", "fecha", "timestamp",
                                "period", "time", "year", "yr")) ||
           strcasestr(name, "_date") || strcasestr(name, " date");
}

double weight_of_part(const char *name) {
    static const struct {
        const char *names[3];
        double weight;
    } parts[] = {{{"quarter"}, 1e12}, {{"month", "mo"}, 1e10}, {{"day"}, 1e7},
                 {{"hour"}, 1e4},     {{"minute"}, 1e2},       {{"time"}, 1}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (is_named(name, parts[i].names)) return parts[i].weight;
    return 0;
}
