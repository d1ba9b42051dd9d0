/* Operands on the host of a GPU variant: the threads that copy them, the chunks that they are
 * staged in, and the slices that overlap the copies with the work. */
#include "harness/library/core/copy_threads.h"
#include "kernels/measure/pause.h"
#include "tests/support/fixture.h"

#include <dirent.h>
#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20, MARGIN = 64, UNTOUCHED = 0x5a };

/* No two words are alike, nor are they from one key to the next, so a misplaced chunk shows. */
static void fill_words(void *memory, size_t bytes, uint32_t key) {
    for (size_t i = 0; i < bytes / 4; i++)
        ((uint32_t *)memory)[i] = (uint32_t)i * 0x9e3779b1U + key;
}

static bool is_untouched(const char *memory, size_t bytes) {
    return memory[0] == UNTOUCHED && memcmp(memory, memory + 1, bytes - 1) == 0;
}

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (const struct dirent *each = NULL; (each = readdir(tasks));)
        count += each->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* The kernel lists a thread for a moment after it has been joined. */
static void must_come_back_to(int threads) {
    for (int i = 0; i < 1000 && thread_count() > threads; i++) usleep(1000);
    assert_int_equal(thread_count(), threads);
}

static bool copies_exactly(copy_threads *threads, size_t bytes, size_t offset, uint32_t key) {
    static _Alignas(MARGIN) char from[MIB + 4 * MARGIN], to[sizeof from];
    char *start = to + MARGIN + offset;
    fill_words(from, bytes + MARGIN, key);
    memset(to, UNTOUCHED, bytes + offset + MARGIN + MARGIN);
    if (key % 2) copy_threads_expect(threads, bytes);
    copy_threads_copy(threads, start, from + offset / 2, bytes);
    return memcmp(start, from + offset / 2, bytes) == 0 && is_untouched(to, MARGIN + offset) &&
           is_untouched(start + bytes, MARGIN);
}

TEST(threads_copy_every_byte_and_no_more_whether_awake_or_asleep) {
    const int before = thread_count();
    for (int count = 1; count <= 5; count += 2) {
        resources owned = {0};
        copy_threads *threads = NULL;
        OK(copy_threads_create(&owned, count, &threads, &why));
        assert_int_equal(thread_count(), before + count - 1);
        for (uint32_t turn = 0; turn < 3 * 33 * 4; turn++) {
            const size_t bytes = (size_t)(turn / 3 % 33) * 32 * KIB + turn % 3 - (turn % 99 > 2);
            REQUIRE(copies_exactly(threads, bytes, turn % MARGIN, turn), "%zu bytes", bytes);
            if (turn % 50 == 0) usleep(5000);
        }
        OK(resources_unwind(&owned, 0, &why));
        must_come_back_to(before);
    }
}

TEST(a_forked_child_copies_and_cleans_up_without_the_threads) {
    resources owned = {0};
    copy_threads *threads = NULL;
    OK(copy_threads_create(&owned, 4, &threads, &why));
    assert_true(copies_exactly(threads, MIB, 0, 1));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(!copies_exactly(threads, MIB, 0, 2) || resources_unwind(&owned, 0, NULL) != GT_OK);
    }
    int ending = -1;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
    assert_true(copies_exactly(threads, MIB, 0, 3));
    OK(resources_unwind(&owned, 0, &why));
}

/* An operation that only moves words, so that every one of them can be checked. A run moves `kept`
 * to `out`, and then `in` to `kept`. */
enum { FIXED, IN, KEPT, OUT, OPERANDS };

static const gt_op shift_op = {.size = sizeof(gt_op),
                               .name = "shift",
                               .axes = (const gt_axis[]){{0}},
                               .ports = (const gt_port[]){{"fixed", GT_FIXED, ""},
                                                          {"in", GT_VARYING, ""},
                                                          {"kept", GT_IN_PLACE, ""},
                                                          {"out", GT_OUTPUT, ""},
                                                          {0}}};

typedef enum placement { PAGEABLE, PINNED, ON_DEVICE } placement;

typedef struct shift {
    int64_t members, width; /* of each operand, in words */
    placement places[OPERANDS];
    unsigned flags;
    double pause_s; /* before each call's work, which a copy that did not wait would overtake */
    int failing_call;
    cudaStream_t stream;

    gt_variant variant;
    gt_plan *plan;
    size_t bytes;
    gt_operand operands[OPERANDS];
    char *blocks[OPERANDS], *words, *found;
    const void *fixed; /* as the variant sees it */
    int calls;
    int64_t members_seen;
} shift;

static gt_status shift_run(gt_plan *plan, const gt_operand *view, gt_error *error) {
    shift *s = gt_plan_candidate(plan)->variant->context;
    if (++s->calls == s->failing_call) return GT_FAIL(error, GT_FAILED, "as planned");
    if (view[FIXED].shape[0] != s->members) return GT_FAIL(error, GT_WRONG, "fixed is cut");
    s->fixed = view[FIXED].data[GT_VALUES];
    s->members_seen += view[IN].shape[0];
    GT_TRY_CUDA(pause_launch(s->pause_s, s->stream), error);
    for (int to = OUT; to > IN; to--)
        GT_TRY_CUDA(cudaMemcpyAsync(view[to].data[GT_VALUES], view[to - 1].data[GT_VALUES],
                                    gt_operand_bytes(&view[to]), cudaMemcpyDeviceToDevice,
                                    s->stream),
                    error);
    return GT_OK;
}

static char *values_of(const shift *s, int i) { return s->operands[i].data[GT_VALUES]; }

static void shift_open(shift *s) {
    s->bytes = 4 * (size_t)(s->members * s->width);
    s->words = malloc(s->bytes);
    s->found = malloc(s->bytes);
    for (int i = 0; i < OPERANDS; i++) {
        const size_t room = s->bytes + MARGIN + MARGIN;
        if (s->places[i] == PAGEABLE) s->blocks[i] = malloc(room);
        if (s->places[i] == PINNED) CUDA(cudaMallocHost((void **)&s->blocks[i], room));
        if (s->places[i] == ON_DEVICE) CUDA(cudaMalloc((void **)&s->blocks[i], room));
        if (s->places[i] != ON_DEVICE) memset(s->blocks[i], UNTOUCHED, room);
        s->operands[i] = gt_dense(GT_I32, s->places[i] == ON_DEVICE ? GT_DEVICE : GT_HOST, 2,
                                  (int64_t[]){s->members, s->width}, s->blocks[i] + MARGIN);
    }
    s->variant = (gt_variant){
        .name = "shift", .kind = GT_CUSTOM, .flags = s->flags, .run = shift_run, .context = s};
    gt_case *spec = NULL;
    OK(gt_case_create(&shift_op, &spec, &why));
    OK(gt_plan_create(spec, &(gt_candidate){.variant = &s->variant}, s->operands, s->stream,
                      &s->plan, &why));
    gt_case_free(spec);
}

static void shift_close(shift *s) {
    OK(gt_plan_destroy(s->plan, &why));
    for (int i = 0; i < OPERANDS; i++) {
        if (s->places[i] == ON_DEVICE) {
            CUDA(cudaFree(s->blocks[i]));
            continue;
        }
        assert_true(is_untouched(s->blocks[i], MARGIN));
        assert_true(is_untouched(values_of(s, i) + s->bytes, MARGIN));
        if (s->places[i] == PINNED) CUDA(cudaFreeHost(s->blocks[i]));
        if (s->places[i] == PAGEABLE) free(s->blocks[i]);
    }
    free(s->words);
    free(s->found);
}

static bool put(const shift *s, int i, uint32_t key) {
    fill_words(s->places[i] == ON_DEVICE ? s->words : values_of(s, i), s->bytes, key);
    return s->places[i] != ON_DEVICE ||
           cudaMemcpyAsync(values_of(s, i), s->words, s->bytes, cudaMemcpyHostToDevice,
                           s->stream) == cudaSuccess;
}

/* What is on the host is read with no wait, and from its end, which arrives last. */
static bool holds(const shift *s, const char *values, bool on_device, uint32_t key) {
    uint32_t last = 0;
    if (on_device && (cudaMemcpyAsync(s->found, values, s->bytes, cudaMemcpyDeviceToHost,
                                      s->stream) != cudaSuccess ||
                      cudaStreamSynchronize(s->stream) != cudaSuccess))
        return false;
    const char *found = on_device ? s->found : values;
    memcpy(&last, found + s->bytes - 4, 4);
    fill_words(s->words, s->bytes, key);
    return memcmp(&last, s->words + s->bytes - 4, 4) == 0 && memcmp(found, s->words, s->bytes) == 0;
}

/* It does not assert, so any thread may call it. Inputs are spoilt as soon as the run returns. */
static bool shifts(shift *s, uint32_t key) {
    s->calls = 0;
    s->members_seen = 0;
    if (!put(s, FIXED, key) || gt_plan_prepare(s->plan, s->operands, NULL) != GT_OK ||
        !put(s, IN, key + 1) || !put(s, KEPT, key + 2) ||
        gt_plan_run(s->plan, s->operands, NULL) != GT_OK)
        return false;
    if (s->places[IN] != ON_DEVICE) memset(values_of(s, IN) + s->bytes - 4, 0, 4);
    return holds(s, values_of(s, OUT), s->places[OUT] == ON_DEVICE, key + 2) &&
           holds(s, values_of(s, KEPT), s->places[KEPT] == ON_DEVICE, key + 1) &&
           holds(s, s->fixed, true, key) && s->members_seen == s->members;
}

TEST(arrays_arrive_whole_at_each_side_of_a_chunks_end) {
    need_gpu();
    static const int64_t sizes[] = {MIB / 2, 3 * MIB / 4, 2L * MIB, 5L * MIB, 20L * MIB};
    for (size_t i = 0; i < 3 * COUNT(sizes); i++) {
        shift s = {.members = sizes[i / 3] / 4 + (int64_t)i % 3 - 1, .width = 1};
        shift_open(&s);
        REQUIRE(shifts(&s, 10) && shifts(&s, 20), "%zu bytes", s.bytes);
        assert_int_equal(s.calls, 1);
        shift_close(&s);
    }
}

/* The stream is held for longer than it takes to fill every buffer. */
TEST(a_buffer_is_not_refilled_before_the_device_has_read_it) {
    need_gpu();
    shift s = {.members = 9 * MIB + 1, .width = 1, .pause_s = 0.01};
    CUDA(cudaStreamCreateWithFlags(&s.stream, cudaStreamNonBlocking));
    shift_open(&s);
    assert_true(shifts(&s, 10));
    assert_true(put(&s, KEPT, 20));
    CUDA(pause_launch(0.1, s.stream));
    OK(gt_plan_run(s.plan, s.operands, &why));
    assert_true(holds(&s, values_of(&s, OUT), false, 20));
    shift_close(&s);
    CUDA(cudaStreamDestroy(s.stream));
}

TEST(slices_cover_the_batch_once_wherever_each_operand_is) {
    need_gpu();
    static const placement mixes[][OPERANDS] = {
        {PAGEABLE, PAGEABLE, PAGEABLE, PAGEABLE},  {PINNED, PINNED, PINNED, PINNED},
        {ON_DEVICE, PINNED, PAGEABLE, ON_DEVICE},  {PINNED, ON_DEVICE, ON_DEVICE, PAGEABLE},
        {ON_DEVICE, PINNED, ON_DEVICE, ON_DEVICE}, {PAGEABLE, PAGEABLE, ON_DEVICE, PINNED}};
    cudaStream_t own = NULL;
    CUDA(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
    for (size_t i = 0; i < COUNT(mixes); i++) {
        shift s = {.members = 3071 + (int64_t)i % 3,
                   .width = 2801,
                   .flags = GT_TAKES_SLICES,
                   .stream = i % 2 ? own : NULL};
        memcpy(s.places, mixes[i], sizeof s.places);
        shift_open(&s);
        REQUIRE(shifts(&s, 10), "mix %zu, where the copies are the slower", i);
        s.pause_s = 0.005;
        REQUIRE(shifts(&s, 20), "mix %zu, where the work is the slower", i);
        assert_true(s.calls > 1);
        shift_close(&s);
    }
    CUDA(cudaStreamDestroy(own));
}

TEST(with_one_thread_slices_go_by_the_drivers_own_copies) {
    need_gpu();
    shift s = {.members = 2049, .width = 1501, .flags = GT_TAKES_SLICES, .pause_s = 0.005};
    const int usual = omp_get_max_threads();
    omp_set_num_threads(1);
    shift_open(&s);
    omp_set_num_threads(usual);
    assert_int_equal(gt_plan_peak_bytes(s.plan, GT_HOST), 0);
    assert_true(shifts(&s, 10) && s.calls > 1);
    shift_close(&s);
}

TEST(a_run_that_fails_leaves_nothing_to_be_written_later) {
    need_gpu();
    shift s = {.members = 4099, .width = 1501, .flags = GT_TAKES_SLICES, .failing_call = 3};
    shift_open(&s);
    OK(gt_plan_prepare(s.plan, s.operands, &why));
    REFUSED(gt_plan_run(s.plan, s.operands, &why), GT_FAILED, "as planned");
    char *abandoned = memset(values_of(&s, OUT), UNTOUCHED, s.bytes), *other = malloc(s.bytes);
    s.operands[OUT].data[GT_VALUES] = other;
    s.failing_call = 0;
    assert_true(shifts(&s, 10));
    assert_true(is_untouched(abandoned, s.bytes));
    s.operands[OUT].data[GT_VALUES] = abandoned;
    free(other);
    shift_close(&s);
}

TEST(pinned_memory_is_bounded_and_threads_end_with_the_plan) {
    need_gpu();
    shift small = {.members = 1000, .width = 10}, large = {.members = 25L * MIB, .width = 1};
    shift_open(&small);
    assert_int_equal(gt_plan_peak_bytes(small.plan, GT_HOST), 0);
    const int before = thread_count(), threads = copy_threads_advised(SIZE_MAX);
    shift_open(&large);
    assert_in_range(gt_plan_peak_bytes(large.plan, GT_HOST), threads > 1 ? MIB : 0, 32 * MIB + KIB);
    assert_int_equal(thread_count(), before + threads - 1);
    shift_close(&large);
    must_come_back_to(before);
    shift_close(&small);
}

static void *shift_often(void *context) {
    for (uint32_t turn = 0; turn < 5; turn++)
        if (!shifts(context, 10 * turn + (uint32_t)((shift *)context)->members)) return NULL;
    return context;
}

TEST(plans_run_side_by_side_in_threads_that_did_not_make_them) {
    need_gpu();
    shift each[3];
    pthread_t threads[COUNT(each)];
    void *endings[COUNT(each)];
    for (size_t i = 0; i < COUNT(each); i++) {
        each[i] =
            (shift){.members = 4000 + 111 * (int64_t)i, .width = 777, .flags = GT_TAKES_SLICES};
        CUDA(cudaStreamCreateWithFlags(&each[i].stream, cudaStreamNonBlocking));
        shift_open(&each[i]);
    }
    for (size_t i = 0; i < COUNT(each); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, shift_often, &each[i]), 0);
    for (size_t i = 0; i < COUNT(each); i++)
        assert_int_equal(pthread_join(threads[i], &endings[i]), 0);
    for (size_t i = 0; i < COUNT(each); i++) {
        assert_non_null(endings[i]);
        shift_close(&each[i]);
        CUDA(cudaStreamDestroy(each[i].stream));
    }
}

/* A variant that kept the size of the batch from its `create` would fail here. */
TEST(every_built_in_variant_that_takes_slices_is_right_on_them) {
    need_gpu();
    static const char *const cases[] = {"gemm n=15 batch=9001 dtype=f64",
                                        "gemm n=131 batch=515",
                                        "inverse n=23 batch=3001 dtype=c64 structure=hpd",
                                        "inverse n=100 batch=515",
                                        "chain n=31 batch=2501 dtype=c64",
                                        "chain n=100 batch=515",
                                        "inverse n=240 batch=513"};
    for (size_t c = 0; c < COUNT(cases); c++) {
        fixture *b = open_fixture("%s data=host", cases[c]);
        const gt_variant *variant = NULL;
        int tried = 0;
        for (int i = 0; (variant = gt_registry_variant(builtins(), b->inputs.op, i)); i++)
            if (variant->flags & GT_TAKES_SLICES)
                tried += try_anywhere(b, variant->name, must_pass);
        assert_true(tried >= 1);
    }
}

enum { SIZES = 4, PORTS = 2 * SIZES };

static gt_status echo_run(gt_plan *plan, const gt_operand *view, gt_error *error) {
    GT_TRY_CUDA(pause_launch(0.002, gt_plan_stream(plan)), error);
    for (int i = 0; i < PORTS; i++)
        if ((uintptr_t)view[i].data[GT_VALUES] % 256) return GT_FAIL(error, GT_WRONG, "misaligned");
    for (int i = 0; i < SIZES; i++)
        GT_TRY_CUDA(cudaMemcpyAsync(view[SIZES + i].data[GT_VALUES], view[i].data[GT_VALUES],
                                    gt_operand_bytes(&view[i]), cudaMemcpyDefault,
                                    gt_plan_stream(plan)),
                    error);
    return GT_OK;
}

/* The third array is one word too large for a parcel. Each run has other arrays than the last. */
static void echo_small_arrays(unsigned flags, int64_t second_words) {
    enum { LARGEST = 8 * KIB + 1 };
    const int64_t words[SIZES] = {1, second_words, LARGEST, 65};
    static uint32_t arrays[2][PORTS][LARGEST + 1];
    gt_port ports[PORTS + 1] = {0};
    gt_operand operands[2][PORTS];
    memset(arrays, UNTOUCHED, sizeof arrays);
    for (int at = 0; at < 2 * PORTS; at++) {
        const int run = at / PORTS, i = at % PORTS;
        ports[i] = (gt_port){&"abcdefgh"[i], i < SIZES ? GT_VARYING : GT_OUTPUT, ""};
        operands[run][i] = gt_dense(GT_I32, GT_HOST, 1, &words[i % SIZES], arrays[run][i]);
        if (i < SIZES) fill_words(arrays[run][i], 4 * (size_t)words[i], (uint32_t)at);
    }
    const gt_op op = {
        .size = sizeof op, .name = "echo", .axes = (const gt_axis[]){{0}}, .ports = ports};
    const gt_variant variant = {.name = "echo", .kind = GT_CUSTOM, .flags = flags, .run = echo_run};
    gt_case *spec = NULL;
    gt_plan *plan = NULL;
    OK(gt_case_create(&op, &spec, &why));
    OK(gt_plan_create(spec, &(gt_candidate){.variant = &variant}, operands[0], NULL, &plan, &why));
    for (int run = 0; run < 2; run++) {
        OK(gt_plan_run(plan, operands[run], &why));
        assert_memory_equal(arrays[run][SIZES], arrays[run][0], SIZES * sizeof **arrays);
        assert_false(is_untouched((const char *)arrays[run][SIZES], 4));
    }
    OK(gt_plan_destroy(plan, &why));
    gt_case_free(spec);
}

TEST(small_arrays_that_cross_together_reach_their_own_places) {
    need_gpu();
    echo_small_arrays(0, 8L * KIB);
}

/* The outputs are just within the limit for pinned memory, and then just past it. */
TEST(small_outputs_that_are_written_once_reach_their_own_places) {
    need_gpu();
    echo_small_arrays(GT_WRITES_ONCE, 8L * KIB - 67);
    echo_small_arrays(GT_WRITES_ONCE, 8L * KIB - 66);
}

RUN_TESTS(CASE(threads_copy_every_byte_and_no_more_whether_awake_or_asleep),
          CASE(a_forked_child_copies_and_cleans_up_without_the_threads),
          CASE(arrays_arrive_whole_at_each_side_of_a_chunks_end),
          CASE(a_buffer_is_not_refilled_before_the_device_has_read_it),
          CASE(small_arrays_that_cross_together_reach_their_own_places),
          CASE(small_outputs_that_are_written_once_reach_their_own_places),
          CASE(slices_cover_the_batch_once_wherever_each_operand_is),
          CASE(with_one_thread_slices_go_by_the_drivers_own_copies),
          CASE(a_run_that_fails_leaves_nothing_to_be_written_later),
          CASE(pinned_memory_is_bounded_and_threads_end_with_the_plan),
          CASE(plans_run_side_by_side_in_threads_that_did_not_make_them),
          CASE(every_built_in_variant_that_takes_slices_is_right_on_them))
