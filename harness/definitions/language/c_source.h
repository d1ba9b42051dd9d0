/* Reads just enough of C and C++ to find names and the parameters of a function. */
#pragma once

#include "harness/library/core/pool.h"

/* An identifier, a number, a quoted literal or one other character. At the end its length is 0. */
typedef struct c_token {
    const char *at;
    size_t length;
} c_token;

/* The first at or after `text`, past blanks and comments. */
c_token c_token_at(const char *text);
static inline c_token c_token_after(c_token before) {
    return c_token_at(before.at + before.length);
}
bool c_token_is(c_token token, const char *text);
bool c_token_is_name(c_token token);

/* The bracket that matches this one, or the end. */
c_token c_token_closing(c_token opening);

bool is_c_name(const char *text);

/* Whether the name is one of the text's tokens. */
bool c_mentions(const char *text, const char *name);

/* One parameter of a function or a template. */
typedef struct c_declaration {
    const char *name; /* "" if it has none */
    const char *type; /* without qualifiers, stars or array bounds */
    int pointers;     /* an array counts as one */
    bool is_const;
} c_declaration;

enum { MOST_ARGUMENTS = 64 };

typedef struct c_declarations {
    c_declaration items[MOST_ARGUMENTS];
    int count;
} c_declarations;

/* Reads the list that starts at `opening`, a '(' or a '<', and gives the token after it. Those past
 * MOST_ARGUMENTS are left out. */
c_token c_read_declarations(pool *memory, c_token opening, c_declarations *out);

/* A file's text, with plain line ends and no BOM. */
gt_status c_read_file(pool *memory, const char *path, const char **out, gt_error *error);
