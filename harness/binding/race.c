/* Passes the tasks of an embedded race to Python. */
#include "harness/binding/binding.h"

#include "harness/binding/definition.h"
#include "harness/binding/results.h"
#include "harness/drivers/embedded/embedded.h"
#include "harness/worker/gpu.h"

#include <math.h>
#include <stdlib.h>

typedef struct python_race {
    embedder embedder; /* first, so that its address is the whole's */
    void (*perform)(int task);
    mailbox *box;
    embedded_race race;
} python_race;

static gt_status ask(python_race *p, int task, gt_error *error) {
    mailbox *box = p->box;
    box->status = NO_ANSWER;
    if (!p->embedder.has_stopped) p->perform(task);
    p->embedder.has_faulted |= box->has_faulted;
    p->embedder.is_discarded = box->is_discarded;
    if (box->status == GT_OK) return GT_OK;
    p->embedder.has_stopped |= box->status == NO_ANSWER;
    return p->embedder.has_stopped ? GT_FAIL(error, GT_FAILED, "interrupted")
                                   : GT_FAIL(error, (gt_status)box->status, "%s", box->message);
}

static gt_status perform_task(embedder *self, embedder_task task, int number, const char *name,
                              gt_error *error) {
    python_race *p = (python_race *)self;
    if (self->has_faulted) return GT_FAIL(error, GT_FAILED, "the device has faulted");
    if (task == EMBEDDER_ENTER) GT_TRY(embedded_race_enter(&p->race, name, error));
    p->box->number = number;
    p->box->name = name;
    return ask(p, task, error);
}

static gt_status on_culprit(embedder *owner, const char *name, const char *reason,
                            gt_error *error) {
    python_race *p = (python_race *)owner;
    p->box->name = name;
    snprintf(p->box->message, sizeof p->box->message, "%s", reason);
    return ask(p, PYTHON_CULPRIT, error);
}

static gt_status run(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    (void)operands;
    return ask(gt_case_op(gt_plan_case(plan))->context, PYTHON_RUN, error);
}

static gt_status check(const gt_problem *problem, const void *reference, const gt_operand *operands,
                       gt_verdict *verdict, gt_error *error) {
    (void)reference, (void)operands;
    python_race *p = gt_case_op(problem->spec)->context;
    p->box->error = p->box->tolerance = NAN;
    p->box->message[0] = '\0';
    const gt_status status = ask(p, PYTHON_CHECK, error);
    verdict->error = p->box->error;
    verdict->tolerance = p->box->tolerance;
    if (status == GT_OK)
        snprintf(verdict->warning, sizeof verdict->warning, "%.255s", p->box->message);
    return status;
}

/* A candidate that does not compile says so when it runs. */
static void compile_ahead(const gt_case *spec, const environment *machine, trial *const *trials,
                          size_t count, double until) {
    (void)machine, (void)until;
    python_race *p = gt_case_op(spec)->context;
    char *names = xstrdup("");
    for (size_t i = 0; i < count; i++)
        if (trials[i]->status == OUTCOME_OK) xappend(&names, "%s\n", trials[i]->name);
    p->box->name = names;
    if (embedded_race_enter(&p->race, "", NULL) == GT_OK) (void)ask(p, PYTHON_COMPILE, NULL);
    free(names);
}

static gt_status read_settings(json_t *from, python_race *p, gt_error *error) {
    embedded_race *r = &p->race;
    json_int_t stream = 0, capture_stream = 0, search = 0;
    int hides_launch = 0, reuses = 0, retries = 0, replays = 0;
    json_error_t why;
    if (json_unpack_ex(from, &why, 0, "{s?s ss si sI sI s?I s?F sb sb sb sb}", "database",
                       &r->database, "command", &r->command, "device", &r->device, "stream",
                       &stream, "capture_stream", &capture_stream, "search", &search, "budget",
                       &r->budget, "hides_launch", &hides_launch, "reuses", &reuses, "retries",
                       &retries, "replays", &replays) != 0)
        return GT_FAIL(error, GT_INVALID, "the race's settings are malformed: %s", why.text);
    /* NOLINTBEGIN(performance-no-int-to-ptr): Python holds a stream as a number. */
    p->embedder.stream = (gt_stream)(uintptr_t)stream;
    p->embedder.capture_stream = (gt_stream)(uintptr_t)capture_stream;
    /* NOLINTEND(performance-no-int-to-ptr) */
    p->embedder.hides_launch = hides_launch;
    r->search = search;
    r->reuses = reuses;
    r->retries = retries;
    r->replays = replays;
    return GT_OK;
}

gt_status binding_race(const char *json, void (*perform)(int task), mailbox *box, char **out,
                       gt_error *error) {
    python_race p = {.embedder.perform = perform_task,
                     .perform = perform,
                     .box = box,
                     .race = {.embedder = &p.embedder,
                              .budget = INFINITY,
                              .compile_ahead = compile_ahead,
                              .on_culprit = on_culprit}};
    definition d = {.run = run, .check = check, .context = &p};
    case_results results = {0};
    box->race = &p;
    gt_status status = definition_read(&d, json, error);
    if (status == GT_OK) status = read_settings(d.request, &p, error);
    p.race.registry = d.registry;
    p.race.item = d.cases.items;
    if (status == GT_OK) status = embedded_race_run(&p.race, &results, error);
    if (status == GT_OK)
        status = hand_over_json(
            json_pack("{sb so}", "has_raced", p.race.has_raced, "case", case_as_json(&results)),
            out, error);
    box->has_faulted = p.embedder.has_faulted;
    box->race = NULL;
    case_results_clear(&results);
    definition_clear(&d);
    return status;
}

gt_status binding_enter(mailbox *box, const char *name, gt_error *error) {
    return embedded_race_enter(&box->race->race, name, error);
}

gt_status binding_drain(mailbox *box, gt_error *error) {
    const gpu card = {.present = true};
    const gt_status status = gpu_drain(&card, error);
    box->has_faulted = status != GT_OK && gpu_is_lost(&card, error);
    return status;
}
