/* Kernels compiled at run time: an edit to a source, or to a file that it includes, makes the
 * cached binary and the stored results stale. */
#include "tests/support/shell.h"

#include "harness/util/alloc.h"

#include <elf.h>
#include <unistd.h>

#define KERNEL "\nextern \"C\" __global__ void k(int *x) { *x = VALUE; }\n"

/* Whether the binary holds `text`, where the source starts with `head` and stores TEXT. */
static bool compiles_with(const char *head, const char *text) {
    static const gt_variant variant = {.name = "k"};
    char *source = xformat("%s\n__device__ char text[] = TEXT;\n", head);
    void *cubin = NULL;
    OK(gt_compile(&(gt_candidate){.variant = &variant}, source, 90, &cubin, &why));
    const Elf64_Ehdr *elf = cubin;
    const bool has_text = memmem(cubin, elf->e_shoff, text, strlen(text)) != NULL;
    FREE_EACH(source, cubin);
    return has_text;
}

TEST(the_cache_sees_an_edit_however_the_file_is_included) {
    HOST(0, "mkdir -p in/deep && printf %%s \"$PWD\"");
    char *absolute = xformat("#include <%s/in/deep/text.h>", printed);
    write_file("in/outer.h",
               "#pragma once\n#include \"../in/outer.h\"\n#include \"deep/text.h\"\n");
    const char *const heads[] = {
        "#include \"in/deep/text.h\"",
        "#include \"in/outer.h\"",
        absolute,
        "  # /* a */ include /* b */\"in/outer.h\"",
        "#inc\\\nlude \\\r\n \"in/outer.h\"",
        "#define NAME \"in/outer.h\"\n#include NAME",
    };
    for (size_t i = 0; i < COUNT(heads); i++) {
        write_file("in/deep/text.h", "#define TEXT \"the first\"\n");
        assert_true(compiles_with(heads[i], "the first"));
        write_file("in/deep/text.h", "#define TEXT \"the later\"\n");
        REQUIRE(compiles_with(heads[i], "the later"), "a stale binary for: %s", heads[i]);
    }
    free(absolute);
}

TEST(the_cache_sees_a_file_appear_and_is_used_while_nothing_changes) {
    static const char head[] = "#if __has_include(\"extra.h\")\n#include \"extra.h\"\n#else\n"
                               "#define TEXT \"without\"\n#endif";
    assert_int_equal(setenv("GPUTUNE_CACHE", "kept", 1), 0);
    assert_true(compiles_with(head, "without"));
    write_file("extra.h", "#define TEXT \"with extra\"\n");
    assert_true(compiles_with(head, "with extra"));
    HOST(0, "touch -d 2001-01-01 kept/* && touch extra.h");
    assert_true(compiles_with(head, "with extra"));
    HOST(0, "ls kept | wc -l; find kept -type f -newermt 2002-01-01");
    assert_string_equal(printed, "2\n");
}

TEST(a_built_in_revision_covers_what_it_includes_or_embeds) {
    HOST(0, "mkdir v && echo '#  include \"near.h\"' >v/main.c && echo 'EMBED(k, \"v/k.cu\");' "
            ">v/near.c && "
            "echo '#include \"../v/near.h\"' >v/near.h && echo '#include \"far.h\"' >v/k.cu && "
            "touch far.h other.h");
    HOST(0,
         "for file in other.h other.h v/near.h v/near.c v/k.cu far.h; do echo >>$file && cat $(sh "
         "$TEST_ROOT/harness/make/reach.sh v/main.c) | cksum; done | uniq -c | cut -c7 | xargs");
    assert_string_equal(printed, "2 1 1 1 1\n");
}

/* Builds tests/plugins/from_file.c in a new folder, with the kernels that it reads. */
static void set_up(const char *folder, const char *options) {
    HOST(0,
         "mkdir -p %s/in && cd %s && cc -shared -fPIC -I$TEST_BUILD/include %s "
         "$TEST_ROOT/tests/plugins/from_file.c -o p.so && echo '#include \"value.h\"' >in/outer.h "
         "&& "
         "echo '#define VALUE 1' >in/value.h && printf '%%s' '#include \"in/outer.h\"" KERNEL
         "' | tee a.cu >b.cu",
         folder, folder, options);
    assert_int_equal(chdir(folder), 0);
}

#define SWEEP "gputune sweep gemm batch=1 --plugin p.so --variants from-file,openblas --db d.db "
#define CURRENT "SELECT case_key, variant FROM results WHERE is_current GROUP BY 1, 2 ORDER BY 1, 2"

/* Where times are close, an older one may rightly challenge the new winner. Nothing else may race.
 */
static void measures_nothing(bool on_gpu, const char *cases) {
    char *before = xstrdup(query("d.db", "SELECT sum(is_outdated) FROM outcomes"));
    EITHER(0, SWEEP "%s", cases);
    SELECTS(before, "d.db", "SELECT sum(is_outdated) FROM outcomes");
    free(before);
    LACKS(complained, "changed");
    if (!strstr(complained, "that no standing winner has beaten"))
        HAS(complained, "Measured 0 cases");
}

ON_BOTH(an_edit_to_any_source_is_measured_again_and_nothing_else_is) {
    static const char *const edits[] = {"echo '#define VALUE 2' >in/value.h", "echo >>in/outer.h",
                                        "echo '// more' >>b.cu", "echo '// other' >>a.cu"};
    set_up(HOME, on_gpu ? "-DON_GPU" : "");
    EITHER(0, SWEEP "n=1");
    for (size_t i = 0; i < COUNT(edits); i++) {
        EITHER(0, "%s && " SWEEP "n=1", edits[i]);
        HAS(complained, "measuring 2 whose code has changed");
        SELECTS("ok|2", "d.db",
                "SELECT status, count(*) FROM results WHERE variant = 'from-file' AND is_current");
        measures_nothing(on_gpu, "n=1");
    }
    assert_int_equal(chdir(".."), 0);
}

TEST(an_edit_makes_stale_the_cases_that_are_not_swept_and_a_merge_keeps_that) {
    set_up("others", "");
    HOST(0, SWEEP "n=1,2 && gputune merge -o all.db d.db && echo >>in/value.h && " SWEEP
                  "n=3 && gputune merge -o all.db d.db");
    for (int merged = 0; merged < 2; merged++)
        SELECTS("gemm n=1 batch=1|openblas gemm n=2 batch=1|openblas gemm n=3 batch=1|from-file "
                "gemm n=3 batch=1|openblas",
                merged ? "all.db" : "d.db", CURRENT);
    assert_int_equal(chdir(".."), 0);
}

TEST(a_source_that_was_missing_or_broken_is_tried_again_once_it_is_mended) {
#define STATUSES "SELECT DISTINCT status FROM results WHERE variant = 'from-file'"
    set_up("mended", "");
    HOST(0, "mkdir away && mv *.cu in away && " SWEEP "n=1");
    SELECTS("failed", "d.db", STATUSES);
    measures_nothing(false, "n=1");
    HOST(0, "mv away/*.cu . && " SWEEP "n=1");
    SELECTS("2", "d.db", "SELECT count(*) FROM results WHERE reason LIKE '%%in/outer.h%%'");
    HOST(0, "mv away/in . && " SWEEP "n=1");
    SELECTS("ok", "d.db", STATUSES);
    assert_int_equal(chdir(".."), 0);
}

TEST(a_plugin_that_compiles_once_in_a_process_is_covered_too) {
    set_up("once", "-DONCE");
    HOST(0, SWEEP "n=1 && " SWEEP "n=2");
    measures_nothing(false, "n=1,2");
    for (int edit = 0; edit < 2; edit++) {
        HOST(0, "echo >>in/value.h && " SWEEP "n=1");
        HAS(complained, "measuring 2 whose code has changed");
    }
    assert_int_equal(chdir(".."), 0);
}

/* As the migration from version 1 leaves them. */
TEST(outcomes_with_unknown_sources_are_measured_again_only_if_they_compile) {
    set_up("unknown", "");
    HOST(0, SWEEP "n=1 && " RIG "--variants honest --db d.db");
    query("d.db", "UPDATE outcomes SET sources = 'unknown'");
    HOST(0, SWEEP "n=1 --plugin $RIGGED");
    HAS(complained, "measuring 2 whose code has changed");
    SELECTS("1", "d.db", "SELECT is_current FROM results WHERE variant = 'honest'");
    assert_int_equal(chdir(".."), 0);
}

RUN_TESTS(CASE(the_cache_sees_an_edit_however_the_file_is_included),
          CASE(the_cache_sees_a_file_appear_and_is_used_while_nothing_changes),
          CASE(a_built_in_revision_covers_what_it_includes_or_embeds),
          BOTH(an_edit_to_any_source_is_measured_again_and_nothing_else_is),
          CASE(an_edit_makes_stale_the_cases_that_are_not_swept_and_a_merge_keeps_that),
          CASE(a_source_that_was_missing_or_broken_is_tried_again_once_it_is_mended),
          CASE(a_plugin_that_compiles_once_in_a_process_is_covered_too),
          CASE(outcomes_with_unknown_sources_are_measured_again_only_if_they_compile))
