/* How gt_compile tells the program what a variant compiled. The program names a file in this
 * environment variable, and each compilation appends a line with its source's hash. A file is used
 * because the library keeps no state, and because it outlives a worker that crashes. */
#pragma once

#define COMPILE_LOG_VARIABLE "GPUTUNE_COMPILE_LOG"
