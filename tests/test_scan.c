/* The benchmark that scans every n: what it calls a loss and a jump, and a tiny run of it. */
#include "tests/benchmarks/scan/output.h"
#include "tests/support/shell.h"

#define SCAN "\"$TEST_BUILD/tests/benchmarks/scan\" "

static times times_of(double custom, double vendor, double pick, double flops) {
    return (times){{custom, vendor, pick}, {"ours", "theirs", "picked"}, flops};
}

TEST(a_jump_is_a_rise_beyond_the_work_or_any_fall) {
    const point p = {.before = times_of(1, 1, 8, 10), .times = times_of(6, 1.5, 2, 20)};
    NEAR(jump_at(&p, CUSTOM), 3, 1e-12);
    NEAR(jump_at(&p, VENDOR), 1, 1e-12);
    NEAR(jump_at(&p, PICK), 4, 1e-12);
    NEAR(loss_at(&p, CUSTOM), 4, 1e-12);
    assert_true(isnan(jump_at(&(point){.before = no_times(), .times = p.times}, PICK)));
}

TEST(the_worst_sizes_are_named_and_the_picks_are_held_to_the_bars) {
    const times each[] = {times_of(2.2, 2, 2, 8), times_of(6, 3, 3.06, 8), times_of(NAN, 3, 3, 8)};
    point points[] = {
        {7, 264, each[0], no_times()}, {8, 264, each[1], each[0]}, {9, 264, each[2], each[1]}};
    const scan all = {"a card", &(series){"gemm", "f32", points, COUNT(points)}, 1};
    const finding loss = series_worst(all.series, CUSTOM, loss_at, MOST_LOSS);
    assert_true(loss.worst == 2 && loss.n == 8 && loss.misses == 2);
    assert_false(scan_meets_bars(&all)); /* by its jump to 3.06 */
    points[1].before.member_s[PICK] = 2.1;
    assert_true(scan_meets_bars(&all));
    points[1].times.member_s[PICK] = 3.12;
    assert_false(scan_meets_bars(&all)); /* by its loss of 4% */

    OK(scan_write_files(&all, "made", &why));
    HAS(read_file("made.csv"), "\ngemm,f32,9,264,8,ours,,,,theirs,3,1,1,picked,3,1,1.02\n");
    HAS(read_file("made.html"), "2.73 at n=8");
    HAS(read_file("made.html"), "\ngemm,f32,9,264,");
}

TEST(the_scan_says_what_it_lacks) {
    HOST(2, SCAN "--from 9 --to 8 out");
    HAS(complained, "usage: scan");
    HOST(2, SCAN "out");
    HAS(complained, "needs a GPU");
}

/* Its exit status of 1 is a matter of speed. With 1 MiB, an H100's batch halves at n=16 in f32. */
TEST(a_tiny_scan_has_every_time_and_jump) {
    need_gpu();
    GPU(0, SCAN "--from 15 --to 18 --dtype f32,c128 --mib 1 tiny; test $? -le 1");
    HAS(printed, "worst jump");
    HOST(0, "awk -F, 'NR > 1 && $7 > 0 && $11 > 0 && $15 > 0 && $10 ~ /^cu/ && $6 !~ /^cu/ && "
            "($3 == 15 || $9 >= 1 && $13 >= 1 && $17 >= 1)' tiny.csv | wc -l");
    assert_string_equal(printed, "24\n");
    HAS(read_file("tiny.html"), "\nchain,c128,18,");
}

RUN_TESTS(CASE(a_jump_is_a_rise_beyond_the_work_or_any_fall),
          CASE(the_worst_sizes_are_named_and_the_picks_are_held_to_the_bars),
          CASE(the_scan_says_what_it_lacks), CASE(a_tiny_scan_has_every_time_and_jump))
