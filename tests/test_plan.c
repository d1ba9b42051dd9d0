/* The public interface, as a program that links libgputune uses it. */
#include "tests/support/shell.h"

typedef struct product {
    gt_case *spec;
    gt_candidate candidate;
    double a[4], b[4], c[4];
    gt_operand operands[3];
} product;

static void set_up(product *p, const char *variant) {
    *p = (product){.a = {1, 2, 3, 4}, .b = {5, 6, 7, 8}};
    const gt_op *op = NULL;
    OK(gt_registry_find_op(builtins(), "gemm", &op, &why));
    OK(gt_registry_find_candidate(builtins(), op, variant, &p->candidate, &why));
    OK(gt_case_create(op, &p->spec, &why));
    double *const arrays[] = {p->a, p->b, p->c};
    for (int i = 0; i < 3; i++)
        p->operands[i] = gt_dense(GT_F64, GT_HOST, 3, (int64_t[]){1, 2, 2}, arrays[i]);
}

static void multiplies_host_arrays(const char *variant) {
    product p;
    gt_plan *plan = NULL;
    set_up(&p, variant);
    OK(gt_plan_create(p.spec, &p.candidate, p.operands, NULL, &plan, &why));
    gt_case_free(p.spec);
    OK(gt_plan_run(plan, p.operands, &why));
    assert_memory_equal(p.c, ((double[]){19, 22, 43, 50}), sizeof p.c);

    /* Another call may bring other arrays. */
    p.operands[0].data[GT_VALUES] = p.b;
    p.operands[1].data[GT_VALUES] = p.a;
    OK(gt_plan_run(plan, p.operands, &why));
    assert_memory_equal(p.c, ((double[]){23, 34, 31, 46}), sizeof p.c);
    OK(gt_plan_destroy(plan, &why));
}

TEST(a_cpu_plan_multiplies_row_major) { multiplies_host_arrays("openblas"); }

TEST(gpu_plans_copy_host_arrays_on_the_default_stream) {
    need_gpu();
    static const char *const variants[] = {"tiled", "cublas-strided", "cublas-batched",
                                           "cublas-loop", "cublas-graph"};
    for (size_t i = 0; i < COUNT(variants); i++) multiplies_host_arrays(variants[i]);
}

TEST(operands_that_do_not_fit_are_refused) {
    product p;
    gt_plan *plan = NULL;
    set_up(&p, "openblas");
    p.operands[1].dtype = GT_F32;
    REFUSED(gt_plan_create(p.spec, &p.candidate, p.operands, NULL, &plan, &why), GT_INVALID,
            "one floating-point dtype");
    p.operands[1].dtype = GT_F64;
    p.operands[2].strides[1] = 3;
    REFUSED(gt_plan_create(p.spec, &p.candidate, p.operands, NULL, &plan, &why), GT_INVALID,
            "operand c must be packed");
    p.operands[2].strides[1] = 2;
    OK(gt_plan_create(p.spec, &p.candidate, p.operands, NULL, &plan, &why));
    p.operands[0].shape[0] = 2;
    REFUSED(gt_plan_run(plan, p.operands, &why), GT_INVALID, "operand a differs");
    p.operands[0].shape[0] = 1;
    p.operands[0].data[GT_VALUES] = NULL;
    REFUSED(gt_plan_run(plan, p.operands, &why), GT_INVALID, "null pointer");
    OK(gt_plan_destroy(plan, &why));
    gt_case_free(p.spec);
}

static int released;

static gt_status count_release(void *resource, gt_error *error) {
    (void)resource, (void)error;
    released++;
    return GT_OK;
}

static gt_status acquire(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, 1000, &(void *){NULL}, error));
    return gt_plan_own(plan, NULL, count_release, error);
}

static const gt_variant acquirer = {.size = sizeof(gt_variant),
                                    .name = "acquirer",
                                    .description = "",
                                    .revision = "1",
                                    .kind = GT_CPU,
                                    .flags = GT_ALLOCATES_IN_RUN,
                                    .create = acquire,
                                    .prepare = acquire,
                                    .run = acquire};

TEST(what_a_step_acquires_lasts_as_long_as_promised) {
    product p;
    gt_plan *plan = NULL;
    set_up(&p, "openblas");
    OK(gt_plan_create(p.spec, &(gt_candidate){.variant = &acquirer}, p.operands, NULL, &plan,
                      &why));
    REFUSED(gt_plan_run(plan, p.operands, &why), GT_INVALID, "not prepared");
    OK(gt_plan_prepare(plan, p.operands, &why));
    assert_int_equal(released, 0);
    OK(gt_plan_prepare(plan, p.operands, &why));
    assert_int_equal(released, 1);
    OK(gt_plan_run(plan, p.operands, &why));
    assert_int_equal(released, 2);
    assert_int_equal(gt_plan_peak_bytes(plan, GT_HOST), 3000);
    OK(gt_plan_destroy(plan, &why));
    assert_int_equal(released, 4);
    gt_case_free(p.spec);
}

TEST(the_registry_refuses_an_unsound_variant) {
    gt_registry *registry = NULL;
    OK(gt_registry_create(&registry, &why));
    gt_variant variant = acquirer;
    REFUSED(gt_registry_add_variant(registry, "gemm", &variant, &why), GT_INVALID,
            "only a naive one may");
    variant.flags = 0;
    variant.size++;
    REFUSED(gt_registry_add_variant(registry, "gemm", &variant, &why), GT_INVALID,
            "gives its size as");
    variant.size--;
    variant.name = "a:b";
    REFUSED(gt_registry_add_variant(registry, "gemm", &variant, &why), GT_INVALID,
            "cannot be a name");
    variant.name = "tiled";
    REFUSED(gt_registry_add_variant(registry, "gemm", &variant, &why), GT_INVALID, "already has");
    gt_registry_free(registry);
}

TEST(the_example_solves_its_system) {
    HOST(0, "\"$TEST_BUILD/examples/solve\" cg-cpu");
    assert_string_equal(printed, "x = 1 2 3 after 3 iterations\n");
    HOST(1, "\"$TEST_BUILD/examples/solve\" cg-device");
    HAS(complained, "cudaGetDeviceCount");
}

TEST(the_example_solves_its_system_on_the_gpu) {
    need_gpu();
    GPU(0, "\"$TEST_BUILD/examples/solve\" cg-device");
    assert_string_equal(printed, "x = 1 2 3 after 3 iterations\n");
}

RUN_TESTS(CASE(a_cpu_plan_multiplies_row_major),
          CASE(gpu_plans_copy_host_arrays_on_the_default_stream),
          CASE(operands_that_do_not_fit_are_refused),
          CASE(what_a_step_acquires_lasts_as_long_as_promised),
          CASE(the_registry_refuses_an_unsound_variant), CASE(the_example_solves_its_system),
          CASE(the_example_solves_its_system_on_the_gpu))
