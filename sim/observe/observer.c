#include "engine/assertion.h"
#include "observe/judge/judge.h"
#include "observe/parts.h"
#include "observe/parts/counts.h"

#include <math.h>
#include <string.h>

Observer *observer_new(Lineup *lineup, bool with_timeline)
{
    RUN_ASSERT(lineup->warmup < lineup->duration);
    RunResult *result = run_result_new(lineup, with_timeline);
    Observer *observer = g_new(Observer, 1);
    *observer = (Observer){.result = result, .is_warming_up = lineup->warmup > 0};
    failures_init(&observer->failures, result);
    ownership_init(&observer->ownership, result);
    operations_init(&observer->operations, result);
    marking_init(&observer->marking, result, &observer->operations);
    causes_init(&observer->causes, result, &observer->ownership, &observer->operations);
    mishaps_init(&observer->mishaps, lineup, &observer->causes);
    episodes_init(&observer->episodes, result, &observer->ownership, &observer->operations,
                  &observer->causes);
    shares_init(&observer->shares, result, &observer->episodes);
    states_init(&observer->states, result, &observer->ownership, &observer->causes);
    recovery_init(&observer->recovery, result, &observer->ownership, &observer->operations,
                  &observer->causes);
    return observer;
}

RunResult *observer_result(const Observer *observer)
{
    return observer->result;
}

void observer_event(Observer *observer, const TraceEvent *event)
{
    RUN_ASSERT(observer_takes(event));
    RUN_ASSERT(event->at >= observer->now);
    RUN_ASSERT(observer->is_warming_up == (event->at < observer->result->lineup->warmup));
    observer->now = event->at;
    counts_event(observer->result, event);
    failures_event(&observer->failures, event);
    recovery_event(&observer->recovery, event);
    ownership_event(&observer->ownership, event);
    operations_event(&observer->operations, event);
    marking_event(&observer->marking, event);
    causes_event(&observer->causes, event);
    mishaps_event(&observer->mishaps, event);
    episodes_event(&observer->episodes, event);
    shares_event(&observer->shares, event);
    states_event(&observer->states, event);
}

/* Harm that outlasts the warm-up stays in the metrics: a partition that still has two owners, and a process
 * that is still down after a fatal error. */
void observer_end_warmup(Observer *observer)
{
    RUN_ASSERT(observer->is_warming_up);
    observer->is_warming_up = false;
    RunResult *result = observer->result;
    const int still_doubled = shares_end_warmup(&observer->shares);
    ownership_count_until(&observer->ownership, result->lineup->warmup);
    operations_count_until(&observer->operations, result->lineup->warmup);
    const int still_down = episodes_end_warmup(&observer->episodes);
    result->warmup_harm =
        (WarmupHarm){.expulsions = result->expulsions,
                     .fatal_errors = (int64_t)result->metrics[METRIC_FATAL_ERRORS] - still_down,
                     .double_assigned = (int64_t)result->metrics[METRIC_DOUBLE_ASSIGNED] - still_doubled};
    counts_end_warmup(result);
    failures_end_warmup(&observer->failures);
    memset(result->metrics, 0, sizeof result->metrics);
    memset(result->stray_idle_s, 0, sizeof result->stray_idle_s);
    result->told_until = NEVER;
    result->expulsions = 0;
    result->metrics[METRIC_DOUBLE_ASSIGNED] = still_doubled;
    result->metrics[METRIC_FATAL_ERRORS] = still_down;
}

/* The accounts have already given `judged` its latencies, unless nothing was processed. */
static void settle_metrics(RunResult *result)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (metric_needs_accounts(metric) && !result->accounts.known)
            result->metrics[metric] = (double)NAN;
        else if (metric_is_seconds(metric) || metric == METRIC_CONSUMER_HOURS)
            result->metrics[metric] = round(result->metrics[metric] * SECOND) / SECOND;
        if (!metric_is_latency(metric) || isnan(result->metrics[metric]))
            result->judged[metric] = result->metrics[metric];
    }
}

RunResult *observer_finish(Observer *observer)
{
    RunResult *result = observer->result;
    /* A part frees its state when it finishes, so it finishes before those that it reads. */
    ownership_count_until(&observer->ownership, result->lineup->duration);
    recovery_finish(&observer->recovery, &observer->mishaps);
    states_finish(&observer->states);
    shares_finish(&observer->shares);
    episodes_finish(&observer->episodes);
    causes_finish(&observer->causes);
    marking_finish(&observer->marking);
    operations_finish(&observer->operations);
    ownership_finish(&observer->ownership);
    failures_finish(&observer->failures);
    g_free(observer);
    settle_metrics(result);
    judge_run(result);
    return result;
}
