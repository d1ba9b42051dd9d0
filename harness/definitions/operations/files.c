#include "harness/definitions/operations/files.h"

#include "harness/definitions/operations/operation.h"
#include "harness/library/inputs/stored.h"

#include <string.h>

/* The operand's dimension for MATLAB's dimension `k`: [a, b, m, n] is (m, n, b, a). */
static int from_matlab(int rank, int k) {
    return rank < 2 ? 0 : k < 2 ? rank - 2 + k : rank - 1 - k;
}

/* Puts the sizes that are not 1 in those of MATLAB's dimensions whose bits are set in `places`. Any
 * that are left over count more pages. */
static file_reading place_sizes(const gt_array_info *file, int rank, unsigned places) {
    int64_t shape[GT_MAX_RANK] = {0};
    int next = 0;
    for (int k = 0; k < rank; k++)
        shape[from_matlab(rank, k)] = places >> k & 1U ? file->squeezed[next++] : 1;
    while (next < file->squeezed_rank) shape[0] *= file->squeezed[next++];
    return (file_reading){gt_dense(file->dtype, GT_HOST, rank, shape, NULL),
                          (places & 3U) == 3U ? GT_MATRIX_PAGES : GT_VECTOR_PAGES};
}

file_readings readings_of(const array *of, const gt_array_info *file) {
    file_readings out = {0};
    if (!file->is_matlab) {
        out.of[out.count++].layout = gt_dense(file->dtype, GT_HOST, file->rank, file->shape, NULL);
        return out;
    }
    const int rank = of->rank,
              sizes = rank >= 3 && file->squeezed_rank > rank ? rank : file->squeezed_rank;
    const unsigned page = (file->shape[0] > 1 ? 1U : 0) | (file->shape[1] > 1 ? 2U : 0),
                   plain = page | ((1U << (sizes - __builtin_popcount(page))) - 1) << 2U;
    out.first_is_plain = plain < 1U << rank;
    if (out.first_is_plain) out.of[out.count++] = place_sizes(file, rank, plain);
    for (unsigned places = 0; places < 1U << rank; places++)
        if (places != plain && __builtin_popcount(places) == sizes)
            out.of[out.count++] = place_sizes(file, rank, places);

    /* (n, 1, pages) may be a matrix with a singleton in it, or else a vector on each page. */
    if (rank == 2 && sizes == 2 && (page == 1U || page == 2U))
        out.of[out.count++] =
            (file_reading){gt_dense(file->dtype, GT_HOST, 2,
                                    (int64_t[]){file->squeezed[1], file->squeezed[0]}, NULL),
                           GT_VECTOR_PAGES};
    return out;
}

static index_text say_in_matlab(const gt_operand *layout) {
    int64_t shape[GT_MAX_RANK] = {1, 1};
    for (int k = 0; k < layout->rank; k++) shape[k] = layout->shape[from_matlab(layout->rank, k)];
    return say_indices(shape, layout->rank < 2 ? 2 : layout->rank);
}

gt_status refuse_two_readings(const array *of, const char *source, const gt_array_info *file,
                              const file_reading *one, const file_reading *other, gt_error *error) {
    const bool is_square = gt_operand_same_layout(&one->layout, &other->layout);
    return GT_FAIL(
        error, GT_INVALID,
        "%s: its shape is %s, which could be read two ways for %s = %.100s (%s): as [%s], "
        "or as [%s]%s. %save it as (%s) for the first, or %s(%s) for the second",
        source, file->shape_text, of->name, of->text, of->origin,
        say_indices(one->layout.shape, one->layout.rank).text,
        say_indices(other->layout.shape, other->layout.rank).text,
        one->pages != other->pages && of->rank == 2 ? " with a page in each row" : "",
        is_square ? "S" : "Give the axes, or s", say_in_matlab(&one->layout).text,
        one->pages != other->pages && of->rank == 2 ? "transposed as " : "",
        say_in_matlab(&other->layout).text);
}

static gt_status match_matlab(const array *of, const scalar *slots, const char *source,
                              const gt_array_info *file, gt_pages *out, gt_error *error) {
    const file_readings readings = readings_of(of, file);
    const file_reading *found = NULL;
    gt_operand wanted;
    GT_TRY(array_layout(of, slots, 1, &wanted, error));
    for (const file_reading *each = readings.of; each < readings.of + readings.count; each++) {
        if (layout_must_match(of, slots, &each->layout, source, true, NULL) != GT_OK) continue;
        if (found) return refuse_two_readings(of, source, file, found, each, error);
        found = each;
        *out = each->pages;
    }
    if (found) return GT_OK;
    return GT_FAIL(
        error, GT_INVALID,
        "%s: its shape is %s, where %s = %.100s (%s) makes it %s, which in a .mat file is (%s)",
        source, file->shape_text, of->name, of->text, of->origin, say_layout(&wanted).text,
        say_in_matlab(&wanted).text);
}

gt_status array_read_open_file(const array *of, const scalar *slots, const char *source,
                               gt_array_file *file, const gt_operand *into, gt_error *error) {
    const gt_array_info *info = gt_array_file_info(file);
    gt_pages pages = GT_MATRIX_PAGES;
    if (info->is_matlab) {
        GT_TRY(match_matlab(of, slots, source, info, &pages, error));
    } else {
        const gt_operand layout =
            gt_dense(info->floating_dtype, GT_HOST, info->rank, info->shape, NULL);
        GT_TRY(layout_must_match(of, slots, &layout, source, true, error));
    }
    return gt_array_file_read(file, pages, 0, into->data[GT_VALUES] ? operand_elements(into) : 0,
                              into->dtype, into->data[GT_VALUES], error);
}

gt_status array_read_file(const array *of, const scalar *slots, const char *source,
                          const gt_operand *into, gt_error *error) {
    gt_array_file *file = NULL;
    GT_TRY(gt_array_file_open(source, &file, error));
    const gt_status status = array_read_open_file(of, slots, source, file, into, error);
    gt_array_file_close(file);
    return status;
}
