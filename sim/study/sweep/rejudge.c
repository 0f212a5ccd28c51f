#include "study/sweep/rejudge.h"

#include "run/targets.h"

static bool is_undecided(const Rejudge *rejudge, int target, const Outcome *outcome)
{
    const Sweep *sweep = rejudge->sweep;
    const Bound *bound = &rejudge->criteria->targets[target];
    const bool was_played_for = sweep->played_for != NULL &&
                                g_strv_contains((const char *const *)sweep->played_for, sweep->slos[target]);
    return !sweep->exact && !was_played_for && target_is_in_doubt(bound, outcome->judged[bound->metric]);
}

static bool play_again(Rejudge *rejudge, int64_t number)
{
    const Sweep *sweep = rejudge->sweep;
    g_autoptr(Variant) variant = sweep_variant(sweep, number / sweep->runs, NULL);
    if (variant == NULL)
        return false;
    if (rejudge->queue == NULL) {
        rejudge->reporting = runner_for_report(rejudge->runner);
        rejudge->queue = run_queue_new(&rejudge->reporting, sweep_shard_size(sweep) - number, rejudge->sink,
                                       rejudge->context);
    }
    run_queue_submit(rejudge->queue, variant, sweep->seed + (uint64_t)(number % sweep->runs), number);
    return true;
}

void rejudge_add(void *context, int64_t number, const Outcome *outcome)
{
    Rejudge *rejudge = context;
    for (int target = 0; target < rejudge->criteria->target_count; target++) {
        if (!is_undecided(rejudge, target, outcome))
            continue;
        if (rejudge->runner != NULL && play_again(rejudge, number))
            return;
        rejudge->undecided[target]++;
    }
    rejudge_flush(rejudge);
    rejudge->sink(rejudge->context, number, outcome);
}

void rejudge_flush(Rejudge *rejudge)
{
    g_clear_pointer(&rejudge->queue, run_queue_finish);
}
