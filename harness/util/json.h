/* JSON values from C values that JSON may not be able to hold. */
#pragma once

#include <jansson.h>

/* Text that is not UTF-8, as a file's name may not be, has '?' for its bytes past ASCII. */
json_t *json_text(const char *text);

/* An integer where the value is whole, and null where it is not finite. */
json_t *json_quantity(double value);
