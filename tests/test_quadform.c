#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/npy.h"
#include "tests/support/shell.h"
#include "variants/common/complex_fp64.h"
#include "variants/quadform/quadform.h"

static int32_t *index_of(const fixture *b) {
    return b->inputs.answer[QUADFORM_INDEX].data[GT_VALUES];
}

static double value_of(const fixture *b, int64_t i) {
    return real_in(&b->inputs.answer[QUADFORM_VALUES], i);
}

ON_BOTH(every_variant_is_right_in_every_dtype) {
    static const char *const dtypes[] = {"f32", "f64", "c64", "c128"};
    static const char *const sizes[] = {"d=1 vectors=1 matrices=1", "d=5 vectors=50 matrices=385",
                                        "d=16 vectors=131 matrices=257",
                                        "d=64 vectors=3 matrices=40"};
    for (size_t t = 0; t < COUNT(dtypes); t++)
        for (size_t i = 0; i < 2 * COUNT(sizes); i++)
            assert_true(
                try_each(open_fixture("quadform %s dtype=%s output=%s data=%s", sizes[i / 2],
                                      dtypes[t], i % 2 ? "full" : "max", HOME),
                         "*", must_pass) >= (on_gpu ? 7 : 1));
}

static void must_be_the_known_maxima(const fixture *b, const char *candidate, gt_status status,
                                     const gt_verdict *verdict) {
    static const double values[] = {3, 3, 0, 12, 4};
    static const int32_t indices[] = {1, 2, 0, 2, 0};
    must_pass(b, candidate, status, verdict);
    for (size_t i = 0; i < COUNT(values); i++) {
        NEAR(value_of(b, (int64_t)i), values[i], 1e-6);
        REQUIRE(index_of(b)[i] == indices[i], "%s gives vector %zu the index %d", candidate, i,
                index_of(b)[i]);
    }
}

/* The first matrix counts by its symmetric part. The last two vectors tie between different
 * matrices. */
ON_BOTH(exact_ties_give_the_lowest_index) {
    WRITE_DOUBLES("q.npy", "5, 2, 2", 1, 7, -5, 1, 3, 0, 0, 0, 0, 0, 0, 3, 3, 0, 0, 0, 2, 0, 0, 2);
    WRITE_DOUBLES("w.npy", "5, 2", 1, 0, 0, 1, 0, 0, 0, -2, 1, 1);
    assert_true(try_each(open_fixture("quadform q=q.npy w=w.npy dtype=c64 data=%s", HOME), "*",
                         must_be_the_known_maxima) >= 1);
    assert_true(try_each(open_fixture("quadform q=q.npy w=w.npy data=%s", HOME), "*",
                         must_be_the_known_maxima) >= 1);
}

static void must_see_the_imaginary_parts(const fixture *b, const char *candidate, gt_status status,
                                         const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    NEAR(value_of(b, 0), -2, 1e-6);
    NEAR(value_of(b, 1), 8, 1e-6);
}

/* Q = [[1 + 9i, 5i], [0, 2]], for w = (1, i) and (1, -i). */
ON_BOTH(a_matrix_counts_by_its_hermitian_part) {
    static const float q[] = {1, 9, 0, 5, 0, 0, 2, 0}, w[] = {1, 0, 0, 1, 1, 0, 0, -1};
    write_raw_npy("q.npy", "{'descr': '<c8', 'fortran_order': False, 'shape': (1, 2, 2), }", q,
                  sizeof q);
    write_raw_npy("w.npy", "{'descr': '<c8', 'fortran_order': False, 'shape': (2, 2), }", w,
                  sizeof w);
    assert_true(try_each(open_fixture("quadform q=q.npy w=w.npy output=full data=%s", HOME), "*",
                         must_see_the_imaginary_parts) >= 1);
}

/* Matrices that are all within a hair of each other leave a screen nothing to throw away. */
ON_BOTH(crowded_negative_and_extreme_forms_are_right) {
    enum { MATRICES = 3000, VECTORS = 40, D = 4 };
    static double q[MATRICES * D * D], w[VECTORS * D];
    static const double scales[][2] = {{1, 1}, {-1, 1}, {1e30, 1e-20}, {1e-30, 1e25}};
    for (size_t s = 0; s < COUNT(scales); s++) {
        for (size_t i = 0; i < COUNT(q); i++)
            q[i] = scales[s][0] *
                   ((i % (size_t)(D * D) % (D + 1) == 0) + 1e-4 * gt_random_uniform(1, i));
        for (size_t i = 0; i < COUNT(w); i++) w[i] = scales[s][1] * gt_random_normal(2, i);
        fixture *b = open_fixture("quadform q=%s w=%s dtype=f32 data=%s",
                                  write_doubles("q.npy", "3000, 4, 4", q, COUNT(q)),
                                  write_doubles("w.npy", "40, 4", w, COUNT(w)), HOME);
        assert_true(try_each(b, "*", must_pass) >= 1);
        if (on_gpu) assert_int_equal(try_each(b, "tensor*", must_pass), 5);
    }
}

/* The matrices differ by `spread` in their first d / 2 rows and columns, and freely in the others.
 * So a vector that is zero in the others is crowded: those are every `period`th from
 * `first_crowded` on. The last quarter of the matrices repeats the first, for exact ties. */
typedef struct crowd {
    int d, vectors, matrices, first_crowded, period;
    double spread, scale;
} crowd;

static double crowd_matrix_part(const crowd *c, size_t element, size_t part) {
    const size_t d = (size_t)c->d, matrix = element / (d * d) % (size_t)(c->matrices * 3 / 4),
                 place = element % (d * d);
    const double own = gt_random_uniform(1, 2 * (matrix * d * d + place) + part);
    const bool is_alike = place / d < d / 2 && place % d < d / 2;
    return c->scale * (is_alike ? gt_random_uniform(2, 2 * place + part) + c->spread * own : own);
}

static double crowd_vector_part(const crowd *c, size_t element, size_t part) {
    const int vector = (int)element / c->d;
    const bool is_crowded = vector >= c->first_crowded && vector % c->period == 0;
    return is_crowded && (int)element % c->d >= c->d / 2 ? 0
                                                         : gt_random_normal(3, 2 * element + part);
}

static void write_crowd(const crowd *c, bool of_q, size_t parts) {
    const size_t count = parts * (size_t)(c->d * (of_q ? c->matrices * c->d : c->vectors));
    double *values = malloc(count * sizeof *values);
    assert_non_null(values);
    for (size_t i = 0; i < count; i++)
        values[i] = (of_q ? crowd_matrix_part : crowd_vector_part)(c, i / parts, i % parts);
    char second[16] = "", dictionary[128];
    if (of_q) snprintf(second, sizeof second, "%d, ", c->d);
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '<%s', 'fortran_order': False, 'shape': (%d, %s%d), }",
             parts == 2 ? "c16" : "f8", of_q ? c->matrices : c->vectors, second, c->d);
    write_raw_npy(of_q ? "q.npy" : "w.npy", dictionary, values, count * sizeof *values);
    free(values);
}

static void crowd_must_be_right(const crowd *c, const char *dtype, const char *output) {
    write_crowd(c, true, dtype[0] == 'c' ? 2 : 1);
    write_crowd(c, false, dtype[0] == 'c' ? 2 : 1);
    fixture *b = open_fixture("quadform q=q.npy w=w.npy dtype=%s output=%s", dtype, output);
    assert_true(try_each(b, "tensor", must_pass) >= 1);
    if (strcmp(output, "max") == 0) assert_int_equal(try_each(b, "tensor-eager", must_pass), 2);
}

/* In turn: the pilot calls the screen off; the middle stage does; the pilot lets a third be
 * crowded, which the middle stage does not; only the last vector is crowded, so every stage runs;
 * there is no pilot; and the sums are too long for a tile of 256. */
TEST(nearly_alike_matrices_are_right_whichever_vectors_they_crowd) {
    need_gpu();
    static const char *const dtypes[] = {"f32", "c64", "f64", "c128"};
    static const crowd crowds[] = {{6, 1031, 1501, 0, 1, 3e-4, 1}, {6, 1031, 1501, 600, 1, 3e-4, 1},
                                   {11, 901, 701, 0, 3, 3e-4, 1},  {4, 801, 17001, 800, 1, 3e-4, 1},
                                   {16, 67, 1301, 0, 2, 3e-4, 1},  {25, 131, 391, 0, 1, 1e-3, 1}};
    for (size_t t = 0; t < COUNT(dtypes); t++) {
        for (size_t i = 0; i < COUNT(crowds); i++)
            crowd_must_be_right(&crowds[i], dtypes[t], "max");
        crowd_must_be_right(&crowds[2], dtypes[t], "full");
    }
}

/* With more tiles than the device has multiprocessors, each block takes several. Its ring then
 * wraps, W stays in shared memory, and its halves take turns. */
TEST(blocks_that_walk_over_several_tiles_are_right) {
    need_gpu();
    static const char *const cases[] = {"d=12 dtype=f32", "d=9 dtype=c64", "d=9 dtype=c128"};
    for (size_t i = 0; i < 2 * COUNT(cases); i++)
        assert_true(try_each(open_fixture("quadform %s vectors=2101 matrices=3501 output=%s",
                                          cases[i / 2], i % 2 ? "full" : "max"),
                             "tensor*", must_pass) >= 1);
}

TEST(the_screen_takes_only_cases_whose_worst_time_it_can_bound) {
    need_gpu();
    static const char *const small[] = {"vectors=1000 matrices=2000",
                                        "d=4 vectors=10000 matrices=20000"};
    for (size_t i = 0; i < COUNT(small); i++)
        assert_int_equal(
            try_each(open_fixture("quadform %s", small[i]), "tensor:way=screen", must_pass), 0);
    assert_int_equal(try_each(open_fixture("quadform vectors=10000 matrices=20000"),
                              "tensor:way=screen", must_pass),
                     2);
}

/* The bounds are floats. In turn, the matrices differ by less than a float can tell; are too large
 * for one; straddle its largest; are among its subnormals; and are too small for it. */
TEST(screening_ranks_doubles_that_floats_cannot) {
    need_gpu();
    static const double sizes[][2] = {{1e-10, 1}, {1, 1e200}, {1, 1.8e38}, {1, 1e-43}, {1, 1e-200}};
    for (size_t i = 0; i < 2 * COUNT(sizes); i++)
        crowd_must_be_right(&(crowd){4, 531, 701, 0, 2, sizes[i / 2][0], sizes[i / 2][1]},
                            i % 2 ? "c128" : "f64", "max");
}

/* The matrices hold -q, q / 2 and q throughout their first row and column, and zeros elsewhere. The
 * first vector holds w throughout. */
typedef struct extreme {
    double q, w;
} extreme;

static extreme tried;

static void must_be_the_extreme_forms(const fixture *b, const char *candidate, gt_status status,
                                      const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const bool is_table = b->inputs.answer[QUADFORM_VALUES].rank == 2;
    const double form = (double)(31.0L * tried.q * tried.w * tried.w),
                 found = value_of(b, is_table ? 2 : 0);
    REQUIRE(fabs(found / form - 1) < 1e-5, "%s gives %g for %g", candidate, found, form);
    REQUIRE(is_table || index_of(b)[0] == 2, "%s names %d", candidate, index_of(b)[0]);
}

/* In turn: w w^H overflows; it underflows; Q + Q^H overflows; so does Q w; w is nearly the largest
 * number; and Q is subnormal. The second vector is far smaller, so each needs its own scale. */
ON_BOTH(forms_in_range_are_right_whatever_the_sizes_of_their_factors) {
    static const char *const dtypes[] = {"f32", "c64", "f64", "c128"};
    static const extreme singles[] = {{1e-30, 1e25}, {1e30, 1e-25},    {3e38, 1e-30},
                                      {3e38, 0.1},   {0x1p-140, 1e38}, {0x1.04p-142, 1e20}},
                         doubles[] = {{1e-300, 1e200}, {1e300, 1e-200},    {1.7e308, 1e-300},
                                      {1.7e308, 0.1},  {0x1p-1040, 1e307}, {0x3p-1073, 1e200}};
    for (size_t t = 0; t < COUNT(dtypes); t++)
        for (size_t i = 0; i < 2 * COUNT(singles); i++) {
            double q[3 * 256], w[2 * 16];
            tried = (t < 2 ? singles : doubles)[i / 2];
            for (size_t k = 0; k < COUNT(q); k++)
                q[k] = k % 256 < 16 || k % 16 == 0 ? tried.q * (k < 256   ? -1
                                                                : k < 512 ? 0.5
                                                                          : 1)
                                                   : 0;
            for (size_t k = 0; k < COUNT(w); k++) w[k] = tried.w * (k < 16 ? 1 : 1e-7);
            fixture *b = open_fixture("quadform q=%s w=%s dtype=%s output=%s data=%s",
                                      write_doubles("q.npy", "3, 16, 16", q, COUNT(q)),
                                      write_doubles("w.npy", "2, 16", w, COUNT(w)), dtypes[t],
                                      i % 2 ? "full" : "max", HOME);
            assert_true(try_each(b, "*", must_be_the_extreme_forms) >= (on_gpu ? 7 : 1));
        }
}

static double as_it_is(double value) { return (float)value; }

static double to_fp16(double value) {
    return fabs(value) > 65504     ? value * INFINITY
           : fabs(value) < 0x1p-14 ? 0x1p-24 * rint(0x1p24 * value)
                                   : to_tf32(value);
}

static complex_fp64 rounded(complex_fp64 value, double (*narrow)(double)) {
    return narrow(creal(value)) + I * narrow(cimag(value));
}

/* Chooses each maximum from operands rounded by `narrow`, with exact sums. */
static gt_status check_narrowed(double (*narrow)(double), bool recomputes) {
    fixture *b = open_fixture("quadform vectors=600 matrices=160 data=host");
    const gt_operand *all = b->inputs.answer;
    for (int64_t v = 0; v < 600; v++) {
        double best = NAN;
        for (int64_t m = 0; m < 160; m++) {
            double value = 0, exact = 0;
            for (int64_t k = 0; k < 256; k++) {
                const complex_fp64 entry = fp64_at(&all[QUADFORM_Q], m * 256 + k),
                                   outer = conj(fp64_at(&all[QUADFORM_W], v * 16 + k / 16)) *
                                           fp64_at(&all[QUADFORM_W], v * 16 + k % 16);
                value += creal(rounded(entry, narrow) * rounded(outer, narrow));
                exact += creal(entry * outer);
            }
            if (m > 0 && !(value > best)) continue;
            best = value;
            index_of(b)[v] = (int32_t)m;
            gt_real_put(all[QUADFORM_VALUES].data[GT_VALUES], true, v, recomputes ? exact : value);
        }
    }
    return inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why);
}

TEST(plain_tf32_and_fp16_fail_the_check) {
    OK(check_narrowed(as_it_is, false));
    REFUSED(check_narrowed(to_tf32, false), GT_WRONG, "the tolerance 1e-05");
    REFUSED(check_narrowed(to_fp16, false), GT_WRONG, "NaN");
    /* The near-ties catch one that only chooses in TF32. */
    REFUSED(check_narrowed(to_tf32, true), GT_WRONG, "the tolerance 1e-05");
}

static void spoil(const fixture *b, const char *candidate, gt_status status,
                  const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    const gt_operand *q = &b->inputs.answer[QUADFORM_Q];
    for (int64_t v = 0; v < 200; v++) {
        const int32_t named = index_of(b)[v];
        for (int32_t later = named + 1; later < q->shape[0]; later++) {
            if (memcmp(member(q, named), member(q, later), matrix_bytes(batch_of(q))) != 0)
                continue;
            index_of(b)[v] = later;
            REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "ties exactly");
            index_of(b)[v] = (int32_t)q->shape[0];
            REFUSED(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG, "is no matrix");
            return;
        }
    }
    fail_at(__FILE__, __LINE__, "the generator planted no exact tie at a maximum");
}

static void spoil_each_value(const fixture *b, const char *candidate, gt_status status,
                             const gt_verdict *verdict) {
    must_pass(b, candidate, status, verdict);
    HAS(verdict->remark, "of the 200 vectors were checked against every matrix");
    float *values = b->inputs.answer[QUADFORM_VALUES].data[GT_VALUES];
    for (int v = 0; v < 6; v++) {
        const float kept = values[v];
        values[v] *= 1.001F;
        assert_int_equal(inputs_check(&b->inputs, 0, &(gt_verdict){0}, &why), GT_WRONG);
        values[v] = kept;
    }
}

TEST(the_check_holds_indices_to_the_rules_and_leaves_no_vector_out) {
    assert_int_equal(
        try_each(open_fixture("quadform vectors=200 matrices=300 data=host"), "openblas", spoil),
        1);
    assert_int_equal(
        try_each(open_fixture("quadform d=2 vectors=200 matrices=300000 dtype=f32 data=host"),
                 "openblas", spoil_each_value),
        1);
}

TEST(run_writes_maxima_or_the_table_and_names_bad_files) {
    WRITE_DOUBLES("q.npy", "2, 2, 2", 1, 0, 0, 1, 0, 0, 0, 3);
    WRITE_DOUBLES("w.npy", "2, 2", 2, 0, 0, 1);
    HOST(0, "gputune run quadform q=q.npy w=w.npy -o max.csv");
    assert_string_equal(read_file("max.csv"), "vector,value,index\n0,4,0\n1,3,1\n");
    double numbers[4];
    HOST(0, "gputune run quadform q=q.npy w=w.npy -o max.npy");
    read_tail("max.npy", numbers, sizeof numbers);
    assert_memory_equal(numbers, ((double[]){4, 0, 3, 1}), sizeof numbers);
    HOST(0, "gputune run quadform q=q.npy w=w.npy output=full -o all.npy");
    read_tail("all.npy", numbers, sizeof numbers);
    assert_memory_equal(numbers, ((double[]){4, 0, 1, 3}), sizeof numbers);

    HOST(2, "gputune run quadform q=q.npy -o max.csv");
    HAS(complained, "w= is missing");
    HOST(2, "gputune run quadform q=q.npy w=%s -o max.csv",
         WRITE_DOUBLES("long.npy", "1, 3", 1, 2, 3));
    HAS(complained, "has d=2, but");
    HOST(2, "gputune run quadform q=long.npy w=w.npy -o max.csv");
    HAS(complained, "must be (matrices, d, d)");
    HOST(2, "gputune run quadform q=q.npy w=%s -o max.csv",
         WRITE_DOUBLES("nan.npy", "1, 2", 1, NAN));
    HAS(complained, "element [0, 1] is NaN");
    HOST(2, "gputune run quadform q=q.npy w=%s dtype=f32 -o max.csv",
         WRITE_DOUBLES("huge.npy", "1, 2", 1, 1e25));
    HAS(complained, "overflows f32");
}

static size_t plan_bytes(const char *candidate, int count) {
    fixture *b = open_fixture("quadform d=2 vectors=%d matrices=%d", count, count);
    sampler *s = NULL;
    OK(fixture_create(b, candidate, &why));
    OK(fixture_find(b, candidate, &s, &why));
    return gt_plan_peak_bytes(s->plan, GT_DEVICE);
}

TEST(our_kernels_memory_does_not_grow_with_the_table) {
    need_gpu();
    static const char *const ours[] = {"fused", "tensor:way=split:tile=128",
                                       "tensor-eager:way=screen:tile=256"};
    /* The table would be 160 GB. */
    for (size_t i = 0; i < COUNT(ours); i++)
        assert_in_range(plan_bytes(ours[i], 200000), 1, 1U << 30U);
}

RUN_TESTS(BOTH(every_variant_is_right_in_every_dtype), BOTH(exact_ties_give_the_lowest_index),
          BOTH(a_matrix_counts_by_its_hermitian_part),
          BOTH(crowded_negative_and_extreme_forms_are_right),
          CASE(nearly_alike_matrices_are_right_whichever_vectors_they_crowd),
          CASE(blocks_that_walk_over_several_tiles_are_right),
          CASE(the_screen_takes_only_cases_whose_worst_time_it_can_bound),
          CASE(screening_ranks_doubles_that_floats_cannot),
          BOTH(forms_in_range_are_right_whatever_the_sizes_of_their_factors),
          CASE(plain_tf32_and_fp16_fail_the_check),
          CASE(the_check_holds_indices_to_the_rules_and_leaves_no_vector_out),
          CASE(run_writes_maxima_or_the_table_and_names_bad_files),
          CASE(our_kernels_memory_does_not_grow_with_the_table))
