/* Most groups are in order a little after one session timeout, so a run first gets only that long to recover.
 * One that is not gets played again with all the time that it could need. */
#include "study/hunt/schedule_run.h"

enum { BRIEF_PATIENCES_TO_RECOVER = 4 };

static void note_commits(ScheduleRun *run, const TraceEvent *event)
{
    for (int i = 0; i < event->offset_count; i++) {
        const int group_partition =
            scenario_group_partition(run->variant->scenario, event->group, event->offsets[i].partition);
        if (!run->committed[group_partition])
            run->first_commits = event->at;
        run->committed[group_partition] = true;
    }
}

static void watch_event(void *context, const TraceEvent *event)
{
    ScheduleRun *run = context;
    Provoked *provoked = &run->provoked;
    moments_note(run->moments, event);
    if (event->kind == TRACE_COMMITTED)
        note_commits(run, event);
    else if (event->kind == TRACE_MEMBER_REMOVED)
        provoked->causes[event->cause] = true;
    else if (event->kind == TRACE_CLIENT_ERROR || event->kind == TRACE_COMMIT_FAILED)
        provoked->errors[event->error] = true;
    else if (event->kind == TRACE_FATAL)
        provoked->fatal[event->error] = true;
    provoked->poll_timeout |= event->kind == TRACE_POLL_TIMEOUT;
    run->offsets_reset |= event->kind == TRACE_OFFSET_RESET;
    run->misfired |= event->kind == TRACE_EVENT_SKIPPED;
}

static void watch_end(void *context, const RunResult *result)
{
    ScheduleRun *run = context;
    Demands demands = run->rules->demands;
    for (Guarantee guarantee = GUARANTEE_ONE_OWNER; guarantee < GUARANTEE_COUNT; guarantee++)
        demands.waived[guarantee] |= run->misfired || run->cut_at > 0;
    const Breach breach = guarantees_find_breach(result, &demands, run->patience);
    run->falls_behind = run_status_of(&result->verdict) == STATUS_LAG_GROWS;
    run->passed_over = result->accounts.passed_over;
    run->breach = breach;
    /* A target must not be missed only because the run ends while the group is catching up. */
    run->needs_longer = guarantee_is_of_recovery(breach.guarantee) ||
                        (breach.guarantee == GUARANTEE_SLO && isnan(result->metrics[METRIC_DRAIN_S]));
}

void schedule_run_clear(ScheduleRun *run)
{
    g_clear_pointer(&run->variant, variant_unref);
    g_clear_pointer(&run->moments, g_array_unref);
    g_clear_pointer(&run->committed, g_free);
}

/* The faults leave a backlog, so a group is also given as long again as they lasted. */
static Micros plan_duration(ScheduleRun *run, bool at_length)
{
    const Baseline *baseline = run->rules->baseline;
    const Schedule *schedule = &run->schedule;
    const Micros healed = MAX(schedule_healed_at(schedule), baseline->all_started);
    const Micros lasted = schedule->count > 0 ? healed - schedule->faults[0].at : 0;
    run->patience =
        at_length ? micros_align_up(baseline->patience + lasted, 0, MINUTE) : baseline->brief_patience;
    const Micros end = at_length ? healed + 2 * run->patience
                                 : healed + baseline->session + BRIEF_PATIENCES_TO_RECOVER * run->patience;
    const Micros least = run->rules->demands.slos->len > 0 ? baseline->own_duration : 0;
    return run->cut_at > 0 ? run->cut_at : MAX(micros_align_up(end, 0, MINUTE), least);
}

static void submit(RunQueue *queue, const HuntRules *rules, ScheduleRun *run, bool at_length)
{
    schedule_run_clear(run);
    *run = (ScheduleRun){
        .schedule = run->schedule, .cut_at = run->cut_at, .moments = moments_new(), .rules = rules};
    Document *document = schedule_document(&run->schedule, plan_duration(run, at_length));
    run->variant = variant_of_document(document, rules->runner.exact);
    if (run->variant->scenario == NULL) {
        run->misfired = true;
        return;
    }
    run->committed = g_new0(bool, (size_t)run->variant->scenario->group_partition_count);
    run_queue_submit_watched(queue, run->variant, run->schedule.seed,
                             (RunWatcher){.event = watch_event, .context = run}, watch_end);
}

void schedule_runs_play(const HuntRules *rules, ScheduleRun *runs, int count)
{
    for (int pass = 0; pass < 2; pass++) {
        RunQueue *queue = NULL;
        for (ScheduleRun *run = runs; run < runs + count; run++) {
            if (pass > 0 && !run->needs_longer)
                continue;
            queue = queue != NULL ? queue : run_queue_new(&rules->runner, count, NULL, NULL);
            submit(queue, rules, run, pass > 0);
        }
        g_clear_pointer(&queue, run_queue_finish);
    }
}
