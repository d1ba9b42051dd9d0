/* Prints a config's winner in the form that its author builds it in. */
#pragma once

#include "harness/library/core/environment.h"
#include "harness/store/results.h"

#include <stdio.h>

/* The flags, the launches and the resources of the case's winner, and of its best candidate with
 * parameters if that is another. It prints nothing for variants that no config defines. */
void flags_write(FILE *file, const gt_registry *registry, const gt_case *spec,
                 const environment *machine, const case_results *results);
