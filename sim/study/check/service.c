#include "study/check/service.h"

#include "run/run.h"
#include "study/check/calm.h"
#include "study/check/recovery.h"
#include "study/drills/sizes.h"

/* The most that one run may take of the steps that are left, so that later runs get some too. */
#define SHARE_OF_DRILL 0.4
#define SHARE_OF_OWN_RUN 0.75
#define SHARE_OF_LONG_SHOT 0.1 /* for a run that fits only if a fix has made it far shorter */

static void survey_rest(CheckedService *service)
{
    const Scenario *scenario = service->rest->scenario;
    const RunResult *result = service->rest->result;
    int most_held = -1;
    service->runs_at_rest = drill_run_expulsions(service->rest) == 0 && result->unowned_at_end == 0 &&
                            drill_run_failures(service->rest).count == 0;
    for (int consumer = 0; consumer < scenario->consumer_count; consumer++) {
        const PartitionList *held = result->final_assignment->pdata[consumer];
        service->consumers += held != NULL;
        service->idle_consumers += held != NULL && held->count == 0;
        if (held != NULL && held->count > most_held) {
            most_held = held->count;
            service->victim = scenario_process_of(scenario, consumer)->name;
        }
    }
    for (guint i = result->series->len / 2; i < result->series->len; i++)
        service->usual_waiting =
            fmax(service->usual_waiting, (double)g_array_index(result->series, SeriesPoint, i).unprocessed);
}

CheckedService *service_new(Document *document, const ServiceOptions *options, GError **error)
{
    g_autoptr(CheckedService) service = g_new0(CheckedService, 1);
    service->document = document;
    service->options = *options;
    service->runs = g_ptr_array_new_with_free_func((GDestroyNotify)drill_run_free);
    service->scenario = scenario_read(document, error);
    if (service->scenario == NULL)
        return NULL;
    service->loads = g_new0(EntryLoad, (size_t)service->scenario->entry_count);
    service->calm_document = calm_document_new(document, service->scenario);
    service->calm = scenario_read(service->calm_document, error);
    if (service->calm == NULL)
        return NULL;
    service->rest = service_drill(service, DRILL_REST, 0);
    if (drill_was_run(service->rest))
        survey_rest(service);
    return g_steal_pointer(&service);
}

void service_free(CheckedService *service)
{
    g_ptr_array_unref(service->runs);
    g_clear_pointer(&service->calm, scenario_free);
    g_clear_pointer(&service->calm_document, document_free);
    g_clear_pointer(&service->scenario, scenario_free);
    document_free(service->document);
    g_free(service->loads);
    g_free(service);
}

static double most_steps(const CheckedService *service, DrillKind kind)
{
    const WorkBudget *budget = service->options.budget;
    if (kind != AS_WRITTEN)
        return work_budget_share(budget, SHARE_OF_DRILL);
    const bool is_long_shot = service->options.own_run_steps > work_budget_share(budget, SHARE_OF_OWN_RUN);
    return work_budget_share(budget, is_long_shot ? SHARE_OF_LONG_SHOT : SHARE_OF_OWN_RUN);
}

static DrillRun *run_once(const CheckedService *service, DrillKind kind, const DrillOptions *options,
                          uint64_t seed_shift)
{
    WorkBudget *budget = service->options.budget;
    const DrillRunOptions run_options = {.exact = service->options.exact,
                                         .seed_shift = seed_shift,
                                         .slos = drill_has_targets(kind) ? service->options.slos : NULL,
                                         .budget = budget,
                                         .most_steps = most_steps(service, kind)};
    DrillRun *run = g_new(DrillRun, 1);
    *run = (DrillRun){.kind = kind, .amount = options->amount, .recovery_s = (double)NAN};
    /* A drill begins as the run at rest does, so it cannot fit the budget if that did not. */
    const bool is_hopeless = kind < DRILL_REST && service->rest->is_too_long;
    if (is_hopeless || steps_to_read(service->scenario) > run_options.most_steps) {
        drill_run_give_up(run, budget);
        return run;
    }
    budget->left -= steps_to_read(service->scenario);
    g_auto(Drill) drill = {0};
    if (kind != AS_WRITTEN)
        drill = drill_make(service->calm_document, service->calm, kind, options);
    else if (seed_shift > 0)
        drill_add_jitter(drill.document = document_copy(service->document));
    const Document *document = kind == AS_WRITTEN && seed_shift == 0 ? service->document : drill.document;
    g_autoptr(GError) error = NULL;
    run->description = g_strdup(drill.description);
    run->scenario = document != NULL ? scenario_read(document, &error) : NULL;
    if (run->scenario == NULL || !run_check_cost(run->scenario, service->options.exact, &error)) {
        run->refusal = g_strdup(error != NULL ? error->message : "no consumer starts by itself");
        return run;
    }
    drill_run_simulate(run, &run_options);
    if (drill_was_run(run))
        run->recovery_s = recovery_time_s(run, drill.at, 2 * service->usual_waiting + service->consumers);
    return run;
}

/* A short run gives the finer times, so each drill is played short first. */
static const Micros AFTERMATHS[LAST_STAGE + 1] = {90 * SECOND, 8 * MINUTE, 40 * MINUTE};

static DrillRun *run_stage(const CheckedService *service, DrillKind kind, int64_t amount, int stage,
                           uint64_t seed_shift)
{
    g_assert(stage >= 0 && stage <= LAST_STAGE);
    const DrillOptions options = {.amount = amount,
                                  .victim = service->victim,
                                  .aftermath = AFTERMATHS[stage] + drill_patience(service->calm),
                                  .may_go_one_by_one = stage == LAST_STAGE};
    DrillRun *run = run_once(service, kind, &options, seed_shift);
    run->stage = stage;
    return run;
}

DrillRun *service_probe(const CheckedService *service, DrillKind kind, int64_t amount)
{
    return run_stage(service, kind, amount, 0, 0);
}

DrillRun *service_rerun(const CheckedService *service, const DrillRun *run, uint64_t seed_shift)
{
    return run_stage(service, run->kind, run->amount, run->stage, seed_shift);
}

/* Replaces the run with that of the next stage. False if there is none, or the budget does not cover it. */
static bool lengthen(const CheckedService *service, DrillRun *run)
{
    if (run->kind >= DRILL_REST || run->stage == LAST_STAGE || service->rest->status != STATUS_OK)
        return false;
    g_autoptr(DrillRun) longer = run_stage(service, run->kind, run->amount, run->stage + 1, 0);
    if (!drill_was_run(longer))
        return false;
    const DrillRun shorter = *run;
    *run = *longer;
    *longer = shorter;
    return true;
}

void service_time_recoveries(CheckedService *service)
{
    for (int stage = 0; stage < LAST_STAGE; stage++) {
        for (guint i = 0; i < service->runs->len; i++) {
            DrillRun *run = service->runs->pdata[i];
            if (drill_was_run(run) && run->stage == stage && isnan(run->recovery_s))
                lengthen(service, run);
        }
    }
}

/* A longer run is played only while the group shows no sign of getting over the fault. */
static DrillRun *run_until_recovering(const CheckedService *service, DrillKind kind, int64_t amount)
{
    DrillRun *run = service_probe(service, kind, amount);
    const int shortfalls = service->options.budget->shortfalls;
    bool may_go_on = drill_was_run(run) && !drill_is_of_dependency(kind);
    while (may_go_on && !drill_run_is_recovering(run))
        may_go_on = lengthen(service, run);
    run->is_too_long |= service->options.budget->shortfalls > shortfalls;
    return run;
}

const DrillRun *service_drill(CheckedService *service, DrillKind kind, int64_t amount)
{
    for (guint i = 0; i < service->runs->len; i++) {
        const DrillRun *known = service->runs->pdata[i];
        if (known->kind == kind && known->amount == amount)
            return known;
    }
    DrillRun *run = run_until_recovering(service, kind, amount);
    g_ptr_array_add(service->runs, run);
    return run;
}
