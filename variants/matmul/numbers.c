#include "variants/matmul/numbers.h"

void decoder_start(decoder *out, gt_dtype dtype) {
    out->size = (int)gt_dtype_size(dtype);
    for (int code = 0; out->size <= 2 && code < 1 << 8 * out->size; code++)
        out->by_code[code] = (float)gt_element_at(&(uint16_t){(uint16_t)code}, dtype, 0);
}
