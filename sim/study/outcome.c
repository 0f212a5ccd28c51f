#include "study/outcome.h"

#include "study/caveats/batch_fill.h"

#include <math.h>

const char *run_status_name(RunStatus status)
{
    static const char *const names[STATUS_COUNT] = {"ok", "lag_grows", "commits_stall", "refused", "behind"};
    return names[status];
}

RunStatus run_status_of(const Verdict *verdict)
{
    if (verdict_keeps_up(verdict))
        return STATUS_OK;
    if (verdict_has(verdict, VERDICT_STALLED) || verdict_has(verdict, VERDICT_LIVELOCK) ||
        verdict_has(verdict, VERDICT_BLOCKED))
        return STATUS_COMMITS_STALL;
    return verdict->lag_grows ? STATUS_LAG_GROWS : STATUS_BEHIND;
}

bool has_unfinished_deploy(const RunResult *result)
{
    for (guint i = 0; i < result->operations->len; i++)
        if (g_array_index(result->operations, Operation, i).rolled_out == NEVER)
            return true;
    return false;
}

Outcome outcome_of_run(const Scenario *scenario, const RunResult *result)
{
    const int watched = batch_fill_entry(scenario);
    Outcome outcome = {.status = run_status_of(&result->verdict),
                       .verdict = result->verdict.code,
                       .all_verdicts = result->verdict.all,
                       .has_unfinished_deploy = has_unfinished_deploy(result),
                       .fullest_batch =
                           watched >= 0 ? (double)result->entries[watched].fullest_batch : (double)NAN};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        outcome.metrics[metric] = result->metrics[metric];
        outcome.judged[metric] = result->judged[metric];
    }
    for (guint i = 0; i < result->skipped_events->len; i++)
        outcome.skipped_until =
            MAX(outcome.skipped_until, g_array_index(result->skipped_events, SkippedEvent, i).number + 1);
    return outcome;
}

Outcome outcome_of_refusal(const char *refusal)
{
    Outcome outcome = {
        .status = STATUS_REFUSED, .verdict = VERDICT_COUNT, .refusal = refusal, .fullest_batch = (double)NAN};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        outcome.metrics[metric] = outcome.judged[metric] = (double)NAN;
    return outcome;
}
