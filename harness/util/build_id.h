#ifndef HARNESS_UTIL_BUILD_ID_H
#define HARNESS_UTIL_BUILD_ID_H

/* The version, and a hash of the sources that this program was built from. */
extern const char build_id[];

#endif
