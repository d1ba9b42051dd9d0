#include "tests/support/npy.h"

const char *write_raw_npy(const char *path, const char *dictionary, const void *data,
                          size_t bytes) {
    enum { HEADER = 118 };
    FILE *file = fopen(path, "we");
    REQUIRE(file, "cannot write %s", path);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER, 0, HEADER - 1, dictionary);
    REQUIRE(fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0, "cannot write %s", path);
    return path;
}

const char *write_doubles(const char *path, const char *shape, const double *values, size_t count) {
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", shape);
    return write_raw_npy(path, dictionary, values, count * sizeof *values);
}

void read_tail(const char *path, void *out, size_t bytes) {
    FILE *file = fopen(path, "re");
    REQUIRE(file && fseek(file, -(long)bytes, SEEK_END) == 0 &&
                fread(out, 1, bytes, file) == bytes && fclose(file) == 0,
            "cannot read %s", path);
}
