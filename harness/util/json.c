#include "harness/util/json.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <stdlib.h>

json_t *json_text(const char *text) {
    json_t *value = json_string(text ? text : "");
    if (value || !text) return value;
    char *plain = xstrdup(text);
    for (char *c = plain; *c; c++)
        if ((unsigned char)*c > 127) *c = '?';
    value = json_string(plain);
    free(plain);
    return value;
}

json_t *json_quantity(double value) {
    if (!isfinite(value)) return json_null();
    return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value)
                                                       : json_real(value);
}
