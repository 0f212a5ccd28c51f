#include "study/check/internal.h"

#include <string.h>

Finding *audit_find(const Audit *audit, const char *id)
{
    for (guint i = 0; i < audit->findings->len; i++)
        if (strcmp(((Finding *)audit->findings->pdata[i])->id, id) == 0)
            return audit->findings->pdata[i];
    return NULL;
}

const Play *audit_play(const Audit *audit, DrillKind kind)
{
    const Play *found = kind == DRILL_REST ? audit->bench->rest : NULL;
    for (guint i = 0; i < audit->plays->len; i++)
        if (((Play *)audit->plays->pdata[i])->kind == kind)
            found = audit->plays->pdata[i];
    return play_ran(found) ? found : NULL;
}

const char *play_name(const Play *play)
{
    return play->kind == AS_WRITTEN ? "as-written" : drill_name(play->kind);
}

Text drill_phrase(DrillKind kind)
{
    Text phrase;
    if (kind == AS_WRITTEN || kind == DRILL_REST)
        g_strlcpy(phrase.text, kind == AS_WRITTEN ? "the run as written" : "a run at rest",
                  sizeof phrase.text);
    else
        g_snprintf(phrase.text, sizeof phrase.text, "the %s drill", drill_name(kind));
    return phrase;
}

/* An import's one deploy is a drill already. */
static bool has_own_story(const Audit *audit)
{
    const Scenario *scenario = audit->bench->scenario;
    bool has_story = audit->options->import == NULL || scenario->event_count > 1;
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        has_story |= entry->autoscale != NULL || entry->spec->gc_count > 0 ||
                     entry->spec->work.slow_share > 0 || entry->faults[FAULT_CRASH].every > 0 ||
                     entry->faults[FAULT_PAUSE].every > 0;
    return has_story || (scenario->event_count == 1 && scenario->events[0].kind != EVENT_DEPLOY);
}

static const DrillKind PLAYED[] = {DRILL_CRASH,   DRILL_PAUSE,       DRILL_DEPLOY,
                                   DRILL_BACKLOG, DRILL_COORDINATOR, AS_WRITTEN};
static const DrillKind SEARCHED[] = {DRILL_PAUSES, DRILL_SLOW_RECORD, DRILL_SLOW_BATCH, DRILL_FLOOD};

/* On any thread: each kind reads the bench, and writes a place of its own. */
static void measure(void *kind_pointer, void *audit_pointer)
{
    const DrillKind *kind = kind_pointer;
    Audit *audit = audit_pointer;
    if (*kind == DRILL_PAUSES)
        audit->pause = margin_of_pause(audit->bench);
    else if (*kind == DRILL_SLOW_RECORD)
        audit->record = margin_of_record(audit->bench);
    else if (*kind == DRILL_SLOW_BATCH)
        audit->batched_record = margin_of_batched_record(audit->bench);
    else if (*kind == DRILL_FLOOD)
        audit->capacity = margin_of_rate(audit->bench);
    else
        audit->plays->pdata[kind - PLAYED] = bench_play(audit->bench, *kind, 0);
}

static void simulate(Audit *audit)
{
    g_ptr_array_set_size(audit->plays, (int)G_N_ELEMENTS(PLAYED) - !has_own_story(audit));
    GThreadPool *threads = g_thread_pool_new(measure, audit, audit->options->jobs, FALSE, NULL);
    /* The scenario as written is likely to be the longest, so it goes first. */
    for (guint i = audit->plays->len; i > 0; i--)
        g_thread_pool_push(threads, (void *)&PLAYED[i - 1], NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SEARCHED); i++)
        g_thread_pool_push(threads, (void *)&SEARCHED[i], NULL);
    g_thread_pool_free(threads, FALSE, TRUE);
    for (guint i = 0; i < audit->plays->len; i++) {
        const Play *play = audit->plays->pdata[i];
        if (!play_ran(play) && audit_find(audit, "not-simulated") == NULL)
            audit_add(audit, "not-simulated", SEVERITY_WARNING, "consumers",
                      g_strdup_printf("Left out is %s: %s.", drill_phrase(play->kind).text, play->refusal));
    }
}

static void apply_rules(Audit *audit)
{
    const Scenario *scenario = audit->bench->scenario;
    for (int i = 0; i < scenario->entry_count; i++) {
        const Subject subject = subject_of(audit, &scenario->entries[i]);
        rules_of_release(&subject);
        rules_of_settings(&subject);
    }
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (!event->has_own_spec)
            continue;
        const Subject subject = subject_of_event(audit, scenario, event);
        rules_of_release(&subject);
        rules_of_settings(&subject);
    }
    rules_of_groups(audit);
}

static bool is_ignored(const Audit *audit, const Finding *finding)
{
    return audit->options->ignored != NULL &&
           g_strv_contains((const char *const *)audit->options->ignored, finding->id);
}

static int gravest_first(const void *a, const void *b)
{
    return (int)(*(Finding *const *)b)->severity - (int)(*(Finding *const *)a)->severity;
}

static void conclude(Audit *audit)
{
    g_ptr_array_set_size(audit->cases, 0);
    for (guint i = audit->findings->len; i > 0; i--) {
        Finding *finding = audit->findings->pdata[i - 1];
        const FindingKind *kind = finding_kind(finding->id);
        if (finding->fix->len == 0)
            g_ptr_array_add(finding->fix, g_strdup(kind != NULL ? kind->advice : "see docs/import.md"));
        if (is_ignored(audit, finding)) {
            audit->ignored++;
            g_ptr_array_remove_index(audit->findings, i - 1);
        }
    }
    g_ptr_array_sort(audit->findings, gravest_first);
}

Audit *audit_run(const Document *document, const AuditOptions *options, GError **error)
{
    g_autoptr(Audit) audit = g_new(Audit, 1);
    const Margin unknown = {(double)NAN, false};
    *audit = (Audit){.options = options,
                     .given = document,
                     .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
                     .plays = g_ptr_array_new_with_free_func((GDestroyNotify)play_free),
                     .cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free),
                     .pause = unknown,
                     .record = unknown,
                     .batched_record = unknown,
                     .capacity = {.highest_rate = (double)NAN}};
    GError *problem = NULL;
    notes_report(audit);
    Document *accepted = refusals_mend(audit, &problem);
    if (accepted != NULL)
        audit->bench = bench_new(accepted, options->exact, &problem);
    if (problem != NULL) {
        g_propagate_error(error, problem);
        return NULL;
    }
    if (audit->bench != NULL) {
        simulate(audit);
        apply_rules(audit);
        diagnose_failures(audit);
        diagnose_timeouts(audit);
        diagnose_sessions(audit);
        diagnose_capacity(audit);
        diagnose_targets(audit);
        cases_prove(audit);
    }
    conclude(audit);
    return g_steal_pointer(&audit);
}

void audit_free(Audit *audit)
{
    g_ptr_array_unref(audit->cases);
    g_ptr_array_unref(audit->findings);
    g_ptr_array_unref(audit->plays);
    g_clear_pointer(&audit->bench, bench_free);
    g_free(audit);
}
