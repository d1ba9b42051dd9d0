#include <gputune/op.h>

#include <math.h>
#include <string.h>

static int metric_index(const gt_metrics *metrics, const char *name) {
    int i = 0;
    while (i < metrics->count &&
           strncmp(metrics->items[i].name, name, GT_METRIC_NAME_SIZE - 1) != 0)
        i++;
    return i;
}

void gt_metrics_set(gt_metrics *metrics, const char *name, double value) {
    const int i = metric_index(metrics, name);
    if (i == GT_MAX_METRICS) return;
    if (i == metrics->count) metrics->count++;
    snprintf(metrics->items[i].name, GT_METRIC_NAME_SIZE, "%s", name);
    metrics->items[i].value = value;
}

double gt_metrics_get(const gt_metrics *metrics, const char *name) {
    const int i = metric_index(metrics, name);
    return i < metrics->count ? metrics->items[i].value : NAN;
}

static int count_ports(const gt_port *ports) {
    int count = 0;
    while (ports[count].name) count++;
    return count;
}

const gt_port *gt_case_ports(const gt_case *spec) {
    const gt_op *op = gt_case_op(spec);
    return op->ports_of ? op->ports_of(spec) : op->ports;
}

int gt_case_operand_count(const gt_case *spec) { return count_ports(gt_case_ports(spec)); }

int gt_op_operand_count(const gt_op *op) { return count_ports(op->ports); }

bool gt_op_has_role(const gt_op *op, gt_role role) {
    for (const gt_port *port = op->ports; port->name; port++)
        if (port->role == role) return true;
    return false;
}

int gt_op_report_index(const gt_op *op) {
    for (int i = 0; op->report && op->ports[i].name; i++)
        if (strcmp(op->ports[i].name, op->report) == 0) return i;
    return -1;
}
