/* The series in a CSV file, oldest first. Every row is used, or is named in the summary, or causes
 * a refusal. So does a file that can be read in two ways, unless the settings say which. */
#pragma once

#include <gputune/status.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum date_order {
    ANY_ORDER,
    YEAR_FIRST,
    DAY_FIRST,
    MONTH_FIRST,
    AS_NUMBERS, /* years, a spreadsheet's serial numbers or Unix times */
    NO_DATES
} date_order;

/* The axes of fit that concern a file. Zeroed, they leave everything to the reader. */
typedef struct csv_settings {
    const char *columns, *where;
    int64_t header; /* its line, or 0 for none */
    int64_t footer, skip;
    date_order dates;
    char delimiter, decimal_mark;
    bool is_header_set, is_footer_set, has_prices;
} csv_settings;

enum { CSV_NAME_SIZE = 256 };

/* Beyond this, squares of the values would overflow. */
#define LARGEST_VALUE 1e100

typedef struct csv_table {
    int64_t rows, columns;
    char (*names)[CSV_NAME_SIZE];
    double *values;       /* column by column */
    bool may_lack_column; /* One was left out only because it rises or falls throughout. */
    char summary[1024];   /* which columns and lines were used, and which were left out */
} csv_table;

/* Messages name the file. `out` starts zeroed, and needs clearing even after a failure. */
gt_status csv_table_read(const char *path, const csv_settings *settings, csv_table *out,
                         gt_error *error);
void csv_table_clear(csv_table *table);
