#include "study/check/recovery.h"

/* The last eighth of the run shows where the backlog is heading. */
enum { LAST_PART = 8 };
#define CLEAR_FALL 0.98

double recovery_time_s(const DrillRun *run, Micros fault_at, double usual_waiting)
{
    const GArray *series = run->result->series;
    const double usual = usual_waiting + run->result->metrics[METRIC_LOST];
    Micros began = NEVER;
    Micros longest = 0;
    Micros recovered = fault_at;
    for (guint i = 0; i < series->len; i++) {
        const SeriesPoint *point = &g_array_index(series, SeriesPoint, i);
        const bool is_troubled =
            point->unowned > 0 || point->overlapping > 0 || (double)point->unprocessed > usual;
        if (point->at < fault_at || (began == NEVER && !is_troubled))
            continue;
        began = MIN(began, point->at);
        if (point->at - began > longest) {
            longest = point->at - began;
            recovered = is_troubled ? NEVER : point->at;
        }
        if (!is_troubled)
            began = NEVER;
    }
    if (recovered == NEVER || run->status != STATUS_OK || has_unfinished_deploy(run->result))
        return (double)NAN;
    return fmax(micros_to_seconds(recovered - fault_at), run->result->metrics[METRIC_DEPLOY_MAX_S]);
}

bool drill_run_is_recovering(const DrillRun *run)
{
    const GArray *series = run->result->series;
    const SeriesPoint *last = &g_array_index(series, SeriesPoint, series->len - 1);
    const SeriesPoint *earlier = last;
    while (earlier > (const SeriesPoint *)(void *)series->data && earlier->at > last->at - MINUTE)
        earlier--;
    return !isnan(run->recovery_s) ||
           (last->unprocessed < earlier->unprocessed && last->unowned == 0 && last->overlapping == 0 &&
            run->status != STATUS_COMMITS_STALL && !has_unfinished_deploy(run->result));
}

bool drill_run_ended_early(const DrillRun *run)
{
    return isnan(run->recovery_s) && run->stage < LAST_STAGE &&
           (run->is_too_long || drill_run_is_recovering(run));
}

double drill_run_draining_pace(const DrillRun *run)
{
    const RunResult *result = run->result;
    const SeriesPoint *last = &g_array_index(result->series, SeriesPoint, result->series->len - 1);
    const SeriesPoint *earlier = last - result->series->len / LAST_PART;
    /* A consumer that works through one partition's backlog commits nothing in its others meanwhile. */
    const bool is_stuck = verdict_has(&result->verdict, VERDICT_STALLED) &&
                          result->metrics[METRIC_COMMIT_FAILURES] + drill_run_expulsions(run) > 0;
    if (result->verdict.code != VERDICT_BEHIND || result->verdict.lag_grows || result->unowned_at_end > 0 ||
        is_stuck || (double)last->unprocessed >= CLEAR_FALL * (double)earlier->step.unprocessed.least)
        return 0;
    return (double)(earlier->unprocessed - last->unprocessed) / micros_to_seconds(last->at - earlier->at);
}
