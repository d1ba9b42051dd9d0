#include "harness/library/core/pointers.h"

/* The device loads a complex number in one piece, and the host in two. */
static size_t alignment_of(const gt_operand *operand, gt_part part) {
    if (part != GT_VALUES) return sizeof(int32_t);
    const bool in_halves = operand->home == GT_HOST && gt_dtype_is_complex(operand->dtype);
    return gt_dtype_size(operand->dtype) / (in_halves ? 2 : 1);
}

gt_status check_pointers(const gt_operand *operand, const char *name, gt_error *error) {
    for (int part = 0; part < GT_PARTS; part++) {
        if (gt_operand_part_bytes(operand, part) == 0) continue;
        if (!operand->data[part])
            return GT_FAIL(error, GT_INVALID, "operand %s has a null pointer", name);
        if ((uintptr_t)operand->data[part] % alignment_of(operand, part) != 0)
            return GT_FAIL(error, GT_INVALID, "operand %s must be aligned to %zu bytes", name,
                           alignment_of(operand, part));
    }
    return GT_OK;
}

typedef struct extent {
    uintptr_t start, end;
    int operand;
} extent;

static bool is_written(const gt_port *port) {
    return port->role == GT_OUTPUT || port->role == GT_IN_PLACE;
}

gt_status check_overlaps(const gt_port *ports, int count, const gt_operand *operands,
                         gt_error *error) {
    /* The host and the device share one range of addresses, so the home does not matter. */
    extent arrays[GT_MAX_OPERANDS * GT_PARTS], *end = arrays;
    for (int i = 0; i < count; i++) {
        for (int part = 0; part < GT_PARTS; part++) {
            const uintptr_t start = (uintptr_t)operands[i].data[part];
            const size_t bytes = gt_operand_part_bytes(&operands[i], part);
            if (bytes) *end++ = (extent){start, start + bytes, i};
        }
    }
    for (const extent *written = arrays; written < end; written++)
        for (const extent *other = arrays; other < end && is_written(&ports[written->operand]);
             other++)
            if (other != written && other->start < written->end && written->start < other->end)
                return GT_FAIL(error, GT_INVALID,
                               "operand %s is written, and overlaps %s: give it memory of its own",
                               ports[written->operand].name, ports[other->operand].name);
    return GT_OK;
}
