/* From a config or a command line to cases. */
#include "harness/definitions/cases/cases.h"
#include "harness/definitions/config/config.h"
#include "harness/definitions/config/values.h"
#include "tests/support/shell.h"

static groups read_groups;

/* The keys of a config's cases, one to a line; NULL if it is refused. */
static const char *keys_of_file(const char *path) {
    static char *keys;
    cases list = {0};
    groups_clear(&read_groups);
    const bool read = config_read(builtins(), path, &read_groups, &why) == GT_OK &&
                      cases_expand(&read_groups, true, &list, &why) == GT_OK;
    free(keys);
    keys = NULL;
    for (size_t i = 0; read && i < list.count; i++) xappend(&keys, "%s\n", list.items[i].key);
    cases_clear(&list);
    return keys;
}

static const char *keys_of(const char *config) {
    const char *keys = keys_of_file(write_file("c.ini", config));
    REQUIRE(keys, "%s", why.message);
    return keys;
}

TEST(lists_and_ranges_expand) {
    assert_string_equal(keys_of("[a]\nop = gemm\nn = 8..24:+8, 3..4, 1e2\n"),
                        "gemm n=8\ngemm n=16\ngemm n=24\ngemm n=3\ngemm n=4\ngemm n=100\n");
    assert_string_equal(keys_of("[a]\nop = gemm\nbatch = 1..20:x4\nn = 1,2\n"),
                        "gemm n=1 batch=1\ngemm n=2 batch=1\ngemm n=1 batch=4\ngemm n=2 "
                        "batch=4\ngemm n=1 batch=16\ngemm n=2 batch=16\n");
    assert_string_equal(keys_of("[a]\nop = solve\ntol = 1e-10..1e-6:x100\n"),
                        "solve tol=1e-10\nsolve\nsolve tol=1e-6\n");
}

TEST(a_key_leaves_out_defaults_and_ignores_spelling) {
    assert_string_equal(keys_of("[a]\nop=gemm\ndtype=C64\nn=32\ncache=cold\nbatch=5e3,5000.0\n"),
                        "gemm batch=5000 dtype=c64\n");
    assert_string_equal(keys_of("[a]\nop=solve\ndtype=f32\ntol=0.0001,1e-8\n"),
                        "solve dtype=f32\nsolve dtype=f32 tol=1e-8\n");
}

TEST(reuse_changes_nothing_without_fixed_inputs) {
    assert_string_equal(keys_of("[a]\nop=gemm\nreuse=1,100\n[b]\nop=solve\nreuse=100\n"),
                        "gemm\nsolve reuse=100\n");
}

TEST(a_file_is_found_beside_the_config_and_known_by_its_content) {
    HOST(0, "mkdir -p 'sub é' && cd 'sub é' && printf '%%%%%%%%MatrixMarket matrix array real "
            "general\\n1 1\\n2\\n' >a.mtx && gzip <a.mtx >'b, c.gz' && sed s/2/3/ a.mtx >d.mtx");
    const char *keys = keys_of_file(write_file(
        "sub é/c.ini", "[a]\nop = solve\nmatrix = a.mtx, \"b, c.gz\", d.mtx\nn = 4, 8\n"));
    REQUIRE(keys, "%s", why.message);
    /* Stored in databases, so these must never change. */
    assert_string_equal(keys, "solve matrix=#642f563ed58fcac5\nsolve matrix=#857b5bba1465915f\n");
}

TEST(layout_and_comments_do_not_matter) {
    assert_string_equal(
        keys_of("\xEF\xBB\xBF; top\r\n  [ my group ] # note\r\n\tN: 4 ,8, ; why\r\n   OP = gemm # "
                "last\r\nvariants = tiled:tile=8, cublas-*\r\ntimeout = 2m\r\nseed = 7"),
        "gemm n=4\ngemm n=8\n");
    const group *section = read_groups.items;
    assert_string_equal(section->name, "my group");
    assert_int_equal(section->settings.variants.count, 2);
    assert_int_equal(section->settings.seed, 7);
    NEAR(section->settings.timeout, 120, 0);
}

TEST(the_operation_may_be_quoted_or_in_capitals) {
    assert_string_equal(keys_of("[a]\nop =\xC2\xA0\"GEMM\"\n"), "gemm\n");
}

TEST(a_long_line_is_read_whole) {
    char *config = xformat("[a]\nop = gemm\nbatch = 1");
    for (int i = 2; i <= 900; i++) xappend(&config, ", %d", i);
    const char *keys = keys_of(config);
    free(config);
    HAS(keys, "batch=899\ngemm batch=900\n");
}

TEST(a_bad_config_is_refused_with_its_line_and_cause) {
    static const char *const configs[][2] = {
        {"# nothing\n", "c.ini: it has no sections"},
        {"op = gemm\n", "c.ini:1: this comes before any section"},
        {"[a]\n[b]\nop = gemm\n", "c.ini:1: [a] names no operation"},
        {"[a\nop = gemm\n", "c.ini:1: a section starts with"},
        {"[a]\nop = gemm\n[a]\nop = gemm\n", "c.ini:3: [a] is already at c.ini:1"},
        {"[a]\nop = gemn\n", "c.ini:2: unknown operation 'gemn' (did you mean 'gemm'?)"},
        {"[a]\nop = gemm\nbacth = 3\n",
         "c.ini:3: gemm: unknown axis 'bacth' (did you mean 'batch'?)"},
        {"[a]\nop = gemm\nn = 3\nn = 4\n", "c.ini:4: n is already set on line 3"},
        {"[a]\nop = gemm\nn 3\n", "c.ini:3: expected"},
        {"[a]\nop = gemm\nn =\n", "n: no value"},
        {"[a]\nop = gemm\nn = 1,,2\n", "empty item"},
        {"[a]\nop = gemm\nbatch = 1,024\n", "batch: '1,024': commas divide a list"},
        {"[a]\nop = gemm\nbatch = 10..10,000:x10\n", "no comma in it"},
        {"[a]\nop = expm\nscale = 0,001\n", "no comma in it"},
        {"[a]\nop = gemm\nn = 257\n", "n=257: give a whole number from 1 to 256"},
        {"[a]\nop = gemm\nn = 1.5\n", "whole number"},
        {"[a]\nop = gemm\nn = nan\n", "whole number"},
        {"[a]\nop = gemm\nn = 8..4\n", "smaller value to the larger"},
        {"[a]\nop = gemm\nn = 1..4:x1\n", "never ends"},
        {"[a]\nop = gemm\nn = 1..4:+0\n", "never ends"},
        {"[a]\nop = gemm\nn = 1..\n", "write a range as"},
        {"[a]\nop = gemm\nbatch = 1..1e6\n", "more than 100000 values"},
        {"[a]\nop = gemm\nvariant = tiled\n", "did you mean 'variants'"},
        {"[a]\nop = gemm\nbatch = 1..1000\nn = 1..256\n", "256000 cases"},
        {"[a]\nop = gemm\ndtype = f16\n", "choose from: f32, f64, c64, c128"},
        {"[a]\nop = gemm\nvariants = tilde\n", "did you mean 'tiled'"},
        {"[a]\nop = gemm\nvariants = tiled:tile=7\n", "unknown tile '7'"},
        {"[a]\nop = gemm\nvariants = tiled:tyle=8\n", "unknown parameter 'tyle'"},
        {"[a]\nop = gemm\nvariants = tiled:tile=8:threads=256\n", "not allowed"},
        {"[a]\nop = gemm\ntimeout = soon\n", "timeout 'soon'"},
        {"[a]\nop = gemm\nseed = -1\n", "seed '-1'"},
        {"[a]\nop = solve\nmatrix = poison2d\n", "did you mean 'poisson2d'"},
        {"[a]\nop = solve\nmatrix = gone.mtx\n", "c.ini:3: matrix=gone.mtx: No such file"},
        {"[a]\nop = solve\nmatrix = poisson3d\nn = 2000\n", "c.ini:1: [a]: n=2000"},
    };
    for (size_t i = 0; i < COUNT(configs); i++) {
        assert_null(keys_of_file(write_file("c.ini", configs[i][0])));
        HAS(why.message, configs[i][1]);
    }
}

TEST(the_shipped_configs_are_sound) {
    HOST(0, "for config in \"$TEST_ROOT\"/configs/*.ini; do gputune sweep \"$config\" --dry-run || "
            "exit; done");
    HAS(printed, "gemm n=80 batch=5000 dtype=c64 cache=hot");
}

RUN_TESTS(CASE(lists_and_ranges_expand), CASE(a_key_leaves_out_defaults_and_ignores_spelling),
          CASE(reuse_changes_nothing_without_fixed_inputs),
          CASE(a_file_is_found_beside_the_config_and_known_by_its_content),
          CASE(layout_and_comments_do_not_matter), CASE(the_operation_may_be_quoted_or_in_capitals),
          CASE(a_long_line_is_read_whole), CASE(a_bad_config_is_refused_with_its_line_and_cause),
          CASE(the_shipped_configs_are_sound))
