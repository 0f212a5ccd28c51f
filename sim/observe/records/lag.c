/* Committed offsets, and lag as Kafka's tools show it: the end of the log less the committed offset.
 *
 * Lag peaks just before a commit and is lowest just after it, so that is when it is sampled. A sample looks
 * at every lane, so samples are paid for out of the work that the model does: they are dense wherever polls
 * are played, which is wherever there is trouble, and add only a share to the cost of a run. A fast-forward
 * has no commits to sample at, and its sawtooth is worked out from their phases. */
#include "observe/internal.h"
#include "observe/records/swings.h"

enum {
    FREE_SAMPLE_LOOKUPS = 1000000,
    MOST_FREE_SAMPLES = 2000,
    EVENTS_PER_LOOKUP = 4,
    MOST_SAMPLES_SAVED = 32,
    SAWTOOTH_PARTS = 50,
    LANES_AHEAD = 4,
};

void lag_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    const int samples = CLAMP(FREE_SAMPLE_LOOKUPS / scenario->lane_count, 1, MOST_FREE_SAMPLES);
    observer->lag = (Lag){.lanes = g_new0(LaneCommits, (size_t)scenario->lane_count),
                          .free_sample_spacing = MAX(scenario->duration / samples, SECOND),
                          .swings = swings_new(scenario)};
    for (int lane = 0; lane < scenario->lane_count; lane++)
        observer->lag.lanes[lane].first_reset_at = NEVER;
}

static int64_t sample_price(const Observer *observer)
{
    return (int64_t)EVENTS_PER_LOOKUP * (observer->scenario->lane_count + observer->scenario->consumer_count);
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

/* The commit that ends an unusually long gap is sampled even where no work has paid for it. */
static void consider_sample(Observer *observer, const LaneCommits *lane, Micros now)
{
    Lag *lag = &observer->lag;
    const Micros gap = now - lane->advanced_at;
    if (lag->wants_sample)
        return;
    if (lag->credit >= sample_price(observer) && (gap >= BRIEF_GAP || now - lag->sampled_at >= BRIEF_GAP)) {
        lag->credit = MIN(lag->credit, MOST_SAMPLES_SAVED * sample_price(observer)) - sample_price(observer);
        lag->wants_sample = true;
    } else if (gap > SECOND && gap > lane->previous_gap * 3 / 2 && now >= lag->next_free_sample) {
        lag->next_free_sample = now + lag->free_sample_spacing;
        lag->wants_sample = true;
    }
}

static void note_commit(Observer *observer, const TraceEvent *event, int lane_number, int64_t offset)
{
    Lag *lag = &observer->lag;
    LaneCommits *lane = &lag->lanes[lane_number];
    if (offset > lane->base && event->cause != CAUSE_FAST_FORWARD) {
        observer_raise(
            observer, METRIC_COMMIT_STALL_MAX_S,
            stall_s(observer, lane_number, event->at, observer->metrics[METRIC_COMMIT_STALL_MAX_S]));
        consider_sample(observer, lane, event->at);
        lag->just_committed += lag->wants_sample ? offset - lane->base : 0;
        lane->previous_gap = event->at - lane->advanced_at;
    }
    if (offset > lane->base) {
        if (event->since - event->length >= observer->counted_from)
            observer_raise(observer, METRIC_COMMIT_STALL_MAX_S, micros_to_seconds(event->length));
        lane->advanced_at = event->since;
    }
    lane->skipped_gap = event->cause == CAUSE_FAST_FORWARD ? event->length : 0;
    lane->base = offset;
}

/* A group that forms passes over what was written before it, on purpose, and may do so again as partitions
 * change hands before the first commit. Passing over the start of a partition that was added is another
 * matter. */
static void note_reset(Observer *observer, int lane_number, int64_t offset, Micros now)
{
    LaneCommits *lane = &observer->lag.lanes[lane_number];
    LaneLedger *ledger = &observer->ledger.lanes[lane_number];
    const int partition = observer->partition_of_lane[lane_number];
    const TopicSpec *topic = scenario_topic_of(observer->scenario, partition);
    lane->first_reset_at = MIN(lane->first_reset_at, now);
    const bool is_forming = partition - topic->first_partition < traffic_partitions_at(&topic->traffic, 0) &&
                            now - lane->first_reset_at < LONG_SPELL;
    if (is_forming && now < observer->scenario->warmup) {
        ledger->first_owed = offset;
    } else {
        const int64_t passed = offset_set_count_missing(&ledger->done, (OffsetRange){lane->base, offset});
        observer->result->passed_over += passed;
        observer->result->passed_over_at_start += is_forming ? passed : 0;
    }
    lane->base = offset;
}

void lag_event(Observer *observer, const TraceEvent *event)
{
    if (event->kind == TRACE_COMMITTED)
        swings_note_commit(observer, event);
    for (int i = 0; i < event->offset_count; i++) {
        const int lane = scenario_lane(observer->scenario, event->group, event->offsets[i].partition);
        if (event->kind == TRACE_COMMITTED)
            note_commit(observer, event, lane, event->offsets[i].offset);
        else
            note_reset(observer, lane, event->offsets[i].offset, event->at);
    }
}

static void note_lag(Observer *observer, int64_t lag)
{
    count_range_include(&observer->step.lag, lag);
    observer_raise(observer, METRIC_LAG_MAX, (double)lag);
}

static bool has_sawtooth(const LaneCommits *lane, Micros now)
{
    return lane->skipped_gap >= BRIEF_GAP && now - lane->advanced_at <= lane->skipped_gap;
}

/* Goes back from `now`, at which the lag is `lag`, over the last `span` of the commits that were skipped.
 * Between commits the lag falls at the rate of arrivals, and at each it rises by what that commit covered. */
static void note_sawtooth(Observer *observer, int64_t lag, Micros now, Micros span)
{
    double committed[SAWTOOTH_PARTS] = {0};
    double committed_by_age[SAWTOOTH_PARTS] = {0};
    double rate = 0;
    for (int number = 0; number < observer->scenario->lane_count; number++) {
        const LaneCommits *lane = &observer->lag.lanes[number];
        if (!has_sawtooth(lane, now))
            continue;
        const double lane_rate = arrivals_rate(observer_log(observer, number), now) / SECOND;
        const double records = lane_rate * (double)lane->skipped_gap;
        rate += lane_rate;
        for (Micros age = now - lane->advanced_at; age < span; age += lane->skipped_gap) {
            committed[age * SAWTOOTH_PARTS / span] += records;
            committed_by_age[age * SAWTOOTH_PARTS / span] += records * (double)age;
        }
    }
    double level = (double)lag;
    for (int part = 0; part < SAWTOOTH_PARTS; part++) {
        if (committed[part] == 0)
            continue;
        const double after = MAX(level - rate * committed_by_age[part] / committed[part], 0);
        note_lag(observer, (int64_t)after);
        note_lag(observer, (int64_t)(after + committed[part]));
        level += committed[part];
    }
}

void lag_sample(Observer *observer, SeriesPoint *point)
{
    Lag *lag = &observer->lag;
    const Micros time = MIN(point->at, observer->scenario->duration - 1);
    Micros longest_gap = 0;
    for (int number = 0; number < observer->scenario->lane_count; number++) {
        if (number + LANES_AHEAD < observer->scenario->lane_count)
            arrivals_prefetch(observer_log(observer, number + LANES_AHEAD));
        const LaneCommits *lane = &lag->lanes[number];
        const int64_t log_end = arrivals_count(observer_log(observer, number), time);
        point->produced += log_end;
        point->lag += log_end - lane->base;
        longest_gap = MAX(longest_gap, has_sawtooth(lane, time) ? lane->skipped_gap : 0);
    }
    note_lag(observer, point->lag);
    note_lag(observer, point->lag + lag->just_committed);
    const Micros span = MIN(longest_gap, time - MAX(lag->sampled_at, observer->counted_from));
    if (span > 0)
        note_sawtooth(observer, point->lag + lag->just_committed, time, span);
    observer->metrics[METRIC_LAG_END] = (double)point->lag;
    lag->sampled_at = time;
    lag->wants_sample = false;
    lag->just_committed = 0;
}

void lag_end_step(Observer *observer, const SeriesPoint *last, const SeriesPoint *point)
{
    /* As many as would have been taken and paid for, had the step been played. */
    const double looks = MIN((double)(point->at - MAX(last->at, observer->counted_from)) / (double)BRIEF_GAP,
                             1 + (double)(point->produced - last->produced) / (double)sample_price(observer));
    CountRange range;
    if (!swings_take_range(observer, looks, &range))
        return;
    note_lag(observer, range.most);
    /* A lag beyond the swings is that of other consumers, and is there at their low points too. */
    note_lag(observer, range.least + MAX(observer->step.lag.least - range.most, 0));
    if (point->at > observer->scenario->warmup)
        observer->result->unplayed_lag = MAX(observer->result->unplayed_lag, range.most);
}

void lag_finish(Observer *observer)
{
    swings_free(observer->lag.swings);
    double longest_s = 0;
    for (int lane = 0; lane < observer->scenario->lane_count; lane++) {
        const double open_s = stall_s(observer, lane, observer->scenario->duration, longest_s);
        longest_s = MAX(longest_s, open_s);
    }
    observer->result->stalled_at_end = micros_round(longest_s * SECOND);
    observer->metrics[METRIC_COMMIT_STALL_END_S] = longest_s;
    observer_raise(observer, METRIC_COMMIT_STALL_MAX_S, longest_s);
}
