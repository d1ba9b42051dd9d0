/* `--device all`: a process for each GPU. */
#include "harness/drivers/sweep/multi_gpu.h"
#include "harness/util/process_pool.h"
#include "tests/support/shell.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

TEST(each_model_gets_every_case_and_its_cards_share_them) {
    const gpu_list gpus = {4, {0, 1, 0, 0}};
    static const shard expected[] = {{0, 3}, {0, 1}, {1, 3}, {2, 3}};
    for (int i = 0; i < gpus.count; i++) {
        assert_int_equal(multi_gpu_share(&gpus, i).index, expected[i].index);
        assert_int_equal(multi_gpu_share(&gpus, i).count, expected[i].count);
    }
}

/* Each letter is a job: it passes, has a case with no correct candidate, or is killed. */
static gt_status act(int index, void *script, gt_error *error) {
    const char part = ((const char *)script)[index];
    if (part == 'k') raise(SIGKILL);
    printf("one\ntwo\n");
    return part == 'w' ? GT_FAIL(error, GT_WRONG, "it is wrong") : GT_OK;
}

static gt_status perform(const char *script) {
    const int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO),
              log = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    fflush(NULL);
    assert_true(dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0);
    const gt_status status =
        process_pool_run((int)strlen(script), "GPU", act, (void *)script, &why);
    assert_true(dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
    assert_int_equal(close(out) | close(err) | close(log), 0);
    return status;
}

TEST(one_job_that_fails_stops_no_other_and_is_named) {
    OK(perform("pp"));
    HAS(read_file("log"), "GPU 1: one\nGPU 1: two\n");
    assert_int_equal(perform("pwp"), GT_WRONG);
    HAS(why.message, "no correct candidate on GPU 1");
    HAS(read_file("log"), "GPU 1: it is wrong\n");
    assert_int_equal(perform("kwpk"), GT_FAILED);
    HAS(why.message, "GPU 0, GPU 3 did not finish");
    HAS(read_file("log"), "GPU 2: two\n");
}

ON_BOTH(with_fewer_than_two_gpus_it_is_a_plain_sweep) {
    EITHER(0, "%s" RIG "n=1,2 --variants honest --device all --db %s.db",
           on_gpu ? "CUDA_VISIBLE_DEVICES=0 " : "", HOME);
    LACKS(printed, "GPU 0: ");
    SELECTS("2|1", on_gpu ? "device.db" : "host.db",
            "SELECT sum(winner), count(DISTINCT run_id) FROM results");
}

/* One card is made to look like three, of which the last is another model. */
TEST(several_gpus_sweep_into_one_database) {
    need_gpu();
    write_file(
        "three.c",
        "#define _GNU_SOURCE\n#include <cuda_runtime_api.h>\n#include <dlfcn.h>\n#include "
        "<string.h>\n"
        "#define QUOTED(name) #name\n#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, "
        "QUOTED(name)))\n"
        "static int chosen;\n"
        "cudaError_t cudaGetDeviceCount(int *count) { *count = 3; return cudaSuccess; }\n"
        "cudaError_t cudaSetDevice(int index) { chosen = index; return REAL(cudaSetDevice)(0); }\n"
        "cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *out, int index) {\n"
        "    const cudaError_t code = REAL(cudaGetDeviceProperties)(out, 0);\n"
        "    if (index == 2 || chosen == 2) strcpy(out->name, \"Other\");\n"
        "    return code;\n}\n");
#define THREE "LD_PRELOAD=./three.so " RIG "n=1..4 --device all --db three.db "
    GPU(0, "cc -shared -fPIC -I$CUDA_INCLUDE three.c -o three.so && " THREE
           "--variants gpu-honest,gpu-fault");
    HAS(printed, "GPU 1: rig n=2\nGPU 1:   winner gpu-honest");
    SELECTS("0|2 0|2 1|4", "three.db",
            "SELECT device = 'Other', sum(winner) FROM results GROUP BY run_id ORDER BY 1");
    GPU(1, THREE "--variants gpu-fault --seed 2 inputs=logged");
    HAS(complained, "no correct candidate on GPU 0, GPU 1, GPU 2");
    GPU(2, THREE "--refine 1");
    HAS(complained, "refine with --device N");
}

RUN_TESTS(CASE(each_model_gets_every_case_and_its_cards_share_them),
          CASE(one_job_that_fails_stops_no_other_and_is_named),
          BOTH(with_fewer_than_two_gpus_it_is_a_plain_sweep),
          CASE(several_gpus_sweep_into_one_database))
