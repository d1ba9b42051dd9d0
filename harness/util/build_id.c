#include "harness/util/build_id.h"

#include <gputune/status.h>

const char build_id[] = GT_VERSION "+" BUILD_ID;
