#include "harness/library/inputs/npz.h"

#include "harness/library/inputs/listing.h"
#include "harness/library/inputs/npy_header.h"
#include "harness/library/inputs/sparse.h"

#include <minizip/unzip.h>
#include <stdlib.h>
#include <string.h>

/* A .npy file in the archive. */
typedef struct member {
    char name[256]; /* without the extension */
    unz64_file_pos place;
    uint64_t bytes;
    bool is_readable;    /* neither encrypted, nor compressed in a way that NumPy never uses */
    unsigned char *data; /* as much as has been inflated */
} member;

typedef struct archive {
    unzFile zip;
    member *members;
    size_t count;
    double total; /* of the members' bytes */
    gt_error *error;
} archive;

/* Python stores sizes and offsets past 2 GiB in Zip64 fields, and UINT32_MAX in their usual places.
 * minizip 1.1 overlooks those fields. */
static gt_status past_minizip(const archive *a) {
    return GT_FAIL(
        a->error, GT_INVALID,
        "the file inflates past 2 GiB, which is the limit for .npz files with minizip 1.1; "
        "save each array as .npy");
}

static gt_status damaged(const archive *a) {
    return GT_FAIL(a->error, GT_INVALID, "the archive is truncated or damaged");
}

static gt_status note_member(archive *a, member *out) {
    unz_file_info64 info;
    *out = (member){0};
    if (unzGetCurrentFileInfo64(a->zip, &info, out->name, sizeof out->name - 1, NULL, 0, NULL, 0) !=
            UNZ_OK ||
        unzGetFilePos64(a->zip, &out->place) != UNZ_OK)
        return damaged(a);
    out->bytes = info.uncompressed_size;
    out->is_readable = !(info.flag & 1U) &&
                       (info.compression_method == 0 || info.compression_method == Z_DEFLATED);
    if (out->bytes == UINT32_MAX) return past_minizip(a);
    a->total += (double)out->bytes;
    char *dot = strrchr(out->name, '.');
    if (dot && strcmp(dot, ".npy") == 0) {
        *dot = '\0';
        a->count++;
    }
    return GT_OK;
}

/* The directory gives each member's size, and no more than that is ever inflated. */
static gt_status read_directory(archive *a) {
    enum { MOST_MEMBERS = 60000 };
    unz_global_info64 whole;
    if (unzGetGlobalInfo64(a->zip, &whole) != UNZ_OK) return damaged(a);
    if (whole.number_entry > MOST_MEMBERS)
        return GT_FAIL(a->error, GT_INVALID, "it holds more than %d files", MOST_MEMBERS);
    a->members = calloc(whole.number_entry + 1, sizeof *a->members);
    if (!a->members) return GT_FAIL(a->error, GT_NO_MEMORY, "out of memory");
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        if ((i ? unzGoToNextFile(a->zip) : unzGoToFirstFile(a->zip)) != UNZ_OK) return damaged(a);
        GT_TRY(note_member(a, &a->members[a->count]));
    }
    return source_check_bytes("the file inflates to", a->total, a->error);
}

/* Of two with one name, NumPy takes the last. */
static member *find(const archive *a, const char *name) {
    for (size_t i = a->count; i-- > 0;)
        if (strcmp(a->members[i].name, name) == 0) return &a->members[i];
    return NULL;
}

/* Closing a member that was read to its end verifies the checksum. */
static gt_status inflate_member(const archive *a, member *m, bool whole) {
    enum { MOST_AT_ONCE = 1 << 30 };
    const size_t bytes = whole || m->bytes < NPY_LONGEST_HEADER ? m->bytes : NPY_LONGEST_HEADER;
    if (!m->is_readable)
        return GT_FAIL(a->error, GT_INVALID,
                       "it is encrypted, or compressed by a method other than deflate");
    free(m->data);
    m->data = malloc(bytes + 1);
    if (!m->data) return GT_FAIL(a->error, GT_NO_MEMORY, "out of memory for %zu bytes", bytes);
    if (unzGoToFilePos64(a->zip, &m->place) != UNZ_OK || unzOpenCurrentFile(a->zip) != UNZ_OK)
        return a->total > INT32_MAX ? past_minizip(a) : damaged(a);
    size_t done = 0;
    for (int got = 1; done < bytes && got > 0; done += got > 0 ? (size_t)got : 0)
        got = unzReadCurrentFile(a->zip, m->data + done,
                                 bytes - done < MOST_AT_ONCE ? bytes - done : MOST_AT_ONCE);
    return unzCloseCurrentFile(a->zip) == UNZ_OK && done == bytes ? GT_OK : damaged(a);
}

static gt_status read_member(const archive *a, member *m, bool with_data, stored_array *out) {
    size_t data_offset = 0;
    GT_TRY(inflate_member(a, m, with_data));
    GT_TRY(npy_header_parse(m->data, m->bytes, out, &data_offset, a->error));
    if (with_data) npy_point_at(m->data + data_offset, out);
    return GT_OK;
}

/* One of the arrays that make up a sparse matrix. */
static gt_status read_part(const archive *a, const char *name, bool with_data, stored_array *out) {
    member *m = find(a, name);
    if (!m) return GT_FAIL(a->error, GT_INVALID, "the sparse matrix lacks its '%s'", name);
    const gt_status status = read_member(a, m, with_data, out);
    return status == GT_OK ? GT_OK : GT_CONTEXT(a->error, status, "its '%s'", name);
}

static const struct {
    const char *name, *outer, *indices;
} formats[] = {[CSR] = {"csr", "indptr", "indices"},
               [CSC] = {"csc", "indptr", "indices"},
               [COO] = {"coo", "row", "col"},
               [BSR] = {"bsr", "indptr", "indices"},
               [DIA] = {"dia", NULL, "offsets"}};

/* The member holds a string, of bytes or of UTF-32, so its letters are the bytes that are not 0. */
static gt_status read_format(const archive *a, sparse_format *out) {
    member *m = find(a, "format");
    char name[16] = "";
    size_t at = m->bytes;
    GT_TRY(inflate_member(a, m, true));
    (void)npy_header_parse(m->data, m->bytes, &(stored_array){0}, &at, NULL); /* it refuses text */
    for (size_t used = 0; at < m->bytes && used < sizeof name - 1; at++)
        if (m->data[at]) name[used++] = (char)m->data[at];
    for (*out = CSR; *out <= DIA; ++*out)
        if (strcmp(name, formats[*out].name) == 0) return GT_OK;
    return GT_FAIL(a->error, GT_INVALID, "its sparse format is not csr, csc, coo, bsr or dia");
}

static gt_status read_sparse(const archive *a, bool with_data, array_contents *out) {
    sparse_arrays parts = {0};
    stored_array shape = {0};
    int64_t sizes[2] = {0};
    GT_TRY(read_format(a, &parts.format));
    GT_TRY(read_part(a, "shape", true, &shape));
    if (stored_count(&shape) != 2 ||
        stored_read(&shape, GT_VECTOR_PAGES, 0, 2, GT_I64, sizes, NULL) != GT_OK || sizes[0] < 0 ||
        sizes[1] < 0)
        return GT_FAIL(a->error, GT_INVALID, "a sparse array must have two dimensions");
    GT_TRY(read_part(a, "data", with_data, &parts.values));
    out->is_sparse = true;
    out->array = (stored_array){.number = parts.values.number,
                                .is_complex = parts.values.is_complex,
                                .rank = 2,
                                .shape = {sizes[0], sizes[1]}};
    if (!with_data) return GT_OK;
    parts.rows = sizes[0];
    parts.columns = sizes[1];
    if (formats[parts.format].outer)
        GT_TRY(read_part(a, formats[parts.format].outer, true, &parts.outer));
    GT_TRY(read_part(a, formats[parts.format].indices, true, &parts.indices));
    return sparse_to_csr(&parts, &out->csr, a->error);
}

static gt_status list_members(const archive *a, const array_source *from) {
    listing list = {0};
    for (member *m = a->members; m < a->members + a->count; m++) {
        stored_array array = {0};
        const bool is_read = read_member(a, m, false, &array) == GT_OK;
        listing_add(&list, m->name, &array, is_read ? NULL : "not readable as numbers");
        free(m->data);
        m->data = NULL;
    }
    return listing_refuse(&list, from, a->error);
}

static gt_status read_array(archive *a, const array_source *from, bool with_data,
                            array_contents *out) {
    GT_TRY(read_directory(a));
    const bool is_sparse = find(a, "format") && find(a, "shape") && find(a, "data");
    member *m = from->name ? find(a, from->name) : a->count == 1 ? a->members : NULL;
    if (!m && is_sparse && from->name)
        return GT_FAIL(a->error, GT_INVALID,
                       "the file is one sparse matrix, which has no name: leave out ':%s'",
                       from->name);
    if (!m) return is_sparse ? read_sparse(a, with_data, out) : list_members(a, from);
    GT_TRY(read_member(a, m, with_data, &out->array));
    out->owner = m->data;
    out->release = free;
    m->data = NULL;
    return GT_OK;
}

gt_status npz_read(const array_source *from, bool with_data, array_contents *out, gt_error *error) {
    archive a = {.zip = unzOpen64(from->path), .error = error};
    if (!a.zip)
        return GT_FAIL(error, GT_INVALID,
                       "not a .npz file: it is no zip archive, or a truncated or empty one");
    const gt_status status = read_array(&a, from, with_data, out);
    (void)unzClose(a.zip); /* read errors were reported as they came */
    for (size_t i = 0; i < a.count; i++) free(a.members[i].data);
    free(a.members);
    return status;
}
