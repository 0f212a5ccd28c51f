/* Committed offsets, and lag as Kafka's tools show it: the end of the log less the committed offset.
 *
 * Lag peaks just before a commit and is lowest just after it, so that is when it is sampled. A sample looks
 * at every group partition, so samples are paid for out of the work that the model does: they are dense
 * wherever polls are played, which is wherever there is trouble, and add only a share to the cost of a run. A
 * fast-forward has no commits to sample at, and its sawtooth is worked out from their phases. */
#include "observe/internal.h"
#include "observe/records/swings.h"

enum {
    FREE_SAMPLE_LOOKUPS = 1000000,
    MOST_FREE_SAMPLES = 2000,
    EVENTS_PER_LOOKUP = 4,
    MOST_SAMPLES_SAVED = 32,
    SAWTOOTH_PARTS = 50,
    GROUP_PARTITIONS_AHEAD = 4,
};

void lag_init(Observer *observer)
{
    const Scenario *scenario = observer->scenario;
    const int samples = CLAMP(FREE_SAMPLE_LOOKUPS / scenario->group_partition_count, 1, MOST_FREE_SAMPLES);
    observer->lag =
        (Lag){.group_partitions = g_new0(GroupPartitionCommits, (size_t)scenario->group_partition_count),
              .free_sample_spacing = MAX(scenario->duration / samples, SECOND),
              .swings = swings_new(scenario)};
    for (int group_partition = 0; group_partition < scenario->group_partition_count; group_partition++)
        observer->lag.group_partitions[group_partition].first_reset_at = NEVER;
}

static int64_t sample_price(const Observer *observer)
{
    return (int64_t)EVENTS_PER_LOOKUP *
           (observer->scenario->group_partition_count + observer->scenario->consumer_count);
}

/* How long the offset has stood still with a record beyond it, if that could be more than `least_s`. */
static double stall_s(const Observer *observer, int group_partition_number, Micros now, double least_s)
{
    const GroupPartitionCommits *group_partition = &observer->lag.group_partitions[group_partition_number];
    const Micros since = MAX(group_partition->advanced_at, observer->counted_from);
    if (micros_to_seconds(now - since) <= least_s)
        return 0;
    const Micros arrival =
        arrivals_time(observer_log(observer, group_partition_number), group_partition->base);
    return micros_to_seconds(now - MAX(since, arrival));
}

/* The commit that ends an unusually long gap is sampled even where no work has paid for it. */
static void consider_sample(Observer *observer, const GroupPartitionCommits *group_partition, Micros now)
{
    Lag *lag = &observer->lag;
    const Micros gap = now - group_partition->advanced_at;
    if (lag->wants_sample)
        return;
    if (lag->credit >= sample_price(observer) && (gap >= BRIEF_GAP || now - lag->sampled_at >= BRIEF_GAP)) {
        lag->credit = MIN(lag->credit, MOST_SAMPLES_SAVED * sample_price(observer)) - sample_price(observer);
        lag->wants_sample = true;
    } else if (gap > SECOND && gap > group_partition->previous_gap * 3 / 2 && now >= lag->next_free_sample) {
        lag->next_free_sample = now + lag->free_sample_spacing;
        lag->wants_sample = true;
    }
}

static void note_commit(Observer *observer, const TraceEvent *event, int group_partition_number,
                        int64_t offset)
{
    Lag *lag = &observer->lag;
    GroupPartitionCommits *group_partition = &lag->group_partitions[group_partition_number];
    if (offset > group_partition->base && event->cause != CAUSE_FAST_FORWARD) {
        observer_raise(observer, METRIC_COMMIT_STALL_MAX_S,
                       stall_s(observer, group_partition_number, event->at,
                               observer->metrics[METRIC_COMMIT_STALL_MAX_S]));
        consider_sample(observer, group_partition, event->at);
        lag->just_committed += lag->wants_sample ? offset - group_partition->base : 0;
        group_partition->previous_gap = event->at - group_partition->advanced_at;
    }
    if (offset > group_partition->base) {
        if (event->since - event->length >= observer->counted_from)
            observer_raise(observer, METRIC_COMMIT_STALL_MAX_S, micros_to_seconds(event->length));
        group_partition->advanced_at = event->since;
    }
    group_partition->skipped_gap = event->cause == CAUSE_FAST_FORWARD ? event->length : 0;
    group_partition->base = offset;
}

/* A group that forms passes over what was written before it, on purpose, and may do so again as partitions
 * change hands before the first commit. Passing over the start of a partition that was added is another
 * matter. */
static void note_reset(Observer *observer, int group_partition_number, int64_t offset, Micros now)
{
    GroupPartitionCommits *group_partition = &observer->lag.group_partitions[group_partition_number];
    GroupPartitionLedger *ledger = &observer->ledger.group_partitions[group_partition_number];
    const int partition = observer->partition_of_group_partition[group_partition_number];
    const TopicSpec *topic = scenario_topic_of(observer->scenario, partition);
    group_partition->first_reset_at = MIN(group_partition->first_reset_at, now);
    const bool is_forming = partition - topic->first_partition < traffic_partitions_at(&topic->traffic, 0) &&
                            now - group_partition->first_reset_at < LONG_SPELL;
    if (is_forming && now < observer->scenario->warmup) {
        ledger->first_owed = offset;
    } else {
        const int64_t passed =
            offset_set_count_missing(&ledger->done, (OffsetRange){group_partition->base, offset});
        observer->result->passed_over += passed;
        observer->result->passed_over_at_start += is_forming ? passed : 0;
    }
    group_partition->base = offset;
}

void lag_event(Observer *observer, const TraceEvent *event)
{
    if (event->kind == TRACE_COMMITTED)
        swings_note_commit(observer, event);
    for (int i = 0; i < event->offset_count; i++) {
        const int group_partition =
            scenario_group_partition(observer->scenario, event->group, event->offsets[i].partition);
        if (event->kind == TRACE_COMMITTED)
            note_commit(observer, event, group_partition, event->offsets[i].offset);
        else
            note_reset(observer, group_partition, event->offsets[i].offset, event->at);
    }
}

static void note_lag(Observer *observer, int64_t lag)
{
    count_range_include(&observer->step.lag, lag);
    observer_raise(observer, METRIC_LAG_MAX, (double)lag);
}

static bool has_sawtooth(const GroupPartitionCommits *group_partition, Micros now)
{
    return group_partition->skipped_gap >= BRIEF_GAP &&
           now - group_partition->advanced_at <= group_partition->skipped_gap;
}

/* Goes back from `now`, at which the lag is `lag`, over the last `span` of the commits that were skipped.
 * Between commits the lag falls at the rate of arrivals, and at each it rises by what that commit covered. */
static void note_sawtooth(Observer *observer, int64_t lag, Micros now, Micros span)
{
    double committed[SAWTOOTH_PARTS] = {0};
    double committed_by_age[SAWTOOTH_PARTS] = {0};
    double rate = 0;
    for (int number = 0; number < observer->scenario->group_partition_count; number++) {
        const GroupPartitionCommits *group_partition = &observer->lag.group_partitions[number];
        if (!has_sawtooth(group_partition, now))
            continue;
        const double group_partition_rate = arrivals_rate(observer_log(observer, number), now) / SECOND;
        const double records = group_partition_rate * (double)group_partition->skipped_gap;
        rate += group_partition_rate;
        for (Micros age = now - group_partition->advanced_at; age < span;
             age += group_partition->skipped_gap) {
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
    for (int number = 0; number < observer->scenario->group_partition_count; number++) {
        if (number + GROUP_PARTITIONS_AHEAD < observer->scenario->group_partition_count)
            arrivals_prefetch(observer_log(observer, number + GROUP_PARTITIONS_AHEAD));
        const GroupPartitionCommits *group_partition = &lag->group_partitions[number];
        const int64_t log_end = arrivals_count(observer_log(observer, number), time);
        point->produced += log_end;
        point->lag += log_end - group_partition->base;
        longest_gap =
            MAX(longest_gap, has_sawtooth(group_partition, time) ? group_partition->skipped_gap : 0);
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
    for (int group_partition = 0; group_partition < observer->scenario->group_partition_count;
         group_partition++) {
        const double open_s = stall_s(observer, group_partition, observer->scenario->duration, longest_s);
        longest_s = MAX(longest_s, open_s);
    }
    observer->result->stalled_at_end = micros_round(longest_s * SECOND);
    observer->metrics[METRIC_COMMIT_STALL_END_S] = longest_s;
    observer_raise(observer, METRIC_COMMIT_STALL_MAX_S, longest_s);
}
