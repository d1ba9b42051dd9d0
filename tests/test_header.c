/* The stand-alone header picks what the library picks. */
#include "tests/support/own.h"

#include "harness/util/alloc.h"

#include <jansson.h>

/* Writes t.h and t.json, and builds ./look, which reads lines of "OP QUERY" and gives each one's
 * entry: its place and its axes, or -1. */
static void build_lookup(const char *database) {
    write_file("look.c", "#include \"t.h\"\n#include <stdio.h>\nint main(void) {\n"
                         "    char op[999];\n    while (fgets(op, sizeof op, stdin)) {\n"
                         "        char *query = op + strcspn(op, \" \\n\");\n"
                         "        *query++ = 0;\n"
                         "        const gputune_entry *e = gputune_lookup(op, query);\n"
                         "        printf(\"%d %s\\n\", e ? (int)(e - gputune_entries) : -1, e ? "
                         "e->axes : \"\");\n    }\n}\n");
    HOST(0,
         "gputune table --db %s -o t.h && gputune table --db %s -o t.json && cc -std=c99 -pedantic "
         "-Wall -Wextra -Wconversion -Werror look.c -lm -o look",
         database, database);
}

static void finds(const char *axes, const char *line) {
    HOST(0, "echo '%s ' | ./look", line);
    HAS(printed, axes);
}

TEST(axes_that_are_left_out_take_their_defaults) {
    write_file("c.ini",
               "[a]\nop = inverse\nn = 4\nbatch = 2\ndtype = c128\nstructure = general, hpd\n"
               "[b]\nop = inverse\nn = 8, 24\nbatch = 2\n"
               "[c]\nop = solve\nn = 4, 16\ndtype = f32, f64\nvariants = superlu, cg-cpu\n");
    HOST(0, "gputune sweep c.ini --db d.db");
    build_lookup("d.db");
    finds("n=8 batch=2 dtype=f32 structure=general", "inverse n=4");
    finds("n=24 batch=2 dtype=f32", "inverse");
    finds("dtype=c128 structure=general", "inverse DTYPE=C128");
    finds("n=16 dtype=f32 tol=0.0001", "solve dtype=f32 n=12");
    finds("n=4 dtype=f64 tol=1e-8", "solve n=5 cache=hot data=device");
    static const char *const refused[] = {"inverse structure=hpd", "inverse dtype=f64",
                                          "solve tol=1e-9",        "inverse cache=warm",
                                          "inverse n=many",        "inverse size=8"};
    for (size_t i = 0; i < COUNT(refused); i++) finds("-1", refused[i]);
}

TEST(a_plugins_defaults_hold_without_the_plugin) {
    HOST(0, "gputune new blend && make -sC blend && gputune sweep blend n=10,2e5,2e7 --plugin "
            "blend/blend.so --db p.db");
    build_lookup("p.db");
    finds("n=200000 ", "blend");

    /* Version 1 kept no defaults, so there they are read from the cases' keys. */
    HOST(0, "gputune sweep blend --plugin blend/blend.so --db p.db");
    query("p.db", "UPDATE cases SET axes = NULL");
    build_lookup("p.db");
    finds("n=1000000 ", "blend cache=hot");
}

/* Sweeps a variant with these conditions at the given sizes, through a merge. */
static void sweep_with(const char *conditions, const char *sizes) {
    char *rest = xformat("[variant mine]\nsource = plain.c\nparam.STEP = 4\n%s\n"
                         "call = scale(n, alpha, x, y)\n[sizes]\nn = %s\n",
                         conditions, sizes);
    write_scale(rest);
    free(rest);
    HOST(0, "rm -f all.db; " FRESH_OWN " --variants mine && gputune merge -o all.db own.db");
    build_lookup("all.db");
}

TEST(a_winner_is_not_given_for_a_size_that_its_conditions_rule_out) {
    sweep_with("require = n % STEP == 0\nrequire = x.size < 1000", "8, 400");
    finds("n=8 ", "scale n=12");
    finds("n=400 ", "scale n=996");
    finds("-1", "scale n=10");
    finds("-1", "scale n=1000");
}

/* The sweep itself says at which sizes each condition holds. */
TEST(conditions_mean_what_they_do_in_a_sweep) {
    static const char *const conditions[] = {
        "n / STEP * STEP == n || n / 8.0 > 2.3 && n != 21",
        "(n & (n - 1)) == 0 || (n | 1) == 7 || (n ^ 5) == 14 || ~n == -20",
        "ceil_div(n, 5) - (n >> 2) >= 0 && (1 << n) <= 1e6 && !(-n / 3 == -2)",
        "n == 7 ? 0 : 20 / (n - 7) < 3 && min(n, 20) + max(n, 5) < 41",
        "(int)sqrt(n) * 2 >= floor(n / alpha) && ceil(log2(n)) != 3 || pow(n, 2) == 400",
        "abs(10 - y.rows) > 3 && (double)n / 2 != 1.5 && x.size * sizeof(f64) < 160"};
    for (size_t i = 0; i < COUNT(conditions); i++) {
        char *line = xformat("require = STEP > 0 && (%s)", conditions[i]);
        sweep_with(line, "16");
        free(line);
        HOST(0, "seq -f 'scale n=%%g ' 24 | ./look | grep -nv '^-1' | cut -d: -f1 | xargs printf ' "
                "%%s'");
        char *found = xstrdup(printed);
        HOST(0,
             "gputune sweep scale n=1..24:+1 --plugin own.ini --variants mine --db own.db; true");
        SELECTS(found + 1, "own.db",
                "SELECT number FROM (SELECT CAST(number AS INT) AS number FROM results JOIN "
                "case_values USING (case_id) WHERE name = 'n' AND status = 'ok') ORDER BY 1");
        assert_true(strlen(found) > 12 && strlen(found) < 60);
        free(found);
    }
}

/* Nothing says how a built-in operation's operands follow from its axes. */
TEST(a_condition_that_cannot_be_evaluated_holds_only_where_it_was_swept) {
    write_file("g.c", "void g(long n, const float *a, const float *b, float *c) {\n"
                      "    for (long i = 0; i < n; i++) c[i] = a[i] * b[i];\n}\n");
    write_file("g.ini", "[variant mine]\noperation = gemm\nsource = g.c\n"
                        "require = a.size == batch\ncall = g(batch, a, b, c)\n");
    HOST(0, "gputune sweep gemm n=1 batch=8 --plugin g.ini --variants mine --db g.db");
    build_lookup("g.db");
    finds("n=1 batch=8", "gemm n=1 batch=8");
    finds("-1", "gemm n=2 batch=8");
}

static double uniform(void) {
    static uint64_t draws;
    return (double)(gt_random_bits(7, draws++) >> 11) * 0x1p-53;
}

/* Often a power of two from the entry's, so that there are ties. */
static double scaled(double value) {
    return value * exp2(uniform() < 0.5 ? floor(5 * uniform()) - 2 : 6 * uniform() - 3);
}

/* A generator ignores the axes of others, as a grid does `per_row`. A header cannot tell which. */
static bool applies(const gt_case *spec, const char *axis) {
    gt_case *settled = NULL;
    OK(gt_case_copy(spec, &settled, &why));
    const bool is_kept = gt_case_settle(settled, NULL) != GT_OK || gt_case_text(settled, axis);
    gt_case_free(settled);
    return is_kept;
}

/* A query near an entry, with some axes and features left out. */
static char *draw_query(json_t *entry, gt_case **spec, gt_metrics *features) {
    char *text = xstrdup(json_string_value(json_object_get(entry, "op")));
    OK(gt_case_parse(builtins(), text, spec, &why));
    const gt_axis *axis = NULL;
    for (int i = 0; (axis = gt_case_axis(*spec, i)); i++) {
        const json_t *own = json_object_get(json_object_get(entry, "axes"), axis->name);
        int choices = 0;
        while (axis->choices && axis->choices[choices]) choices++;
        if (!own || uniform() < 0.4) continue;
        const double number = scaled(json_number_value(own));
        if (json_is_number(own))
            OK(gt_case_set_number(*spec, axis->name,
                                  axis->type == GT_AXIS_REAL ? number : ceil(number), &why));
        else if (choices)
            OK(gt_case_set(*spec, axis->name, axis->choices[(int)(choices * uniform())], &why));
        if (gt_case_is_set(*spec, axis->name) && applies(*spec, axis->name))
            xappend(&text, " %s=%s", axis->name, gt_case_text(*spec, axis->name));
    }
    const char *name = NULL;
    json_t *value = NULL;
    const double share = uniform() * 2;
    json_object_foreach(json_object_get(entry, "features"), name, value) {
        if (uniform() > share) continue;
        gt_metrics_set(features, name, scaled(json_number_value(value)));
        xappend(&text, " %s=%.17g", name, gt_metrics_get(features, name));
    }
    return text;
}

TEST(it_agrees_with_the_library_on_a_shipped_table) {
    /* Some entries are given other choices, so that a lookup has several to weigh. */
    HOST(0, "xz -dc $TEST_ROOT/results/h100.db.xz >h100.db");
    query("h100.db",
          "UPDATE case_values SET text = 'hot' WHERE name = 'cache' AND case_id %% 5 = 0;"
          "UPDATE case_values SET text = 'host' WHERE name = 'data' AND case_id %% 11 = 0");
    build_lookup("h100.db");
    gt_table *table = NULL;
    const gt_status loaded = gt_table_load(builtins(), "t.json", &table, &why);
    assert_true(loaded == GT_OK || loaded == GT_MISMATCH);
    json_t *document = json_load_file("t.json", 0, NULL),
           *entries = json_object_get(document, "entries");
    char *queries = NULL;
    strings keys = {0};
    for (size_t i = 0; i < 10 * json_array_size(entries); i++) {
        gt_case *spec = NULL;
        gt_metrics features = {0};
        gt_pick pick;
        char *text = draw_query(json_array_get(entries, i / 10), &spec, &features);
        if (gt_case_settle(spec, NULL) == GT_OK) {
            xappend(&queries, "%s \n", text);
            strings_add(&keys,
                        gt_table_lookup(table, spec, &features, &pick, 1) ? pick.entry : "none");
        }
        gt_case_free(spec);
        free(text);
    }
    assert_true(keys.count > 1000);
    HOST(0, "./look <%s | cut -d' ' -f1", write_file("queries", queries));
    char *answers = printed, *lines = queries;
    for (size_t i = 0; i < keys.count; i++) {
        const long place = strtol(answers, &answers, 10);
        const char *line = strsep(&lines, "\n"),
                   *key = place < 0 ? "none"
                                    : json_string_value(json_object_get(
                                          json_array_get(entries, (size_t)place), "key"));
        REQUIRE(strcmp(key, keys.items[i]) == 0, "%s: the header has '%s', and the library '%s'",
                line, key, keys.items[i]);
    }
    strings_clear(&keys);
    free(queries);
    json_decref(document);
    gt_table_free(table);
}

RUN_TESTS(CASE(axes_that_are_left_out_take_their_defaults),
          CASE(a_plugins_defaults_hold_without_the_plugin),
          CASE(a_winner_is_not_given_for_a_size_that_its_conditions_rule_out),
          CASE(conditions_mean_what_they_do_in_a_sweep),
          CASE(a_condition_that_cannot_be_evaluated_holds_only_where_it_was_swept),
          CASE(it_agrees_with_the_library_on_a_shipped_table))
