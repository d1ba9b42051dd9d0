/* Iterations that give up early, and what sweep and run make of that. */
#include "harness/race/limits.h"
#include "tests/support/fixture.h"
#include "tests/support/matrix.h"
#include "tests/support/shell.h"
#include "tests/support/table.h"
#include "variants/solve/solve.h"

/* A candidate of each engine and method. The first three run on the CPU. */
static const char *const ITERATIVE[] = {"cg-cpu:precond=none:threads=one",
                                        "bicgstab-cpu:precond=none:threads=one",
                                        "gmres-cpu:precond=none:restart=30:threads=one",
                                        "cg-cusparse:precond=none",
                                        "cg-device:precond=none",
                                        "bicgstab-graph:precond=none",
                                        "mixed:method=cg:precond=none"};

/* The last two need a graph that loops. */
#define ITERATIVE_COUNT (!on_gpu ? 3 : COUNT(ITERATIVE) - (HAS_LOOPING_GRAPHS ? 0 : 2))

static gt_findings *findings; /* that the plans below share */

/* Gives the first status that is not GT_OK, of its prepare, its run and its check. */
static gt_status try_with_patience(fixture *b, const char *name, double seconds,
                                   double *iterations) {
    sampler *s = NULL;
    gt_candidate candidate;
    char whole_name[GT_CANDIDATE_NAME_SIZE];
    gt_verdict verdict = {0};
    step_result ran = {0};
    OK(gt_registry_find_candidate(builtins(), gt_case_op(b->spec), name, &candidate, &why));
    gt_candidate_name(&candidate, whole_name);
    OK(fixture_create(b, whole_name, &why));
    OK(fixture_find(b, whole_name, &s, &why));
    gt_plan_set_patience(s->plan, seconds);
    gt_plan_share_findings(s->plan, findings);
    gt_status status = sampler_prepare(s, &ran.seconds, &why);
    if (status == GT_OK) status = sampler_run(s, false, &ran, &why);
    if (status == GT_OK) status = fixture_check(b, &verdict, &why);
    if (iterations) *iterations = gt_metrics_get(&verdict.metrics, "iterations");
    OK(fixture_drop(b, whole_name, &ran.memory, &why));
    return status;
}

/* The first matrix has its gain by dominance, and the second needs a solve in prepare. */
ON_BOTH(an_iteration_gives_up_only_when_its_time_is_too_short) {
    static const char *const systems[] = {"poisson2d n=40", "jumps2d n=6"};
    for (size_t system = 0; system < COUNT(systems); system++) {
        fixture *b = open_fixture("solve matrix=%s data=%s", systems[system], HOME);
        for (size_t i = 0; i < ITERATIVE_COUNT; i++) {
            double usual = 0, patient = 0;
            const gt_status status = try_with_patience(b, ITERATIVE[i], 0, &usual);
            assert_true(status == GT_OK || system > 0);
            if (status != GT_OK) continue;
            OK(try_with_patience(b, ITERATIVE[i], 1e6, &patient));
            NEAR(patient, usual, 0.1 * usual);
            OK(try_with_patience(b, ITERATIVE[i], INFINITY, &patient));
            NEAR(patient, usual, 0.1 * usual);
            REFUSED(try_with_patience(b, ITERATIVE[i], 1e-12, NULL), GT_HOPELESS, "the leader");
        }
        OK(try_with_patience(b, on_gpu ? "multifrontal-device" : "multifrontal-cpu", 1e-12, NULL));
    }
}

/* A long chain, on which the residual hardly falls until CG has crossed it. */
static const char *write_chain(void) {
    return write_tridiagonal_file("chain.mtx", 3000, -1, 2, -1);
}

/* Gives every finding so far this value, and the count of them. */
static int overwrite_findings(double value) {
    gt_metrics *page = findings->pages;
    for (int i = 0; i < page->count; i++) page->items[i].value = value;
    return page->count;
}

ON_BOTH(an_iteration_goes_by_what_its_like_have_needed) {
    gt_findings shared = {0};
    double iterations = 0;
    const char *like = on_gpu ? "cg-device:precond=none" : "cg-cpu:precond=none:threads=all";
    fixture *b = open_fixture("solve matrix=%s data=%s", write_chain(), HOME);
    findings = &shared;
    OK(try_with_patience(b, ITERATIVE[0], 1e3, &iterations));
    NEAR(shared.pages[0].items[0].value, iterations, 0);
    OK(try_with_patience(b, like, 1e3, NULL));
    assert_int_equal(overwrite_findings(1e12), 1);
    REFUSED(try_with_patience(b, like, 1e3, NULL), GT_HOPELESS, "the leader");
    OK(try_with_patience(b, "cg-cpu:precond=jacobi", 1e3, NULL));
    findings = NULL;
}

ON_BOTH(a_factorisation_goes_by_the_time_of_its_kin) {
    static const char *const amd = "multifrontal-cpu:form=lu:ordering=amd";
    const char *kin = on_gpu ? "multifrontal-device:form=lu:ordering=amd:factors=f32" : amd;
    gt_findings shared = {0};
    fixture *b = open_fixture("solve n=6 data=%s", HOME);
    findings = &shared;
    OK(try_with_patience(b, amd, 1, NULL));
    assert_int_equal(overwrite_findings(5), 3);
    REFUSED(try_with_patience(b, kin, 1, NULL), GT_HOPELESS, "to take 5 s");
    REFUSED(try_with_patience(b, "superlu", 1, NULL), GT_HOPELESS, "to take 5 s");
    OK(try_with_patience(b, "multifrontal-cpu:form=lu:ordering=metis", 1, NULL));
    REFUSED(try_with_patience(b, "multifrontal-cpu:form=cholesky:ordering=amd", 1, NULL),
            GT_HOPELESS, "to take 5 s");
    OK(try_with_patience(b, "superlu", 6, NULL));
    OK(try_with_patience(b, "superlu", 0, NULL));
    OK(try_with_patience(open_fixture("solve n=6 data=%s reuse=10", HOME), "superlu", 1, NULL));
    OK(try_with_patience(open_fixture("solve n=6 data=%s pattern=same", HOME), kin, 1, NULL));
    findings = NULL;
}

TEST(a_wide_band_gives_up_by_its_count_of_operations) {
    fixture *b = open_fixture("solve n=250 data=host");
    findings = &(gt_findings){0};
    REFUSED(try_with_patience(b, "band-lapack:form=lu", 0.01, NULL), GT_HOPELESS, "0.16 s or more");
    OK(try_with_patience(open_fixture("solve n=25 data=host"), "band-lapack:form=lu", 1e-9, NULL));
    findings = NULL;
}

TEST(a_cutoff_drops_nothing_on_a_forecast) {
    HOST(0, "gputune sweep solve n=250 --cutoff 1ms --db cut.db --variants "
            "multifrontal-cpu:form=cholesky:ordering=amd,band-lapack:form=lu");
    /* On a busy machine, one may be stopped for the time that it has really taken. */
    SELECTS("2", "cut.db",
            "SELECT count(*) FROM results WHERE status = 'ok' OR (status = 'skipped' AND reason "
            "NOT LIKE '%%expected to take%%')");
}

TEST(a_cutoff_spares_the_samples_of_the_slow_and_never_costs_the_winner) {
    HOST(0, RIG "--variants honest,slow,gives-up --cutoff 20ms --db spared.db");
    has_outcome("spared.db", "gives-up", "skipped", "hopeless");
    SELECTS("honest|1 slow|0", "spared.db",
            "SELECT variant, samples >= 10 FROM results WHERE status = 'ok' ORDER BY 1");
    HOST(0, "gputune sweep solve n=200 --cutoff 1ms --db short-cutoff.db --variants "
            "gmres-cpu:precond=none:restart=30:threads=one,cg-cpu:precond=none:threads=one");
    SELECTS("cg-cpu", "short-cutoff.db", "SELECT variant FROM results WHERE winner");
    HOST(2, RIG "--cutoff soon");
    HAS(complained, "cutoff");
}

TEST(one_cholesky_finds_for_all_that_a_matrix_is_not_definite) {
    static const char *const forms[] = {"multifrontal-cpu:form=cholesky:ordering=amd",
                                        "multifrontal-cpu:form=cholesky:ordering=metis"};
    gt_findings shared = {0};
    fixture *b = open_fixture("solve matrix=%s data=host",
                              write_tridiagonal_file("wave.mtx", 9, -1, 1.1, -1));
    findings = &shared;
    REFUSED(try_with_patience(b, forms[0], 1, NULL), GT_DECLINED, "not positive definite");
    REFUSED(try_with_patience(b, forms[1], 1, NULL), GT_HOPELESS, "another Cholesky found");
    assert_true(gt_metrics_get(shared.pages, "ours amd") > 0 &&
                isnan(gt_metrics_get(shared.pages, "ours metis")));
    REFUSED(try_with_patience(b, forms[1], INFINITY, NULL), GT_DECLINED, "not positive definite");
    OK(try_with_patience(b, "multifrontal-cpu:form=lu", 1, NULL));
    findings = NULL;
}

TEST(findings_are_kept_past_a_page_and_only_in_a_race) {
    const gt_variant idle = {.kind = GT_CPU};
    const fixture *b = open_fixture("solve n=3 data=host");
    gt_findings shared = {0};
    gt_plan *plan = NULL;
    char names[3 * GT_MAX_METRICS][12];
    OK(gt_plan_create(b->spec, &(gt_candidate){.variant = &idle}, b->arena.operands, NULL, &plan,
                      &why));
    gt_plan_set_finding(plan, "lost", 1);
    assert_true(isnan(gt_plan_finding(plan, "lost")));
    gt_plan_share_findings(plan, &shared);
    for (int i = 0; i < 2 * (int)COUNT(names); i++) {
        snprintf(names[i / 2], sizeof *names, "%d", i / 2);
        gt_plan_set_finding(plan, names[i / 2], i);
    }
    for (int i = 0; i < (int)COUNT(names); i++) NEAR(gt_plan_finding(plan, names[i]), 2 * i + 1, 0);
    assert_true(isnan(gt_plan_finding(plan, "lost")));
    OK(gt_plan_destroy(plan, &why));
}

static double patience_seen[3];
static int steps_seen;

static gt_status note_patience(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)error;
    assert_int_equal(operands[SOLVE_X].rank, 1);
    patience_seen[steps_seen++] = gt_plan_patience(plan);
    return GT_OK;
}

/* One hard right-hand side among easy ones must not make a solver look slow. */
TEST(each_problem_of_a_stack_gets_all_the_patience_that_is_left) {
    const gt_variant noting = {.kind = GT_CPU, .prepare = note_patience, .run = note_patience};
    const fixture *b = open_fixture("solve n=3 columns=2 data=host");
    gt_plan *plan = NULL;
    OK(gt_plan_create(b->spec, &(gt_candidate){.variant = &noting}, b->arena.operands, NULL, &plan,
                      &why));
    gt_plan_set_patience(plan, 1e4);
    OK(gt_plan_prepare(plan, b->arena.operands, &why));
    OK(gt_plan_run(plan, b->arena.operands, &why));
    OK(gt_plan_destroy(plan, &why));
    assert_true(steps_seen == 3 && patience_seen[0] == 1e4 && patience_seen[1] == 1e4);
    assert_true(patience_seen[2] > 9e3 && patience_seen[2] < 1e4);
}

ON_BOTH(a_stalled_iteration_gives_up_and_cg_on_a_definite_matrix_goes_on) {
    double iterations = 0;
    fixture *b = open_fixture("solve matrix=%s data=%s", write_chain(), HOME);
    REFUSED(try_with_patience(b, ITERATIVE[2], INFINITY, NULL), GT_HOPELESS,
            "iterations, and falls too slowly for max_iterations");
    OK(try_with_patience(b, ITERATIVE[on_gpu ? 4 : 0], INFINITY, &iterations));
    assert_true(iterations >= 1500);
}

TEST(run_passes_over_a_stalled_method_and_comes_back_if_nothing_else_serves) {
    write_chain();
    write_table("picks.json", ENTRY("solve", "solve", "'data': 'host'", "",
                                    CHOICE("gmres-cpu", "precond=none:restart=30:threads=one", 1),
                                    CHOICE("superlu", "ordering=colamd", 2)));
    HOST(0, "gputune run solve matrix=chain.mtx --table picks.json -o x.npy");
    HAS(complained, "skipped: hopeless: the residual is");
    LACKS(complained, "gets all its iterations");
    HOST(1, "gputune run solve matrix=chain.mtx max_iterations=1500 -o y.npy "
            "--variant gmres-cpu:precond=none:restart=30:threads=one");
    HAS(complained, "skipped: hopeless: the residual is");
    HAS(complained, "gets all its iterations");
    HAS(complained, "failed: not converged at max_iterations");
}

TEST(a_candidate_that_gave_up_is_skipped_once_another_has_beaten_it) {
    HOST(0, RIG "--variants honest,gives-up --db beaten.db");
    has_outcome("beaten.db", "gives-up", "skipped", "hopeless: it would take too long");
    HOST(0, RIG "--variants honest,gives-up --db beaten.db");
    HAS(printed, "(from the database)");
    HOST(0, RIG "--variants honest,gives-up --exhaustive --db beaten.db");
    SELECTS("gives-up", "beaten.db", "SELECT variant FROM results WHERE winner");
}

TEST(a_candidate_that_gave_up_goes_on_if_no_other_is_correct) {
    HOST(0, RIG "--variants gives-up --db alone.db");
    SELECTS("gives-up", "alone.db", "SELECT variant FROM results WHERE winner");
    HOST(0, RIG "--variants bad-late-abort,gives-up --db upset.db");
    SELECTS("crashed|0 ok|1", "upset.db", "SELECT status, winner FROM results ORDER BY 1");
}

static environment machine; /* of the races below */

/* The patience for a variant's next candidate, when `tried` of them took `each_s`, and another
 * variant leads with 1 ms. */
static double patience_after(gt_kind kind, int tried, double each_s, bool is_crowded) {
    const gt_variant leading = {.name = "leading", .kind = GT_CUSTOM},
                     behind = {.name = "behind", .kind = kind};
    race_history history = {0};
    const race_rules rules = {.step_context.session =
                                  &(session){.environment = machine, .is_crowded = is_crowded},
                              .history = &history};
    trial_list trials = {0};
    for (int i = 0; i <= tried; i++) {
        trials_add(&trials, &(gt_candidate){.variant = i ? &behind : &leading}, i > 0);
        trials.items[i]->first_s = i ? each_s : 1e-3;
    }
    trials_add(&trials, &(gt_candidate){.variant = &behind}, 1);
    const time_limits limits = limits_for(&rules, &trials, trials.items[tried + 1], false);
    trials_clear(&trials);
    strings_clear(&history.tried);
    return limits.patience_s;
}

TEST(a_crowd_spends_only_so_long_on_a_variant_that_is_far_behind) {
    assert_float_equal(patience_after(GT_CUSTOM, 0, 0, true), 0.25, 1e-6);
    assert_float_equal(patience_after(GT_CUSTOM, 4, 0.1, true), 0.15, 1e-6);
    assert_float_equal(patience_after(GT_CUSTOM, 5, 0.1, true), 0.04, 1e-6);
    assert_float_equal(patience_after(GT_CUSTOM, 5, 0.1, false), 2, 1e-6);
    assert_true(isinf(patience_after(GT_VENDOR, 0, 0, false)));
    assert_float_equal(patience_after(GT_VENDOR, 0, 0, true), 1, 1e-6);
    assert_float_equal(patience_after(GT_VENDOR, 1, 0.5, true), 0.75, 1e-6);
    assert_float_equal(patience_after(GT_VENDOR, 2, 1.5, true), 0.25, 1e-6);
    assert_float_equal(patience_after(GT_VENDOR, 2, 1.5, false), 3, 1e-6);
}

TEST(first_runs_that_may_have_compiled_ptx_use_up_no_patience) {
    machine = (environment){.has_gpu = true, .limits.capability = 990};
    const double ours = patience_after(GT_CUSTOM, 1, 17, true);
    machine = (environment){0};
    assert_float_equal(ours, 0.25, 1e-6);
    assert_float_equal(patience_after(GT_CUSTOM, 1, 17, true), 0.04, 1e-6);
}

TEST(a_case_is_not_blamed_for_candidates_that_had_no_time) {
    HOST(0, RIG "--variants bad-nan,hangs --budget 2s --db short.db");
    HAS(printed, "no winner yet: the budget ran out before 1 candidate could finish");
    LACKS(complained, "no candidate is correct");
}

/* Each candidate records when it had been checked. */
static const char *first_to_enter(const char *axes) {
    HOST(0,
         "rm -f order.db* && gputune sweep solve %s --db order.db --variants "
         "cg-cpu:precond=none:threads=one,tridiagonal-lapack:form=lu,superlu:ordering=colamd,"
         "multifrontal-cpu:form=lu:ordering=amd",
         axes);
    return query("order.db", "SELECT variant FROM results JOIN metrics USING (outcome_id) "
                             "WHERE name = 'elapsed_s' ORDER BY value LIMIT 1");
}

TEST(the_likeliest_solver_for_the_matrix_goes_first) {
    write_coordinate_file("weak.mtx", 3, BY_ROWS(2, 1.5, 1.5, 1.5, 2, 1.5, 1.5, 1.5, 2));
    assert_string_equal(first_to_enter("matrix=weak.mtx"), "multifrontal-cpu");
    assert_string_equal(first_to_enter("n=5 reuse=100"), "multifrontal-cpu");
    assert_string_equal(first_to_enter("n=5 columns=20"), "multifrontal-cpu");
    assert_string_equal(first_to_enter("matrix=rod n=9 reuse=100"), "tridiagonal-lapack");
}

static void looks(const char *feature, const double entries[9]) {
    write_coordinate_file("m.mtx", 3, entries);
    HOST(0, "gputune table --explain solve matrix=m.mtx --table $TEST_ROOT/results/h100.json");
    HAS(printed, feature);
}

TEST(saddle_points_and_waves_do_not_look_definite) {
    looks("looks_definite=1", BY_ROWS(2, -1, -1, -1, 1, 0, -1, 0, 1.5));
    looks("looks_definite=1", BY_ROWS(-2, 1.5, 0.9, 1.5, -2, 0, 0.9, 0, -2));
    looks("looks_definite=0", BY_ROWS(2, 0, 1, 0, 2, 1, 1, 1, 0));
    looks("looks_definite=0", BY_ROWS(2, 0, 1, 0, 2, 1, 1, 1, -1));
    looks("looks_definite=0", BY_ROWS(1.1, -1, -1, -1, 1.1, 0, -1, 0, 1.1));
    looks("pick:        tridiagonal-", BY_ROWS(1.1, -1, 0, -1, 1.1, -1, 0, -1, 1.1));
}

TEST(the_shipped_table_knows_a_tridiagonal_matrix_at_any_tolerance_that_it_serves) {
    static const char *const axes[] = {"tol=1e-12", "tol=1e-10 reuse=500", "dtype=f32",
                                       "dtype=f32 tol=1e-6"};
    for (size_t i = 0; i < COUNT(axes); i++) {
        HOST(0,
             "gputune table --explain solve matrix=rod n=5000 %s --table "
             "$TEST_ROOT/results/h100.json",
             axes[i]);
        HAS(printed, "pick:        tridiagonal-");
    }
}

TEST(only_a_dominant_stencil_spans_no_decades) {
    looks("diagonal_decades=0", BY_ROWS(2, -1, -1, -1, 2, 0, -1, 0, 2));
    looks("diagonal_decades=1", BY_ROWS(1, -1, -1, -1, 1, 0, -1, 0, 1));
    looks("diagonal_decades=1", BY_ROWS(2, -1, -1, -1, 3, 0, -1, 0, 2));
    looks("diagonal_decades=3", BY_ROWS(0, -1, -1, -1, 2, 0, -1, 0, -2000));
    looks("diagonal_decades=1", BY_ROWS(0, 1, 1, 1, 0, 1, 1, 1, 0));
    looks("diagonal_decades=550", BY_ROWS(1e250, 0, 1, 0, 1e-300, 0, 1, 0, 1));
}

TEST(run_says_what_it_is_doing_during_long_work) {
    HOST(0, "gputune run --plugin $RIGGED rig --variant dawdles:s=9 -o y.mtx");
    HAS(complained, " s: running dawdles:s=9\n");
}

RUN_TESTS(CASE(the_shipped_table_knows_a_tridiagonal_matrix_at_any_tolerance_that_it_serves),
          CASE(a_wide_band_gives_up_by_its_count_of_operations),
          CASE(a_cutoff_drops_nothing_on_a_forecast),
          CASE(a_cutoff_spares_the_samples_of_the_slow_and_never_costs_the_winner),
          CASE(first_runs_that_may_have_compiled_ptx_use_up_no_patience),
          CASE(one_cholesky_finds_for_all_that_a_matrix_is_not_definite),
          BOTH(an_iteration_goes_by_what_its_like_have_needed),
          BOTH(a_factorisation_goes_by_the_time_of_its_kin),
          CASE(findings_are_kept_past_a_page_and_only_in_a_race),
          CASE(only_a_dominant_stencil_spans_no_decades),
          CASE(saddle_points_and_waves_do_not_look_definite),
          CASE(a_crowd_spends_only_so_long_on_a_variant_that_is_far_behind),
          BOTH(an_iteration_gives_up_only_when_its_time_is_too_short),
          BOTH(a_stalled_iteration_gives_up_and_cg_on_a_definite_matrix_goes_on),
          CASE(each_problem_of_a_stack_gets_all_the_patience_that_is_left),
          CASE(run_passes_over_a_stalled_method_and_comes_back_if_nothing_else_serves),
          CASE(a_candidate_that_gave_up_is_skipped_once_another_has_beaten_it),
          CASE(a_candidate_that_gave_up_goes_on_if_no_other_is_correct),
          CASE(a_case_is_not_blamed_for_candidates_that_had_no_time),
          CASE(the_likeliest_solver_for_the_matrix_goes_first),
          CASE(run_says_what_it_is_doing_during_long_work))
