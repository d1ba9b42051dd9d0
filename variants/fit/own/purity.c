#include "variants/fit/own/purity.h"

#include <gputune/random.h>

#include <link.h>
#include <stdlib.h>
#include <string.h>

/* The writable segment of the library that holds `inside`. */
typedef struct segment {
    uintptr_t inside;
    const void *start;
    size_t bytes;
} segment;

static int find_segment(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size;
    segment *found = context;
    bool is_ours = false;
    for (const ElfW(Phdr) *each = library->dlpi_phdr;
         each < library->dlpi_phdr + library->dlpi_phnum; each++) {
        const uintptr_t start = library->dlpi_addr + each->p_vaddr;
        if (each->p_type != PT_LOAD) continue;
        is_ours |= found->inside - start < each->p_memsz;
        if (!(each->p_flags & PF_W)) continue;
        found->start = (const void *)start; /* NOLINT(performance-no-int-to-ptr) */
        found->bytes = each->p_memsz;
    }
    return is_ours;
}

static gt_status evaluate(const own_plain *plain, uint64_t seed, gt_error *error) {
    enum { ROWS = 8, ANY_COLUMNS = 16 };
    const int columns = plain->columns == OWN_ANY_COLUMNS ? ANY_COLUMNS
                        : plain->columns > 0              ? plain->columns
                                                          : 1;
    const size_t count = (size_t)columns * ROWS;
    double *series = malloc(count * sizeof *series);
    if (!series) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++) series[i] = 0.5 + 0.4 * gt_random_uniform(seed, i);
    own_window window;
    own_box box;
    plain->open(&(own_fits){.series = series,
                            .rows = ROWS,
                            .columns = columns,
                            .length = ROWS,
                            .step = 1,
                            .count = 1},
                0, &window, &box);
    (void)plain->value(&window, box.starts[0], &(double){0});
    free(series);
    return GT_OK;
}

gt_status own_must_be_pure(const own_plain *plain, gt_error *error) {
    segment memory = {.inside = (uintptr_t)plain};
    if (!dl_iterate_phdr(find_segment, &memory))
        return GT_FAIL(error, GT_FAILED, "its library is not among those loaded");
    GT_TRY(evaluate(plain, 1, error)); /* which may set static constants */
    void *before = malloc(memory.bytes);
    if (!before) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    memcpy(before, memory.start, memory.bytes);
    gt_status status = evaluate(plain, 2, error);
    if (status == GT_OK && memcmp(before, memory.start, memory.bytes) != 0)
        status =
            GT_FAIL(error, GT_INVALID,
                    "it changes a static or global variable, and many fits run at once. Carry "
                    "a value from row to row with STATE(name, first), and keep the rest local");
    free(before);
    return status;
}
