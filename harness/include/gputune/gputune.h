/* All of libgputune. */
#ifndef GPUTUNE_GPUTUNE_H
#define GPUTUNE_GPUTUNE_H

#include <gputune/array_file.h>
#include <gputune/compile.h>
#include <gputune/matrix_market.h>
#include <gputune/npy.h>
#include <gputune/plan.h>
#include <gputune/plugin.h>
#include <gputune/random.h>
#include <gputune/registry.h>
#include <gputune/text.h>
#include <gputune/tuned.h>

#endif
