#pragma once

/* The version, and a hash of the sources that this program was built from. */
extern const char build_id[];
