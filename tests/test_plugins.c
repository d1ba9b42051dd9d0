/* Loading plugins, and kernels compiled at run time. */
#include "tests/support/shell.h"

#define BUILD_PLUGIN "cc -shared -fPIC -I$TEST_BUILD/include p.c -o p.so && "
#define HEAD "#include <gputune/gputune.h>\n"

TEST(what_is_no_plugin_of_ours_is_refused_clearly) {
    static const char *const sources[][2] = {
        {"int x;", "p.so: it is not a gputune plugin"},
        {HEAD "gt_status gt_from_the_future(void);\nstatic gt_status add(gt_registry *r, gt_error "
              "*e) { return gt_from_the_future(); }\nGT_PLUGIN(add);",
         "gt_from_the_future); rebuild it"},
        {HEAD "const gt_plugin gt_plugin_entry = {1, NULL};",
         "it was built for plugin interface 1, not 2; rebuild it"},
        {HEAD "static gt_status add(gt_registry *r, gt_error *e) { return gt_registry_add_op(r, "
              "&(gt_op){64}, e); }\nGT_PLUGIN(add);",
         "gives its size as 64"},
        {HEAD "gt_status absent(void);\nstatic gt_status add(gt_registry *r, gt_error *e) { return "
              "absent(); }\nGT_PLUGIN(add);",
         "undefined symbol: absent"},
        {HEAD "static gt_status add(gt_registry *r, gt_error *e) { return "
              "gt_registry_add_variant(r, \"gem\", NULL, e); }\nGT_PLUGIN(add);",
         "did you mean 'gemm'"},
    };
    for (size_t i = 0; i < COUNT(sources); i++) {
        write_file("p.c", sources[i][0]);
        HOST(2, BUILD_PLUGIN "gputune list --plugin p.so");
        HAS(complained, sources[i][1]);
    }
    HOST(2, "echo 'int x;' >p.c && cc -shared p.c -Wl,-soname,libgputune.so.0 -o old.so && cc "
            "-shared p.c -Wl,--no-as-needed old.so -o p.so && gputune list --plugin p.so");
    HAS(complained, "built for another release (libgputune.so.0");
    HAS(complained, "rebuild it");
    HOST(2, "gputune sweep gemm --plugin absent.so");
    HAS(complained, "absent.so: cannot open it");
}

TEST(a_plugin_adds_a_variant_to_a_built_in_operation_and_its_changes_are_noticed) {
    write_file("p.c", HEAD "static gt_status run(gt_plan *p, const gt_operand *o, gt_error *e) {\n"
                           "    *(float *)o[2].data[0] = *(float *)o[0].data[0] * *(float "
                           "*)o[1].data[0] + OFF;\n    return GT_OK;\n}\n"
                           "static const gt_variant mine = {sizeof mine, \"mine\", \"\", .kind = "
                           "GT_CPU, .run = run};\n"
                           "static gt_status add(gt_registry *r, gt_error *e) { return "
                           "gt_registry_add_variant(r, \"gemm\", &mine, e); }\nGT_PLUGIN(add);\n");
#define SWEEP "gputune sweep gemm n=1 batch=1 --plugin p.so --plugin $RIGGED --db mine.db"
    HOST(0, "cc -DOFF=1 -shared -fPIC -I$TEST_BUILD/include p.c -o p.so && " SWEEP);
    SELECTS("wrong", "mine.db", "SELECT status FROM results WHERE variant = 'mine'");
    HOST(0, "cc -DOFF=0 -shared -fPIC -I$TEST_BUILD/include p.c -o p.so && " SWEEP);
    HAS(complained, "measuring 1 whose code has changed, against");
    SELECTS("ok", "mine.db", "SELECT status FROM results WHERE variant = 'mine'");
    HOST(0, "gputune run gemm n=1 batch=1 --variant mine --plugin p.so -o c.npy");
    HAS(printed, "mine passed");
}

static const gt_variant compiled = {
    .name = "compiled",
    .params = (const gt_param[]){{"tile-size", "", (const char *const[]){"8", "999", NULL}}, {0}}};
static const char SOURCE[] = "extern \"C\" __global__ void k(int *x) { static_assert(TILE_SIZE < "
                             "99, \"tile too large\"); *x = TILE_SIZE; }";

static void compiles(int capability) {
    void *cubin = NULL;
    OK(gt_compile(&(gt_candidate){.variant = &compiled}, SOURCE, capability, &cubin, &why));
    assert_memory_equal(cubin, "\177ELF", 4);
    free(cubin);
}

TEST(a_kernel_is_compiled_once_with_its_parameters_as_macros) {
    assert_int_equal(setenv("GPUTUNE_CACHE", "new/cache", 1), 0);
    compiles(90);
    HOST(0, "ls -i new/cache >first; wc -l <first");
    assert_string_equal(printed, "1\n");
    compiles(90);
    HOST(0, "ls -i new/cache | cmp - first && echo damaged >new/cache/$(ls new/cache)");
    compiles(90);
    compiles(80);
    HOST(0, "find new/cache -size +1 -type f | wc -l");
    assert_string_equal(printed, "2\n");
    REFUSED(
        gt_compile(&(gt_candidate){&compiled, {1}}, SOURCE, 90, &(void *){NULL}, &why), GT_FAILED,
        "it does not compile: compiled(1): error: static assertion failed with \"tile too large\"");
    assert_int_equal(setenv("GPUTUNE_CACHE", "first/no/folder", 1), 0);
    compiles(90);
}

TEST(a_candidate_that_does_not_compile_is_recorded_with_the_message) {
    need_gpu();
    GPU(0, "gputune sweep rig --plugin $RIGGED --variants gpu-compiled --db c.db");
    SELECTS("size=1|ok size=2|failed", "c.db", "SELECT params, status FROM results ORDER BY 1");
    const char *reason = query("c.db", "SELECT reason FROM results WHERE NOT winner");
    HAS(reason, "too large");
}

TEST(new_refuses_a_name_that_is_taken) {
    HOST(2, "gputune new gemm");
    HAS(complained, "already an operation");
    HOST(2, "gputune new ../up");
    HAS(complained, "cannot be a name");
    HOST(2, "mkdir taken && echo mine >taken/Makefile && gputune new taken");
    assert_string_equal(read_file("taken/Makefile"), "mine\n");
}

TEST(new_works_from_the_build_too_and_is_under_100_lines) {
    HOST(0, "gputune new blend && cd blend && make -s && gputune list blend --plugin blend.so && "
            "test $(wc -l <blend.c) -lt 100");
    HAS(printed, "block = 256, 64");
}

TEST(the_new_plugin_compiles_as_cpp_and_a_lookup_observes_its_operands) {
    HOST(0, "gputune new mix && cd mix && make -s CC='g++ -x c++ -std=c++20 -pedantic -Werror' && "
            "gputune sweep mix n=10,1e5 --plugin mix.so && gputune table -o ../mix.json");
    static float arrays[3][12];
    gt_operand operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = gt_dense(GT_F32, GT_HOST, 1, (int64_t[]){12}, arrays[i]);
    gt_registry *registry = NULL;
    gt_table *table = NULL;
    gt_case *spec = NULL;
    gt_tuned *plan = NULL;
    OK(gt_registry_create_empty(&registry, &why));
    OK(gt_registry_load_plugin(registry, "mix/mix.so", &why));
    const gt_status loaded = gt_table_load(registry, "mix.json", &table, &why);
    assert_true(loaded == GT_OK || loaded == GT_MISMATCH);
    OK(gt_case_parse(registry, "mix", &spec, &why));
    OK(gt_tuned_create(registry, table, spec, operands, NULL, &plan, &why));
    assert_string_equal(gt_tuned_pick(plan)->entry, "mix n=10");
    OK(gt_tuned_destroy(plan, &why));
    gt_case_free(spec);
    gt_table_free(table);
    gt_registry_free(registry);
}

RUN_TESTS(CASE(what_is_no_plugin_of_ours_is_refused_clearly),
          CASE(a_plugin_adds_a_variant_to_a_built_in_operation_and_its_changes_are_noticed),
          CASE(a_kernel_is_compiled_once_with_its_parameters_as_macros),
          CASE(a_candidate_that_does_not_compile_is_recorded_with_the_message),
          CASE(new_refuses_a_name_that_is_taken),
          CASE(the_new_plugin_compiles_as_cpp_and_a_lookup_observes_its_operands),
          CASE(new_works_from_the_build_too_and_is_under_100_lines))
