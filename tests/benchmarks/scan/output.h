/* A scan's summary, its CSV and its plot. */
#pragma once

#include "tests/benchmarks/scan/findings.h"

#include <gputune/status.h>
#include <stdio.h>

/* The worst loss and the worst jump of each series. */
void scan_write_summary(FILE *file, const scan *all);

/* STEM.csv, with a row for each size; and STEM.html, which plots it and needs no network. */
gt_status scan_write_files(const scan *all, const char *stem, gt_error *error);
