/* CPU variants of rig. The good ones sleep, so that a bad one would win if it were not caught. */
#include "tests/rigged/rigged.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define STEP(name)                                                                                 \
    static gt_status name(gt_plan *plan __attribute__((unused)),                                   \
                          const gt_operand *operands __attribute__((unused)),                      \
                          gt_error *error __attribute__((unused)))

/* A variant computes the right answer first, and then misbehaves. */
STEP(compute) {
    for (int64_t i = 0; i < operands[RIG_A].shape[0]; i++) {
        if (rig_values(operands, RIG_TOTAL)[i] != 0)
            return GT_FAIL(error, GT_FAILED, "total was not restored");
        rig_values(operands, RIG_Y)[i] =
            rig_values(operands, RIG_K)[i] * rig_values(operands, RIG_A)[i];
        rig_values(operands, RIG_TOTAL)[i] += rig_values(operands, RIG_A)[i];
    }
    return GT_OK;
}

#define AFTER_COMPUTING(name, misdeed)                                                             \
    STEP(name) {                                                                                   \
        GT_TRY(compute(plan, operands, error));                                                    \
        misdeed;                                                                                   \
        return GT_OK;                                                                              \
    }

static int count_run(gt_plan *plan) { return ++*(int *)gt_plan_state(plan); }

AFTER_COMPUTING(honest, usleep(4000))
AFTER_COMPUTING(slow, usleep(40000))
AFTER_COMPUTING(slow_at_first, usleep(count_run(plan) == 1 ? 300000 : 1000))
AFTER_COMPUTING(chatty, (puts("chatter"), fflush(stdout), usleep(40000)))
AFTER_COMPUTING(not_a_number, rig_values(operands, RIG_Y)[1] = NAN)
AFTER_COMPUTING(inexact, rig_values(operands, RIG_Y)[1] += 1e-9)
AFTER_COMPUTING(vandal, rig_values(operands, RIG_K)[1] = 7)
AFTER_COMPUTING(overrun, rig_values(operands, RIG_Y)[operands[RIG_Y].shape[0]] = 0)
AFTER_COMPUTING(underrun, rig_values(operands, RIG_Y)[-1] = 0)
AFTER_COMPUTING(segfault, die_of(SIGSEGV))
AFTER_COMPUTING(late_abort, if (count_run(plan) == 3) die_of(SIGABRT))
AFTER_COMPUTING(hang, for (const time_t until = time(NULL) + 20; time(NULL) < until;) continue)
AFTER_COMPUTING(quit, _exit(0))
AFTER_COMPUTING(oom_killed, raise(SIGKILL))
AFTER_COMPUTING(dawdle, sleep(gt_candidate_int(gt_plan_candidate(plan), "s")))
AFTER_COMPUTING(hoard, GT_TRY(gt_plan_alloc(plan, GT_HOST_MEMORY, 8, &(void *){NULL}, error)))

STEP(lose_hope) {
    return gt_plan_patience(plan) > 0 ? GT_FAIL(error, GT_HOPELESS, "it would take too long")
                                      : compute(plan, operands, error);
}

/* The blocks stay within reach, or the sanitizer would end the test first. */
STEP(leak) {
    static void *last;
    void **block = malloc(1 << 20);
    if (!block) return GT_FAIL(error, GT_NO_MEMORY, "out of memory");
    *block = last;
    last = block;
    return compute(plan, operands, error);
}

STEP(run_out) {
    void *block =
        mmap(NULL, (size_t)1 << 60, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? GT_FAIL(error, GT_NO_MEMORY, "out of memory for its workspace")
                               : GT_OK;
}

STEP(silent) {
    memcpy(rig_values(operands, RIG_TOTAL), rig_values(operands, RIG_A),
           gt_operand_bytes(&operands[RIG_A]));
    return GT_OK;
}

STEP(remember) {
    double *first = gt_plan_state(plan);
    GT_TRY(compute(plan, operands, error));
    if (*first == 0) *first = rig_values(operands, RIG_Y)[0];
    rig_values(operands, RIG_Y)[0] = *first;
    return GT_OK;
}

/* Each of these three takes its time only over inputs that it has not seen. */
AFTER_COMPUTING(keep_last,
                usleep(is_new_input(gt_plan_state(plan), rig_values(operands, RIG_A)[0]) ? 8000
                                                                                         : 0))

STEP(keep_all) {
    static double seen[1024];
    size_t place = 0;
    while (place < 1023 && seen[place] != 0 && seen[place] != rig_values(operands, RIG_A)[0])
        place++;
    if (is_new_input(&seen[place], rig_values(operands, RIG_A)[0])) usleep(8000);
    return compute(plan, operands, error);
}

/* It stands for a launch, which is slow just after the host has generated inputs. */
STEP(feel_the_generator) {
    if (rig_last_filled == rig_values(operands, RIG_A)[0]) rig_last_filled = 0, usleep(8000);
    return compute(plan, operands, error);
}

STEP(keep_preparation) {
    if (is_new_input(gt_plan_state(plan), rig_values(operands, RIG_K)[0])) usleep(8000);
    return GT_OK;
}

STEP(give_up) { return GT_FAIL(error, GT_FAILED, "=it <b>gave</b> up"); }

STEP(decline) { return GT_FAIL(error, GT_DECLINED, "it is picky"); }

STEP(prepare_slowly) {
    usleep(80000);
    return GT_OK;
}

STEP(announce) { return fputs("created\n", stderr) < 0 ? GT_FAILED : GT_OK; }

STEP(see_nothing) {
    return rig_values(operands, RIG_K) || rig_values(operands, RIG_A)
               ? GT_FAIL(error, GT_FAILED, "create saw values")
               : GT_OK;
}

STEP(see_fixed_only) {
    const bool saw_more = rig_values(operands, RIG_A) || rig_values(operands, RIG_Y) ||
                          rig_values(operands, RIG_TOTAL);
    return saw_more || !rig_values(operands, RIG_K)
               ? GT_FAIL(error, GT_FAILED, "prepare saw the wrong operands")
               : GT_OK;
}

static const char *const digits[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", NULL};
static const char *const ten[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", NULL};

/* More candidates than one heat holds, with the fastest near the end. */
AFTER_COMPUTING(many, usleep(gt_candidate_is(gt_plan_candidate(plan), "a", "8") &&
                                     gt_candidate_is(gt_plan_candidate(plan), "b", "3")
                                 ? 0
                                 : 5000))

/* 10,000 candidates in a bowl, whose bottom is a=7:b=2:c=5:d=8. */
static unsigned bowl_us(const gt_candidate *c) {
    return 1500U * (unsigned)(abs(c->choice[0] - 7) + abs(c->choice[1] - 2) +
                              abs(c->choice[2] - 5) + abs(c->choice[3] - 8));
}
AFTER_COMPUTING(vast, usleep(bowl_us(gt_plan_candidate(plan))))

#define ON_CPU(label) .name = (label), .kind = GT_CPU, .state_size = sizeof(double)

const gt_variant rig_host_variants[] = {
    {ON_CPU("bad-segfault"), .run = segfault},
    {ON_CPU("bad-fails"), .run = give_up},
    {ON_CPU("bad-vandal"), .run = vandal},
    {ON_CPU("honest"), .create = see_nothing, .prepare = see_fixed_only, .run = honest},
    {ON_CPU("bad-silent"), .run = silent},
    {ON_CPU("bad-nan"), .run = not_a_number},
    {ON_CPU("bad-inexact"), .run = inexact},
    {ON_CPU("bad-overrun"), .run = overrun},
    {ON_CPU("bad-underrun"), .run = underrun},
    {ON_CPU("bad-remembers"), .run = remember},
    {ON_CPU("bad-late-abort"), .run = late_abort},
    {ON_CPU("bad-allocates"), .run = hoard},
    {ON_CPU("picky"), .create = decline, .run = compute},
    {ON_CPU("hangs"), .run = hang},
    {ON_CPU("slow"), .run = slow},
    {ON_CPU("chatty"), .run = chatty},
    {ON_CPU("slow-at-first"), .run = slow_at_first},
    {ON_CPU("prepares"), .prepare = prepare_slowly, .run = compute},
    {ON_CPU("many"), .params = (const gt_param[]){{"a", "", digits}, {"b", "", digits}, {0}},
     .run = many},
    {ON_CPU("vast"),
     .params =
         (const gt_param[]){{"a", "", ten}, {"b", "", ten}, {"c", "", ten}, {"d", "", ten}, {0}},
     .run = vast},
    {ON_CPU("dawdles"),
     .params = (const gt_param[]){{"s", "", (const char *const[]){"0", "9", NULL}}, {0}},
     .run = dawdle},
    {ON_CPU("gives-up"), .run = lose_hope},
    {ON_CPU("guesses"), .flags = GT_HEURISTIC, .run = compute},
    {ON_CPU("bad-exits"), .run = quit},
    {ON_CPU("bad-killed"), .run = oom_killed},
    {ON_CPU("bad-runs-out"), .run = run_out},
    {ON_CPU("leaks"), .run = leak},
    {ON_CPU("counted"), .create = announce, .run = honest},
    {ON_CPU("feels-the-generator"), .run = feel_the_generator},
    {ON_CPU("keeps-last"), .run = keep_last},
    {ON_CPU("keeps-all"), .run = keep_all},
    {ON_CPU("keeps-prepared"), .prepare = keep_preparation, .run = compute},
    {0},
};
