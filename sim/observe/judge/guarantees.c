#include "observe/judge/guarantees.h"

#include "observe/judge/judge.h"

const char *const GUARANTEE_NAMES[GUARANTEE_COUNT + 1] = {
    "single_assignment", "no_loss", "one_owner", "commits_advance", "settles", "slo", NULL};

const char *const CULPRIT_NAMES[CULPRIT_COUNT] = {NULL,          "offset_reset", "early_commit",
                                                  "fatal_error", "join_refused", "long_batch",
                                                  "gc",          "overload",     "failing_record"};

static const Metric MEASURES[GUARANTEE_SLO] = {
    [GUARANTEE_SINGLE_ASSIGNMENT] = METRIC_DOUBLE_ASSIGNED,
    [GUARANTEE_NO_LOSS] = METRIC_LOST,
    [GUARANTEE_ONE_OWNER] = METRIC_MISOWNED_END_S,
    [GUARANTEE_COMMITS_ADVANCE] = METRIC_COMMIT_STALL_END_S,
    [GUARANTEE_SETTLES] = METRIC_UNSETTLED_END_S,
};

static Culprit blame_loss(const RunResult *result)
{
    if (result->accounts.passed_over > 0)
        return CULPRIT_OFFSET_RESET;
    return result->accounts.early_commits.known ? CULPRIT_EARLY_COMMIT : CULPRIT_NONE;
}

static Culprit blame_incident(const Incident *incident)
{
    if (incident->known && incident->cause == CAUSE_GC)
        return CULPRIT_GC;
    return incident->known && incident->kind == TRACE_BUSY ? CULPRIT_LONG_BATCH : CULPRIT_NONE;
}

/* Two things are the group's own doing: what went on after `since`, when the faults were long over, and a
 * process that failed and stayed down. */
static Culprit blame_disorder(const RunResult *result, Micros since)
{
    const GArray *episodes = result->episodes;
    if (result->episodes_omitted > 0)
        since = g_array_index(episodes, Episode, episodes->len / 2).began;
    for (guint i = episodes->len; i-- > 0;) {
        const Episode *episode = &g_array_index(episodes, Episode, i);
        if (episode->kind == EPISODE_FATAL &&
            (episode->began >= since || result->final_assignment->pdata[episode->consumer] == NULL))
            return CULPRIT_FATAL_ERROR;
        if (episode->began >= since && blame_incident(&episode->departure.root) != CULPRIT_NONE)
            return blame_incident(&episode->departure.root);
    }
    return judge_join_refusal(result).error != ERROR_NONE ? CULPRIT_JOIN_REFUSED : CULPRIT_NONE;
}

static Breach check_bound(Guarantee guarantee, Bound bound, const RunResult *result)
{
    const double value = result->judged[bound.metric];
    return (Breach){!bound_holds(&bound, value),  guarantee, CULPRIT_NONE, bound, value,
                    result->metrics[bound.metric]};
}

Breach guarantees_find_breach(const RunResult *result, const Demands *demands, Micros patience)
{
    for (Guarantee guarantee = 0; guarantee < GUARANTEE_SLO; guarantee++) {
        const double most = guarantee_is_of_recovery(guarantee) ? micros_to_seconds(patience) : 0;
        Breach breach = check_bound(guarantee, (Bound){MEASURES[guarantee], -HUGE_VAL, most, false}, result);
        if (!breach.broken || demands->waived[guarantee])
            continue;
        if (guarantee == GUARANTEE_NO_LOSS)
            breach.culprit = blame_loss(result);
        else if (guarantee_is_of_recovery(guarantee))
            breach.culprit = blame_disorder(result, result->lineup->duration - patience);
        if (guarantee == GUARANTEE_COMMITS_ADVANCE && breach.culprit == CULPRIT_NONE &&
            (result->accounts.overload.known || result->accounts.dependency_overload.known))
            breach.culprit = CULPRIT_OVERLOAD;
        if (guarantee == GUARANTEE_COMMITS_ADVANCE && result->accounts.blockage.known)
            breach.culprit = CULPRIT_FAILING_RECORD;
        return breach;
    }
    for (guint i = 0; i < demands->slos->len && !demands->waived[GUARANTEE_SLO]; i++) {
        const Breach breach = check_bound(GUARANTEE_SLO, g_array_index(demands->slos, Bound, i), result);
        if (breach.broken)
            return breach;
    }
    return (Breach){0};
}
