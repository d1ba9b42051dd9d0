/* Machines unlike the one at hand: a cluster's limits, many cores, and Arm. */
#include "harness/library/core/cpu_name.h"
#include "harness/worker/host.h"
#include "tests/support/shell.h"

/* Slurm puts the limit on the job, and the process in a task of one of its steps. */
TEST(the_least_memory_limit_above_a_process_counts) {
    HOST(0,
         "mkdir -p fs/slurm/job_7/step_0/task_0 fs/memory/slurm/job_8/step_0 fs/other && cd fs && "
         "echo 9000 >slurm/memory.max && echo 4000 >slurm/job_7/memory.max && "
         "echo max >slurm/job_7/step_0/task_0/memory.max && echo 5 >other/memory.max && "
         "echo 3000 >memory/slurm/job_8/memory.limit_in_bytes && "
         "echo 9223372036854771712 >memory/slurm/job_8/step_0/memory.limit_in_bytes");
    assert_true(host_cgroup_limit(write_file("v2", "0::/slurm/job_7/step_0/task_0\n"), "fs") ==
                4000);
    assert_true(
        host_cgroup_limit(
            write_file("v1", "7:cpu,cpuacct:/other\n4:blkio,memory:/slurm/job_8/step_0\n0::/\n"),
            "fs") == 3000);
    assert_true(isinf(host_cgroup_limit(write_file("free", "0::/elsewhere\n"), "fs")));
    /* A container may see its own group as the root, under a path that is the host's. */
    assert_true(host_cgroup_limit(write_file("contained", "0::/docker/f00d\n"), "fs/other") == 5);
}

TEST(openblas_is_called_from_no_more_threads_than_it_takes) {
    HOST(0, "OMP_NUM_THREADS=224 gputune run inverse n=120 batch=900 -o /dev/null");
    LACKS(complained, "OpenBLAS");
    HAS(printed, "passed the check");
}

TEST(a_cpu_has_a_name_on_arm_too) {
    static const char *const machines[][2] = {
        {"processor\t: 0\nmodel\t\t: 143\nmodel name\t: Intel(R) Xeon(R) 8480C\n\nmodel name\t: "
         "other\n",
         "Intel(R) Xeon(R) 8480C"},
        {"processor\t: 0\nCPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: 0xd4f\n",
         "Neoverse V2"},
        {"model name\t: ARMv8 Processor rev 1 (v8l)\nCPU implementer\t: 0x41\nCPU part\t: 0xd42\n",
         "Cortex-A78AE"},
        {"processor\t: 0\nCPU implementer\t: 0x48\nCPU part\t: 0xd4f\n", "Arm CPU 0x48 0xd4f"},
    };
    for (size_t i = 0; i < COUNT(machines); i++) {
        char name[CPU_NAME_SIZE];
        cpu_name_read(write_file("cpuinfo", machines[i][0]), name);
        assert_string_equal(name, machines[i][1]);
    }
}

RUN_TESTS(CASE(the_least_memory_limit_above_a_process_counts),
          CASE(openblas_is_called_from_no_more_threads_than_it_takes),
          CASE(a_cpu_has_a_name_on_arm_too))
