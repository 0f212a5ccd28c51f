/* Committed offsets, and lag as Kafka's tools show it: the end of the log less the committed offset. */
#include "observe/internal.h"

enum { EXTRA_SAMPLE_LOOKUPS = 1000000, MOST_EXTRA_SAMPLES = 2000, LANES_AHEAD = 4 };

void lag_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    const int samples = CLAMP(EXTRA_SAMPLE_LOOKUPS / scenario->lane_count, 1, MOST_EXTRA_SAMPLES);
    observer->lag = (Lag){.lanes = g_new0(LaneCommits, (size_t)scenario->lane_count),
                          .extra_sample_spacing = MAX(scenario->duration / samples, SECOND)};
}

/* How long the offset has stood still with a record beyond it, if that could be more than `least_s`. */
static double stall_s(const Observer *observer, int lane_number, Micros now, double least_s)
{
    const LaneCommits *lane = &observer->lag.lanes[lane_number];
    const Micros since = MAX(lane->advanced_at, observer->counted_from);
    if (micros_to_seconds(now - since) <= least_s)
        return 0;
    const Micros arrival = arrivals_time(observer_log(observer, lane_number), lane->base);
    return micros_to_seconds(now - MAX(since, arrival));
}

static void note_commit(Observer *observer, const TraceEvent *event, int lane_number, int64_t offset)
{
    Lag *lag = &observer->lag;
    LaneCommits *lane = &lag->lanes[lane_number];
    if (offset > lane->base && event->cause != CAUSE_FAST_FORWARD) {
        /* Lag peaks just before the commit that ends an unusually long gap. */
        const Micros gap = event->at - lane->advanced_at;
        observer_raise(
            observer, METRIC_COMMIT_STALL_MAX_S,
            stall_s(observer, lane_number, event->at, observer->metrics[METRIC_COMMIT_STALL_MAX_S]));
        lag->wants_sample |=
            gap > SECOND && gap > lane->previous_gap * 3 / 2 && event->at >= lag->next_extra_sample;
        lag->just_committed += lag->wants_sample ? offset - lane->base : 0;
        lane->previous_gap = gap;
    }
    if (offset > lane->base) {
        if (event->since - event->length >= observer->counted_from)
            observer_raise(observer, METRIC_COMMIT_STALL_MAX_S, micros_to_seconds(event->length));
        lane->advanced_at = event->since;
    }
    lane->base = offset;
}

void lag_event(Observer *observer, const TraceEvent *event)
{
    for (int i = 0; i < event->offset_count; i++) {
        const int lane_number = scenario_lane(observer->scenario, event->group, event->offsets[i].partition);
        LaneCommits *lane = &observer->lag.lanes[lane_number];
        if (event->kind == TRACE_COMMITTED) {
            note_commit(observer, event, lane_number, event->offsets[i].offset);
        } else {
            const OffsetRange passed = {MAX(lane->base, observer->ledger.lanes[lane_number].first_counted),
                                        event->offsets[i].offset};
            observer->result->passed_over +=
                offset_set_count_missing(&observer->ledger.lanes[lane_number].done, passed);
            lane->base = event->offsets[i].offset;
        }
    }
}

void lag_sample(Observer *observer, SeriesPoint *point)
{
    Lag *lag = &observer->lag;
    const Micros time = MIN(point->at, observer->scenario->duration - 1);
    for (int lane = 0; lane < observer->scenario->lane_count; lane++) {
        if (lane + LANES_AHEAD < observer->scenario->lane_count)
            arrivals_prefetch(observer_log(observer, lane + LANES_AHEAD));
        const int64_t log_end = arrivals_count(observer_log(observer, lane), time);
        point->produced += log_end;
        point->lag += log_end - lag->lanes[lane].base;
    }
    observer_raise(observer, METRIC_LAG_MAX, (double)(point->lag + lag->just_committed));
    observer->metrics[METRIC_LAG_END] = (double)point->lag;
    if (lag->wants_sample)
        lag->next_extra_sample = point->at + lag->extra_sample_spacing;
    lag->wants_sample = false;
    lag->just_committed = 0;
}

void lag_finish(Observer *observer)
{
    double longest_s = 0;
    for (int lane = 0; lane < observer->scenario->lane_count; lane++) {
        const double open_s = stall_s(observer, lane, observer->scenario->duration, longest_s);
        longest_s = MAX(longest_s, open_s);
    }
    observer->result->stalled_at_end = micros_round(longest_s * SECOND);
    observer->metrics[METRIC_COMMIT_STALL_END_S] = longest_s;
    observer_raise(observer, METRIC_COMMIT_STALL_MAX_S, longest_s);
}
