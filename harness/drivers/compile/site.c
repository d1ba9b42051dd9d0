#include "harness/drivers/compile/site.h"

#include "harness/library/core/layout.h"

#include <string.h>

gt_status site_open(const gt_case *spec, const environment *machine, case_site *out,
                    gt_error *error) {
    const gt_op *op = gt_case_op(spec);
    gt_problem problem = {.spec = spec};
    const gt_status status = op->describe(&problem, error);
    if (op->release) op->release(&problem);
    out->spec = spec;
    out->device = machine->has_gpu ? machine->limits : ASSUMED_DEVICE;
    memcpy(out->layouts, problem.operands, sizeof out->layouts);
    if (status == GT_OK && stack_height(spec, out->layouts)) stack_select(spec, 0, out->layouts);
    return status;
}
