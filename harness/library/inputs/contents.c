#include "harness/library/inputs/contents.h"

#include <gputune/matrix_market.h>

void contents_clear(array_contents *contents) {
    if (contents->owner) contents->release(contents->owner);
    gt_matrix_market_free(&contents->csr);
    *contents = (array_contents){0};
}
