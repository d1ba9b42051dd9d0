#include "tests/support/own.h"

#include "harness/util/alloc.h"

void write_scale(const char *rest) {
    char *text = xformat(SCALE_OPERATION SCALE_REFERENCE "%s", rest);
    write_file("plain.c", "void scale(int n, float alpha, const float *x, float *y) {\n"
                          "    for (int i = 0; i < n; i++) y[i] = alpha * x[i];\n}\n");
    write_file("own.ini", text);
    free(text);
}

void edit_file(const char *path, const char *old, const char *replacement) {
    const char *text = read_file(path), *found = strstr(text, old);
    REQUIRE(found, "%s lacks '%s'", path, old);
    char *edited = xformat("%.*s%s%s", (int)(found - text), text, replacement, found + strlen(old));
    write_file(path, edited);
    free(edited);
}
