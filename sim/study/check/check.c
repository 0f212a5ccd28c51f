#include "study/check/check.h"

#include "engine/text_list.h"
#include "study/check/finding_kinds.h"
#include "study/check/fixes/try_fixes.h"
#include "study/check/load.h"
#include "study/check/margins.h"
#include "study/check/proposals.h"
#include "study/check/rules/import_notes.h"
#include "study/check/rules/refusals.h"
#include "study/check/rules/rules.h"
#include "study/check/seeds.h"
#include "study/drills/sizes.h"
#include "study/retries.h"

#include <string.h>

/* The part of the budget that the drills must leave for trying fixes, and the most that is spent on timing
 * recoveries after that. */
#define SHARE_OF_FIXES 0.35
#define SHARE_OF_RECOVERIES 0.5

Finding *check_finding(const ServiceCheck *check, const char *id)
{
    g_assert(finding_kind(id) != NULL);
    for (guint i = 0; i < check->findings->len; i++)
        if (strcmp(((Finding *)check->findings->pdata[i])->id, id) == 0)
            return check->findings->pdata[i];
    return NULL;
}

const DrillRun *check_drill(const ServiceCheck *check, DrillKind kind)
{
    const DrillRun *found = kind == DRILL_REST && check->service != NULL ? check->service->rest : NULL;
    for (guint i = 0; i < check->runs->len; i++)
        if (((DrillRun *)check->runs->pdata[i])->kind == kind)
            found = check->runs->pdata[i];
    return drill_was_run(found) ? found : NULL;
}

static bool has_static_members(const Scenario *scenario)
{
    for (int i = 0; i < scenario->entry_count; i++)
        if (scenario->entries[i].spec->settings.instance_id != NULL &&
            scenario->entries[i].start < scenario->duration)
            return true;
    return false;
}

/* Drills that most findings rest on are run first, in case the budget runs out. */
static void run_standard_drills(ServiceCheck *check)
{
    static const DrillKind first[] = {DRILL_BACKLOG, DRILL_DEPLOY, AS_WRITTEN};
    static const DrillKind listed[] = {DRILL_CRASH,   DRILL_RESTART,     DRILL_PAUSE, DRILL_DEPLOY,
                                       DRILL_BACKLOG, DRILL_COORDINATOR, AS_WRITTEN};
    service_capacity(check->service);
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        service_drill(check->service, first[i], 0);
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
        if (listed[i] != DRILL_RESTART || has_static_members(check->service->calm))
            g_ptr_array_add(check->runs, (void *)service_drill(check->service, listed[i], 0));
}

void check_diagnose(ServiceCheck *check)
{
    g_assert(check->service != NULL && check->runs->len == 0);
    run_standard_drills(check);
    rules_apply(check);
}

bool check_is_complete(const ServiceCheck *check)
{
    for (guint i = 0; i < check->service->runs->len; i++)
        if (((const DrillRun *)check->service->runs->pdata[i])->is_too_long)
            return false;
    return !check->service->lacks_margins && check->left_out->len == 0;
}

static bool knows_any_retries(const CheckedService *service)
{
    for (const EntrySpec *entry = NULL; next_starting_entry(service->calm, &entry);)
        if (retries_are_known(service->calm_document, entry))
            return true;
    return false;
}

/* The report shows the margins and the drills of a dependency, whether or not a rule has asked for them. */
static void measure_margins(ServiceCheck *check)
{
    const DrillRun *slowed = service_drill(check->service, DRILL_SLOW_DEPENDENCY, 0);
    g_ptr_array_insert(check->runs, (int)check->runs->len - 1, (void *)slowed);
    if (knows_any_retries(check->service))
        g_ptr_array_insert(check->runs, (int)check->runs->len - 1,
                           (void *)service_drill(check->service, DRILL_FAILING_DEPENDENCY, 0));
    check->capacity = service_capacity(check->service);
    check->slowdown = margin_of_slowdown(check->service);
    check->pause = margin_of_pause(check->service);
    check->record = margin_of_record(check->service);
    check->batched_record = margin_of_batched_record(check->service);
    if (check->service->lacks_margins || check->service->rest->is_too_long)
        text_list_add_once(check->left_out, "the margins that are unknown");
}

/* Tells of the drills that were refused, with each reason once, and of all that the budget did not cover. */
static void report_left_out(ServiceCheck *check)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GString) skipped = g_string_new("");
    const char *told = NULL;
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        if (run->is_too_long)
            g_string_append_printf(skipped, "; %s%s", drill_was_run(run) ? "the end of " : "",
                                   drill_phrase(run->kind).text);
        if (run->is_too_long || drill_was_run(run) || g_strcmp0(told, run->refusal) == 0)
            continue;
        g_string_append_printf(text, "Left out is %s: %s. ", drill_phrase(run->kind).text, run->refusal);
        told = run->refusal;
    }
    for (guint i = 0; i < check->left_out->len; i++)
        g_string_append_printf(skipped, "; %s", (char *)check->left_out->pdata[i]);
    if (skipped->len > 0)
        g_string_append_printf(text, "A check does a fixed amount of work, which did not cover: %s.",
                               skipped->str + 2);
    if (text->len > 0)
        check_add_finding(check, "not-simulated", SEVERITY_WARNING, "consumers",
                          g_strdup(g_strchomp(text->str)));
}

bool check_ignores(const ServiceCheck *check, const Finding *finding)
{
    return check->options->ignored != NULL &&
           g_strv_contains((const char *const *)check->options->ignored, finding->id);
}

static int gravest_first(const void *a, const void *b)
{
    return (int)(*(Finding *const *)b)->severity - (int)(*(Finding *const *)a)->severity;
}

/* Gives advice where there is no fix, drops what is ignored, and sorts the rest. */
static void conclude(ServiceCheck *check)
{
    g_ptr_array_set_size(check->proposals, 0);
    for (guint i = check->findings->len; i > 0; i--) {
        Finding *finding = check->findings->pdata[i - 1];
        const FindingKind *kind = finding_kind(finding->id);
        finding->is_advice = finding->fix->len == 0;
        if (finding->is_advice)
            g_ptr_array_add(finding->fix, g_strdup(finding->advice != NULL ? finding->advice
                                                   : kind != NULL          ? kind->advice
                                                                           : "see docs/import.md"));
        if (check_ignores(check, finding)) {
            check->ignored++;
            g_ptr_array_remove_index(check->findings, i - 1);
        }
    }
    g_ptr_array_sort(check->findings, gravest_first);
}

/* Reads the service and runs it at rest. NULL if the scenario is malformed. */
static ServiceCheck *open_check(const Document *document, const CheckOptions *options, WorkBudget *budget,
                                double own_run_steps, GError **error)
{
    g_autoptr(ServiceCheck) check = g_new(ServiceCheck, 1);
    const Margin unknown = {(double)NAN, false};
    *check = (ServiceCheck){.options = options,
                            .given = document,
                            .budget = g_rc_box_acquire(budget),
                            .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
                            .runs = g_ptr_array_new(),
                            .left_out = g_ptr_array_new_with_free_func(g_free),
                            .proposals = g_ptr_array_new_with_free_func((GDestroyNotify)proposals_free),
                            .pause = unknown,
                            .record = unknown,
                            .batched_record = unknown,
                            .slowdown = (double)NAN,
                            .capacity = {.highest_rate = (double)NAN}};
    GError *problem = NULL;
    report_import_notes(check);
    Document *accepted = mend_refusals(check, &problem);
    if (accepted != NULL)
        check->service = service_new(
            accepted, &(ServiceOptions){options->exact, options->slos, budget, own_run_steps}, &problem);
    if (problem != NULL) {
        g_propagate_error(error, problem);
        return NULL;
    }
    return g_steal_pointer(&check);
}

ServiceCheck *check_with_edits(const ServiceCheck *check, const Overrides *edits)
{
    /* An edit goes over all entries, and so does the rule for each entry. */
    const double entries = check->service->scenario->entry_count;
    const double steps = 4 * steps_to_read(check->service->scenario) + (edits->len + entries) * entries;
    if (steps > work_budget_share(check->budget, 0.25)) {
        check->budget->shortfalls++;
        return NULL;
    }
    check->budget->left -= steps;
    g_autoptr(Document) document = document_copy(check->given);
    if (!edits_apply(edits, document))
        return NULL;
    const DrillRun *own = service_drill(check->service, AS_WRITTEN, 0);
    g_autoptr(ServiceCheck) after =
        open_check(document, check->options, check->budget, own->is_too_long ? HUGE_VAL : own->steps, NULL);
    if (after == NULL || after->service == NULL)
        return NULL;
    after->edited = g_steal_pointer(&document);
    return g_steal_pointer(&after);
}

ServiceCheck *check_run(const Document *document, const CheckOptions *options, GError **error)
{
    WorkBudget *budget = g_rc_box_new0(WorkBudget);
    budget->left = options->effort * USUAL_BUDGET_STEPS;
    budget->reserved = SHARE_OF_FIXES * budget->left;
    budget->stop = options->stop;
    ServiceCheck *check = open_check(document, options, budget, 0, error);
    g_rc_box_release(budget);
    if (check == NULL)
        return NULL;
    if (check->service != NULL) {
        /* Only the report needs this drill in every check, so the checks that try fixes run it on demand. */
        service_drill(check->service, DRILL_SLOW_DEPENDENCY, 0);
        check_diagnose(check);
        measure_margins(check);
    }
    if (check->service != NULL && !options->skips_fixes) {
        check->budget->reserved = 0;
        check_try_fixes(check);
        report_left_out(check);
        /* No finding rests on the times of recovery, so they get only a part of the budget. */
        check->budget->left =
            fmin(check->budget->left, SHARE_OF_RECOVERIES * options->effort * USUAL_BUDGET_STEPS);
        service_time_recoveries(check->service);
        check_other_seeds(check);
    }
    conclude(check);
    return check;
}

bool check_passes(const ServiceCheck *check, Severity fail_on)
{
    /* A missed target fails as it does in every command, also where it rests on a guess. */
    bool passes = check_finding(check, "slo-missed") == NULL;
    for (guint i = 0; i < check->findings->len; i++)
        passes &= ((const Finding *)check->findings->pdata[i])->severity < fail_on;
    return passes;
}

void check_free(ServiceCheck *check)
{
    g_ptr_array_unref(check->proposals);
    g_ptr_array_unref(check->findings);
    g_ptr_array_unref(check->runs);
    g_ptr_array_unref(check->left_out);
    g_clear_pointer(&check->service, service_free);
    g_clear_pointer(&check->edited, document_free);
    g_rc_box_release(check->budget);
    g_free(check->race_of_fix);
    g_free(check);
}
