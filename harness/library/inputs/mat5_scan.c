#include "harness/library/inputs/mat5_scan.h"

#include "harness/library/inputs/source.h"

#include <errno.h>
#include <matio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* After the header, each variable is a tag and some bytes. A tag is a type and the count of those
 * bytes. A compressed variable inflates to another tag and its bytes. */
enum { HEADER_BYTES = 128, TAG_BYTES = 8 };

typedef struct scan {
    FILE *file;
    bool big_endian, is_hdf5;
    gt_error *error;
} scan;

static uint32_t number_at(const scan *s, const unsigned char *at) {
    uint32_t number = 0;
    memcpy(&number, at, sizeof number);
    return s->big_endian ? __builtin_bswap32(number) : number;
}

/* The header ends with the version, and the letters MI, as numbers in the file's byte order. */
static gt_status read_header(scan *s) {
    unsigned char header[HEADER_BYTES] = {0};
    const bool is_whole = fread(header, sizeof header, 1, s->file) == 1;
    s->big_endian = memcmp(header + 126, "MI", 2) == 0;
    const int version = header[s->big_endian ? 124 : 125];
    s->is_hdf5 = version == 2;
    if (is_whole && (s->big_endian || memcmp(header + 126, "IM", 2) == 0) &&
        (version == 1 || version == 2))
        return GT_OK;
    return GT_FAIL(s->error, GT_INVALID,
                   "not a .mat file of version 5 to 7.3; in MATLAB or Octave, save it with -v7");
}

/* Inflates the next `stored` bytes, and gives the size that their tag claims. With `whole` it goes
 * on to the checksum, and otherwise stops there. */
static gt_status inflate_variable(const scan *s, uint32_t stored, bool whole, double *claimed) {
    unsigned char in[1 << 14], out[1 << 15], tag[TAG_BYTES] = {0};
    z_stream z = {.next_out = tag, .avail_out = sizeof tag};
    int code = inflateInit(&z);
    while (code == Z_OK && (z.total_out < TAG_BYTES ||
                            (whole && z.total_out <= 2UL * TAG_BYTES + number_at(s, tag + 4)))) {
        if (z.avail_in == 0) {
            z.avail_in = (uInt)fread(in, 1, stored < sizeof in ? stored : sizeof in, s->file);
            z.next_in = in;
            stored -= z.avail_in;
        }
        if (z.avail_out == 0) z.next_out = out, z.avail_out = sizeof out;
        code = inflate(&z, Z_NO_FLUSH);
    }
    (void)inflateEnd(&z); /* it only frees */
    *claimed = number_at(s, tag + 4);
    if (code == Z_STREAM_END || (code == Z_OK && !whole)) return GT_OK;
    return GT_FAIL(s->error, GT_INVALID,
                   "the file is damaged: a variable does not inflate as it should");
}

static gt_status scan_variables(const scan *s, int verified) {
    struct stat info;
    double total = 0;
    if (fstat(fileno(s->file), &info) != 0)
        return GT_FAIL(s->error, GT_INVALID, "cannot read it: %s", strerror(errno));
    for (off_t at = HEADER_BYTES, index = 0; at < info.st_size; index++) {
        unsigned char tag[TAG_BYTES] = {0};
        const bool has_tag =
            fseeko(s->file, at, SEEK_SET) == 0 && fread(tag, sizeof tag, 1, s->file) == 1;
        const uint32_t type = number_at(s, tag), stored = number_at(s, tag + 4);
        double bytes = stored;
        at += TAG_BYTES + (off_t)stored;
        if (!has_tag || at > info.st_size || (type != MAT_T_COMPRESSED && type != MAT_T_MATRIX))
            return GT_FAIL(s->error, GT_INVALID, "the file is truncated or damaged");
        if (type == MAT_T_COMPRESSED)
            GT_TRY(inflate_variable(s, stored, index == verified, &bytes));
        total += bytes;
    }
    return source_check_bytes("the file inflates to", total, s->error);
}

static gt_status scan_file(const char *path, int verified, bool *is_hdf5, gt_error *error) {
    scan s = {.file = fopen(path, "rbe"), .error = error};
    if (!s.file) return GT_FAIL(error, GT_INVALID, "cannot open it: %s", strerror(errno));
    gt_status status = read_header(&s);
    if (status == GT_OK && !s.is_hdf5) status = scan_variables(&s, verified);
    *is_hdf5 = s.is_hdf5;
    fclose(s.file);
    return status;
}

gt_status mat_check_file(const char *path, bool *is_hdf5, gt_error *error) {
    return scan_file(path, -1, is_hdf5, error);
}

gt_status mat_check_variable(const char *path, int index, gt_error *error) {
    return scan_file(path, index, &(bool){0}, error);
}
