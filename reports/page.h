/* What the parts of the report share, and the parts. */
#pragma once

#include "harness/store/tuned.h"
#include "harness/util/units.h"
#include "reports/html.h"
#include "reports/palette.h"

typedef struct page {
    FILE *file;
    store *db;
    all_results all;
    palette colours;
    gt_status status; /* of the first part that failed */
    gt_error *error;
} page;

/* The cases of one operation on one device. */
typedef struct op_section {
    const device_results *device;
    const case_results *cases, *end;
    char *id; /* of its section; a case's adds "/" and its index */
} op_section;

/* A query whose failure is kept in the page. */
void page_query(page *p, const char *name, const store_value *values, store_row *take,
                void *context);

/* Start with `{device}`. False after the last. */
bool op_section_next(const page *p, op_section *c);

phrase page_device_id(const page *p, const device_results *device);
void page_write_variant(const page *p, const char *op, const char *variant, const char *params);

/* A cell that sorts by its value, and is empty for NaN. */
void page_write_number(const page *p, double value, phrase (*say)(double));

phrase with_micro(phrase plain); /* "µs" for "us" */
phrase say_span(double seconds);
phrase say_gain(double ratio); /* "2.4×" */

void overview_write(page *p, const device_results *device);
void failures_write(const page *p, const device_results *device);
void operation_write(page *p, const op_section *c);
void chart_data_write(page *p, const op_section *c);
void break_even_write(const page *p, const case_results *each);
void insight_write(page *p, const case_results *each);

/* For free(), when each row's candidate was first checked, with the case's races laid end to end.
 * NaN where that is not known. */
double *insight_elapsed(page *p, const case_results *each);
void insight_data_write(const page *p, const case_results *each, const tuned_variant *v,
                        const double *elapsed_s);

bool versus_is_possible(page *p);
void versus_write(page *p);
