/* Runs and checks every candidate that the shipped tables name, on the case that names it, unless
 * that was read from a file.
 * `make test-tables` starts PARTS of these at once, each with its own PART. */
#include "tests/support/fixture.h"

#include <jansson.h>

static void add_choice(json_t *names, const json_t *choice) {
    const char *params = json_string_value(json_object_get(choice, "params"));
    char name[GT_CANDIDATE_NAME_SIZE];
    snprintf(name, sizeof name, "%s%s%s", json_string_value(json_object_get(choice, "variant")),
             *params ? ":" : "", params);
    assert_int_equal(json_object_set_new(names, name, json_null()), 0);
}

/* Adds a table's candidates to `cases`, which maps a case's key to a set of names. */
static void add_table(json_t *cases, const char *path) {
    json_error_t error;
    json_t *table = json_load_file(path, 0, &error), *entry = NULL, *fallback = NULL;
    REQUIRE(table, "%s: %s", path, error.text);
    size_t i = 0, j = 0;
    json_array_foreach(json_object_get(table, "entries"), i, entry) {
        char key[256];
        snprintf(key, sizeof key, "%s", json_string_value(json_object_get(entry, "key")));
        if (strchr(key, '#')) continue;
        if (strstr(key, " reuse=")) *strstr(key, " reuse=") = '\0'; /* which changes no answer */
        if (!json_object_get(cases, key))
            assert_int_equal(json_object_set_new(cases, key, json_object()), 0);
        add_choice(json_object_get(cases, key), json_object_get(entry, "winner"));
        json_array_foreach(json_object_get(entry, "fallbacks"), j, fallback)
            add_choice(json_object_get(cases, key), fallback);
    }
    json_decref(table);
}

static gt_status last_status;

static void keep_status(const fixture *b, const char *name, gt_status status,
                        const gt_verdict *verdict) {
    (void)b, (void)name, (void)verdict;
    last_status = status;
}

static long setting(const char *name) {
    const char *text = getenv(name);
    REQUIRE(text, "%s is not set", name);
    return strtol(text, NULL, 10);
}

TEST(every_candidate_of_the_shipped_tables_passes) {
    need_gpu();
    json_t *cases = json_object(), *names = NULL, *unused = NULL;
    add_table(cases, "results/h100.json");
    add_table(cases, "results/h200.json");
    const long part = setting("PART"), parts = setting("PARTS");
    const char *key = NULL, *name = NULL;
    int position = 0, tried = 0, rejected = 0;
    json_object_foreach(cases, key, names) {
        if (position++ % parts != part) continue;
        fixture *b = open_fixture("%s", key);
        json_object_foreach(names, name, unused) {
            last_status = GT_DECLINED;
            tried += try_anywhere(b, name, keep_status);
            if (last_status == GT_OK) continue;
            rejected++;
            print_message("%s, %s: %s\n", key, name, why.message);
        }
    }
    json_decref(cases);
    print_message("%d candidates ran, and %d were rejected\n", tried, rejected);
    assert_true(tried > 0 && rejected == 0);
}

RUN_TESTS(CASE(every_candidate_of_the_shipped_tables_passes))
