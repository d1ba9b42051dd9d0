/* Interruptions, kills and disks that fail. */
#include "tests/support/shell.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOUND                                                                                      \
    "SELECT integrity_check, (SELECT count(*) FROM pragma_foreign_key_check) FROM "                \
    "pragma_integrity_check"

/* In a process group of its own, as a shell would start it. Its orphans become ours. */
static pid_t start(const char *command) {
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    const pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    assert_true(child > 0);
    setpgid(child, child);
    return child;
}

static void await_text(const char *path, const char *text) {
    for (int i = 0; access(path, F_OK) != 0 || !strstr(read_file(path), text); i++) {
        REQUIRE(i < 60000, "%s never held '%s'", path, text);
        usleep(1000);
    }
}

/* Returns how the sweep ended, once its worker has too. */
static int await_all(pid_t sweep) {
    int ending = 0;
    assert_int_equal(waitpid(sweep, &ending, 0), sweep);
    for (int i = 0; waitpid(-1, NULL, WNOHANG) >= 0; i++) {
        REQUIRE(i < 10000, "a worker is left behind");
        usleep(1000);
    }
    return ending;
}

TEST(ctrl_c_stops_cleanly_and_the_same_command_goes_on) {
    const pid_t sweep = start("exec " RIG "n=1..4 --variants slow --db c.db >c.log 2>c.err");
    await_text("c.log", "winner");
    assert_int_equal(kill(-sweep, SIGINT), 0);
    const int ending = await_all(sweep);
    assert_true(WIFEXITED(ending) && WEXITSTATUS(ending) == 130);
    HAS(read_file("c.err"), "the same command goes on");
    HOST(0, RIG "n=1..4 --variants slow --db c.db");
    HAS(printed, "(from the database)");
    SELECTS("ok|4", "c.db", "SELECT status, count(*) FROM outcomes GROUP BY 1");
}

TEST(a_worker_that_is_busy_dies_with_its_sweep) {
    const pid_t sweep =
        start("exec " RIG "inputs=logged --variants hangs --db busy.db >/dev/null 2>busy.err");
    await_text("busy.err", "filled round 0");
    usleep(100000);
    assert_int_equal(kill(sweep, SIGKILL), 0);
    await_all(sweep);
}

/* Each kill is a seeded time after one of three events, which between them cover the start, the
 * making of the database, races and commits. Every fifth starts a new database. */
TEST(fifty_kills_leave_a_sound_database_that_resumes) {
#define SWEEP RIG "n=1..40 --variants guesses,picky --db k.db"
    for (uint64_t moment = 0; moment < 50; moment++) {
        if (moment % 5 == 0) HOST(0, "rm -f k.db k.db-journal");
        unlink("k.err");
        const pid_t sweep = start("exec " SWEEP " >/dev/null 2>k.err");
        const uint64_t event = gt_random_bits(1, moment) % 4;
        if (event > 0) await_text(event == 1 ? "k.db" : "k.err", event == 1 ? "" : "] rig");
        usleep((unsigned)(gt_random_bits(2, moment) % (event == 1 ? 10000 : 60000)));
        assert_int_equal(kill(sweep, SIGKILL), 0);
        await_all(sweep);
        SELECTS("ok|0", "k.db", SOUND);
        if (moment % 5 < 4) continue;
        HOST(0, SWEEP);
        SELECTS("40|80|0", "k.db",
                "SELECT sum(won), count(*), sum(samples) - (SELECT count(*) FROM samples) FROM "
                "outcomes");
    }
}

/* A library that makes writes past $ROOM bytes of any file fail, as on a full disk. */
static void build_full_disk(void) {
    write_file(
        "full.c",
        "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <errno.h>\n#include "
        "<stdlib.h>\n#include <unistd.h>\n"
        "ssize_t pwrite64(int f, const void *b, size_t n, off64_t at) {\n"
        "    if (at + (off64_t)n > atol(getenv(\"ROOM\"))) return errno = ENOSPC, -1;\n"
        "    return ((__typeof__(&pwrite64))dlsym(RTLD_NEXT, \"pwrite64\"))(f, b, n, at);\n}\n");
    HOST(0, "cc -shared -fPIC full.c -o full.so");
}

TEST(a_full_disk_changes_nothing) {
#define FULL "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./full.so ROOM="
    build_full_disk();
    HOST(2, FULL "0 " RIG "--variants honest --db none.db");
    HAS(complained, "none.db: the disk is full");
    HOST(0, "! ls none.db*");
    HOST(0, RIG "--variants honest --db full.db && cp full.db before");
    HOST(2, FULL "0 " RIG "n=2 --variants honest --db full.db");
    HAS(complained, "full.db: the disk is full");
    HOST(0, "cmp full.db before");

    /* It fills up in the middle of a sweep. */
    HOST(2, FULL "$(wc -c <before) " RIG "n=1..60 --variants guesses --db full.db");
    HAS(complained, "what was stored before is kept");
    SELECTS("ok|0", "full.db", SOUND);
    HOST(0, RIG "n=1..60 --variants guesses --db full.db");
    SELECTS("61", "full.db", "SELECT count(*) FROM outcomes");
}

TEST(a_table_or_report_is_replaced_whole_or_not_at_all) {
    HOST(0, "mkdir out && echo old >out/t.h && echo old >out/r.html && " RIG
            "--variants honest --db whole.db");
    HOST(2, "ulimit -f 1; gputune table --db whole.db -o out/t.h");
    HAS(complained, "cannot write out/t.h");
    HOST(2, "ulimit -f 1; gputune report --db whole.db -o out/r.html");
    HOST(0, "cat out/*");
    assert_string_equal(printed, "old\nold\n");
}

/* Runs a command in a session of its own, which gets `signal` at a call that
 * tests/plugins/stop_at.c knows. Returns once all its processes have gone. */
static void interrupt(const char *settings, int signal, const char *arguments) {
    if (access("stop.so", F_OK) != 0)
        HOST(0, "cc -shared -fPIC -D_GNU_SOURCE $TEST_ROOT/tests/plugins/stop_at.c -o stop.so");
    char command[1024];
    snprintf(command, sizeof command,
             "exec setsid -w env --default-signal ASAN_OPTIONS=verify_asan_link_order=0 "
             "LD_PRELOAD=$PWD/stop.so SIGNAL=%d %s gputune %s >/dev/null 2>&1",
             signal, settings, arguments);
    const int ending = await_all(start(command));
    REQUIRE(WEXITSTATUS(ending) % 128 == signal, "%s: it ended with %#x", command,
            (unsigned)ending);
}

static const int signals[] = {SIGINT, SIGTERM, SIGKILL};

TEST(an_interrupted_write_leaves_the_old_file_and_no_other) {
    static const char *const points[] = {"STOP_AT=sync", "STOP_AT=rename",
                                         "NO_TMPFILE=1 STOP_AT=sync"};
    static const char *const commands[] = {"table --db w.db -o w/t.json",
                                           "report --db w.db -o w/r.html",
                                           "run gemm n=2 batch=2 -o w/c.npy"};
    /* A worker may outlast its program long enough to finish, so its old file is the answer too. */
    HOST(0,
         RIG "--variants honest --db w.db && gputune %s && echo old | tee w/t.json w/r.html && cp "
             "-R w was",
         commands[2]);
    for (size_t i = 0; i < COUNT(commands); i++) {
        for (size_t j = 0; j < COUNT(points) * COUNT(signals); j++) {
            interrupt(points[j / COUNT(signals)], signals[j % COUNT(signals)], commands[i]);
            HOST(0, "diff -r was w");
        }
    }
    HOST(0,
         "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./stop.so NO_TMPFILE=1 gputune %s && "
         "gputune table --db w.db --format json | cmp - w/t.json",
         commands[0]);
}

TEST(an_interrupted_merge_or_sweep_leaves_no_journal) {
    HOST(0, RIG "--variants honest --db in.db && " RIG "n=2 --variants honest --db base.db");
    static const char *const points[] = {"STOP_AT=sync", "STOP_AT=sync SKIP=3"};
    for (size_t i = 0; i < 2 * COUNT(points) * COUNT(signals); i++) {
        HOST(0, "mkdir -p m && cp base.db m/out.db");
        interrupt(points[i / 2 % 2], signals[i / 4],
                  i % 2 ? "merge -o m/out.db in.db" : "sweep gemm n=2 batch=2 --db m/out.db");
        HOST(0, "ls -A m");
        assert_string_equal(printed, "out.db\n");
        SELECTS("ok|0", "m/out.db", SOUND);
        SELECTS("1", "m/out.db", "SELECT winner FROM results WHERE case_key = 'rig n=2'");
    }
}

TEST(a_kill_leaves_nothing_in_the_compile_cache_or_the_profilers_folder) {
    write_file("a.cu", "__global__ void k() {}\n");
    write_file("nsys", "#!/bin/sh\necho raw >$TMPDIR/trace && kill -9 $PPID && exec sleep 600\n");
    HOST(0,
         "cc -shared -fPIC -I$TEST_BUILD/include $TEST_ROOT/tests/plugins/from_file.c -o p.so && "
         "chmod +x nsys && mkdir left");
    interrupt("GPUTUNE_CACHE=left STOP_AT=link", SIGKILL,
              "run gemm n=1 batch=1 --plugin p.so --variant from-file -o c.npy");
    interrupt("TMPDIR=left", SIGKILL,
              "profile gemm n=2 batch=2 --variants openblas --nsys ./nsys --db n.db");
    HOST(0, "ls -A left");
    assert_string_equal(printed, "");
}

TEST(a_database_that_was_cut_short_is_refused_unchanged) {
    HOST(2, RIG "--variants honest --db long.db && head -c 20000 long.db >cut.db && cp cut.db "
                "before && " RIG "--variants honest --db cut.db");
    HAS(complained, "cut.db is damaged");
    HOST(0, "cmp cut.db before");
}

/* Last, since root's commands keep to permissions from here on. */
TEST(a_read_only_folder_changes_nothing) {
    HOST(0, RIG "--variants honest --db locked/a.db && cp locked/a.db before && chmod a-w locked");
    if (geteuid() == 0) assert_int_equal(prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE), 0);
    HOST(2, RIG "n=2 --variants honest --db locked/a.db");
    HAS(complained, "cannot write locked/a.db: its folder takes no new files");
    HOST(2, RIG "n=2 --variants honest --db locked/b.db");
    HOST(2, "gputune table --db locked/a.db -o locked/t.json");
    HOST(0, "gputune table --db locked/a.db | grep -q honest && cmp locked/a.db before && chmod "
            "u+w locked && ls locked");
    assert_string_equal(printed, "a.db\n");
}

RUN_TESTS(CASE(ctrl_c_stops_cleanly_and_the_same_command_goes_on),
          CASE(a_worker_that_is_busy_dies_with_its_sweep),
          CASE(fifty_kills_leave_a_sound_database_that_resumes), CASE(a_full_disk_changes_nothing),
          CASE(a_table_or_report_is_replaced_whole_or_not_at_all),
          CASE(an_interrupted_write_leaves_the_old_file_and_no_other),
          CASE(an_interrupted_merge_or_sweep_leaves_no_journal),
          CASE(a_kill_leaves_nothing_in_the_compile_cache_or_the_profilers_folder),
          CASE(a_database_that_was_cut_short_is_refused_unchanged),
          CASE(a_read_only_folder_changes_nothing))
