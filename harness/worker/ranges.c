#include "harness/worker/ranges.h"

#include "harness/util/alloc.h"

#include <math.h>
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <string.h>

static struct {
    bool is_started;
    nvtxDomainHandle_t domain; /* NULL unless a profiler is attached */
    char *names[LEVELS];       /* NULL where none is open */
    int colour;
} ranges = {.colour = NO_COLOUR};

bool ranges_are_watched(void) {
    static const char *const levels[LEVELS] = {"operation", "case", "variant", "phase", "stage"};
    if (ranges.is_started) return ranges.domain != NULL;
    ranges.is_started = true;
    ranges.domain = nvtxDomainCreateA("gputune");
    for (uint32_t i = 0; i < LEVELS && ranges.domain; i++)
        nvtxDomainNameCategoryA(ranges.domain, i + 1, levels[i]);
    return ranges.domain != NULL;
}

/* Hues a golden angle apart, so that however many there are, neighbours differ most. */
static uint32_t argb_of(int colour) {
    static const double GOLDEN_ANGLE = 2.39996;
    uint32_t argb = 0xFF;
    for (int channel = 0; channel < 3; channel++)
        argb = argb << 8 |
               (uint32_t)(colour == NO_COLOUR
                              ? 200
                              : 165 + 85 * cos(colour * GOLDEN_ANGLE - channel * 2 * M_PI / 3));
    return argb;
}

static nvtxEventAttributes_t attributes(const char *text, uint32_t category) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .category = category,
                                   .colorType = NVTX_COLOR_ARGB,
                                   .color = argb_of(ranges.colour),
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = text};
}

void ranges_keep(range_level levels) {
    for (int i = LEVELS - 1; ranges.domain && i >= (int)levels; i--) {
        if (ranges.names[i]) nvtxDomainRangePop(ranges.domain);
        free(ranges.names[i]);
        ranges.names[i] = NULL;
    }
}

void ranges_open(range_level level, const char *name) {
    if (!ranges_are_watched()) return;
    ranges_keep(level);
    ranges.names[level] = xstrdup(name);
    const nvtxEventAttributes_t range = attributes(name, (uint32_t)level + 1);
    nvtxDomainRangePushEx(ranges.domain, &range);
}

void ranges_hold(range_level level, const char *name, int colour) {
    if (ranges.names[level] && strcmp(ranges.names[level], name) == 0) return;
    ranges.colour = colour;
    ranges_open(level, name);
}

void ranges_mark(const char *text) {
    if (!ranges_are_watched()) return;
    const nvtxEventAttributes_t mark = attributes(text, 0);
    nvtxDomainMarkEx(ranges.domain, &mark);
}
