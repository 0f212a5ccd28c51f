/* Most groups are in order a little after one session timeout, so a run first gets only that long to recover.
 * One that is not gets played again with all the time that it could need. */
#include "study/hunt/attempt.h"

enum { BRIEF_PATIENCES_TO_RECOVER = 4 };

static void note_commits(Attempt *attempt, const TraceEvent *event)
{
    for (int i = 0; i < event->offset_count; i++) {
        const int group_partition =
            scenario_group_partition(attempt->variant->scenario, event->group, event->offsets[i].partition);
        if (!attempt->committed[group_partition])
            attempt->first_commits = event->at;
        attempt->committed[group_partition] = true;
    }
}

static void watch_event(void *context, const TraceEvent *event)
{
    Attempt *attempt = context;
    Provoked *provoked = &attempt->provoked;
    moments_note(attempt->moments, event);
    if (event->kind == TRACE_COMMITTED)
        note_commits(attempt, event);
    else if (event->kind == TRACE_MEMBER_REMOVED)
        provoked->causes[event->cause] = true;
    else if (event->kind == TRACE_CLIENT_ERROR || event->kind == TRACE_COMMIT_FAILED)
        provoked->errors[event->error] = true;
    else if (event->kind == TRACE_FATAL)
        provoked->fatal[event->error] = true;
    provoked->poll_timeout |= event->kind == TRACE_POLL_TIMEOUT;
    attempt->offsets_reset |= event->kind == TRACE_OFFSET_RESET;
    attempt->misfired |= event->kind == TRACE_EVENT_SKIPPED;
}

static void watch_end(void *context, const RunResult *result)
{
    Attempt *attempt = context;
    Demands demands = attempt->judge->demands;
    for (Guarantee guarantee = GUARANTEE_ONE_OWNER; guarantee < GUARANTEE_COUNT; guarantee++)
        demands.waived[guarantee] |= attempt->misfired || attempt->cut_at > 0;
    Breach breach = guarantees_judge(attempt->variant->scenario, result, &demands, attempt->patience);
    attempt->falls_behind = run_status_of(&result->verdict) == STATUS_LAG_GROWS;
    attempt->passed_over = result->passed_over;
    if (breach.guarantee == GUARANTEE_COMMITS_ADVANCE && breach.culprit == CULPRIT_NONE &&
        keeping_up_find_overload(attempt->variant->scenario, result).consumer != TRACE_NOBODY)
        breach.culprit = CULPRIT_OVERLOAD;
    attempt->breach = breach;
    /* A target must not be missed only because the run ends while the group is catching up. */
    attempt->needs_longer = guarantee_is_of_recovery(breach.guarantee) ||
                            (breach.guarantee == GUARANTEE_SLO && isnan(result->metrics[METRIC_DRAIN_S]));
}

void attempt_clear(Attempt *attempt)
{
    g_clear_pointer(&attempt->variant, variant_unref);
    g_clear_pointer(&attempt->moments, g_array_unref);
    g_clear_pointer(&attempt->committed, g_free);
}

/* The faults leave a backlog, so a group is also given as long again as they lasted. */
static Micros plan_duration(Attempt *attempt, bool at_length)
{
    const Baseline *baseline = attempt->judge->baseline;
    const Schedule *schedule = &attempt->schedule;
    const Micros healed = MAX(schedule_healed_at(schedule), baseline->all_started);
    const Micros lasted = schedule->count > 0 ? healed - schedule->faults[0].at : 0;
    attempt->patience =
        at_length ? micros_align_up(baseline->patience + lasted, 0, MINUTE) : baseline->brief_patience;
    const Micros end = at_length
                           ? healed + 2 * attempt->patience
                           : healed + baseline->session + BRIEF_PATIENCES_TO_RECOVER * attempt->patience;
    const Micros least = attempt->judge->demands.slos->len > 0 ? baseline->own_duration : 0;
    return attempt->cut_at > 0 ? attempt->cut_at : MAX(micros_align_up(end, 0, MINUTE), least);
}

static void submit(RunQueue *queue, const Judge *judge, Attempt *attempt, bool at_length)
{
    attempt_clear(attempt);
    *attempt = (Attempt){
        .schedule = attempt->schedule, .cut_at = attempt->cut_at, .moments = moments_new(), .judge = judge};
    Document *document = schedule_document(&attempt->schedule, plan_duration(attempt, at_length));
    attempt->variant = variant_of_document(document, judge->runner.exact);
    if (attempt->variant->scenario == NULL) {
        attempt->misfired = true;
        return;
    }
    attempt->committed = g_new0(bool, (size_t)attempt->variant->scenario->group_partition_count);
    run_queue_submit_watched(queue, attempt->variant, attempt->schedule.seed,
                             (RunWatcher){.event = watch_event, .context = attempt}, watch_end);
}

void attempts_play(const Judge *judge, Attempt *attempts, int count)
{
    for (int pass = 0; pass < 2; pass++) {
        RunQueue *queue = NULL;
        for (Attempt *attempt = attempts; attempt < attempts + count; attempt++) {
            if (pass > 0 && !attempt->needs_longer)
                continue;
            queue = queue != NULL ? queue : run_queue_new(&judge->runner, count, NULL, NULL);
            submit(queue, judge, attempt, pass > 0);
        }
        g_clear_pointer(&queue, run_queue_finish);
    }
}
