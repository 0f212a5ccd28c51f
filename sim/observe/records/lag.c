#include "observe/records/lag.h"

enum {
    FREE_SAMPLE_LOOKUPS = 1000000, /* a run may spend these on samples that no work has paid for */
    MOST_FREE_SAMPLES = 2000,
    EVENTS_PER_LOOKUP = 4,      /* the price of looking at one group partition or consumer */
    MOST_SAMPLES_SAVED = 32,    /* credit beyond this is lost */
    SAWTOOTH_PARTS = 50,        /* skipped commits that fall in one part count as one */
    GROUP_PARTITIONS_AHEAD = 4, /* how far ahead a sample prefetches */
};

void lag_init(Lag *lag, Books *books)
{
    const int count = books->lineup->group_partition_count;
    const int samples = CLAMP(FREE_SAMPLE_LOOKUPS / count, 1, MOST_FREE_SAMPLES);
    *lag = (Lag){.books = books,
                 .swings = swings_new(books),
                 .group_partitions = g_new(PartitionCommits, (size_t)count),
                 .free_sample_spacing = MAX(books->lineup->duration / samples, SECOND)};
    for (int number = 0; number < count; number++)
        lag->group_partitions[number] = (PartitionCommits){.first_reset_at = NEVER};
}

void lag_note_records(Lag *lag, const TraceRecords *records)
{
    lag->credit += records->kind != RECORDS_SKIPPED;
    if (records->kind != RECORDS_PENDING)
        swings_note_records(lag->swings, records);
}

static int64_t sample_price(const Lag *lag)
{
    return (int64_t)EVENTS_PER_LOOKUP *
           (lag->books->lineup->group_partition_count + lag->books->lineup->consumer_count);
}

/* How long the offset has stood still with a record beyond it, if that could be more than `least_s`. */
static double stall_s(const Lag *lag, int number, Micros now, double least_s)
{
    const PartitionCommits *commits = &lag->group_partitions[number];
    const Micros since = MAX(commits->advanced_at, lag->books->counted_from);
    if (micros_to_seconds(now - since) <= least_s)
        return 0;
    const Micros arrival = arrivals_time(lag->books->logs[number], lag->books->committed[number]);
    return micros_to_seconds(now - MAX(since, arrival));
}

/* The commit that ends an unusually long gap is sampled even where no work has paid for it. */
static void consider_sample(Lag *lag, const PartitionCommits *commits, Micros now)
{
    const Micros gap = now - commits->advanced_at;
    if (lag->wants_sample)
        return;
    if (lag->credit >= sample_price(lag) && (gap >= BRIEF_GAP || now - lag->sampled_at >= BRIEF_GAP)) {
        lag->credit = MIN(lag->credit, MOST_SAMPLES_SAVED * sample_price(lag)) - sample_price(lag);
        lag->wants_sample = true;
    } else if (gap > SECOND && gap > commits->previous_gap * 3 / 2 && now >= lag->next_free_sample) {
        lag->next_free_sample = now + lag->free_sample_spacing;
        lag->wants_sample = true;
    }
}

static void note_commit(Lag *lag, const TraceEvent *event, int number, int64_t offset)
{
    PartitionCommits *commits = &lag->group_partitions[number];
    if (offset > lag->books->committed[number] && event->cause != CAUSE_FAST_FORWARD) {
        run_result_raise(lag->books->result, METRIC_COMMIT_STALL_MAX_S,
                         stall_s(lag, number, event->at, lag->books->metrics[METRIC_COMMIT_STALL_MAX_S]));
        double *of_sample_s = swings_longest_stall_s(lag->swings, event->consumer, commits->advanced_at);
        if (of_sample_s != NULL)
            *of_sample_s = fmax(*of_sample_s, stall_s(lag, number, event->at, *of_sample_s));
        consider_sample(lag, commits, event->at);
        lag->just_committed += lag->wants_sample ? offset - lag->books->committed[number] : 0;
        commits->previous_gap = event->at - commits->advanced_at;
    }
    if (offset > lag->books->committed[number]) {
        if (event->since - event->spacing >= lag->books->counted_from)
            run_result_raise(lag->books->result, METRIC_COMMIT_STALL_MAX_S,
                             micros_to_seconds(event->spacing));
        commits->advanced_at = event->since;
    }
    commits->skipped_gap = event->cause == CAUSE_FAST_FORWARD ? event->spacing : 0;
    lag->books->committed[number] = offset;
}

/* A group that forms passes over what was written before it, on purpose, and may do so again as partitions
 * change hands before the first commit. Passing over the start of a partition that was added is another
 * matter. */
static void note_reset(Lag *lag, int number, PartitionOffset reset, Micros now)
{
    Books *books = lag->books;
    PartitionCommits *commits = &lag->group_partitions[number];
    const LineupTopic *topic = &books->lineup->topics[books->lineup->topic_of_partition[reset.partition]];
    commits->first_reset_at = MIN(commits->first_reset_at, now);
    const bool is_forming =
        reset.partition - topic->first_partition < traffic_partitions_at(books->logs[number]->traffic, 0) &&
        now - commits->first_reset_at < LONG_SPELL;
    if (is_forming && now < books->lineup->warmup) {
        books->first_owed[number] = reset.offset;
    } else {
        const int64_t passed = offset_set_count_missing(
            &books->done[number], (OffsetRange){books->committed[number], reset.offset});
        books->accounts->passed_over += passed;
        books->accounts->passed_over_at_start += is_forming ? passed : 0;
    }
    books->committed[number] = reset.offset;
}

void lag_event(Lag *lag, const TraceEvent *event)
{
    if (event->kind == TRACE_COMMITTED)
        swings_note_commit(lag->swings, event);
    for (int i = 0; i < event->offset_count; i++) {
        const int group_partition =
            lineup_group_partition(lag->books->lineup, event->group, event->offsets[i].partition);
        if (event->kind == TRACE_COMMITTED)
            note_commit(lag, event, group_partition, event->offsets[i].offset);
        else
            note_reset(lag, group_partition, event->offsets[i], event->at);
    }
}

static void note_lag(Lag *lag, int64_t total)
{
    count_range_include(&lag->books->step.lag, total);
    run_result_raise(lag->books->result, METRIC_LAG_MAX, (double)total);
}

static bool has_sawtooth(const PartitionCommits *commits, Micros now)
{
    return commits->skipped_gap >= BRIEF_GAP && now - commits->advanced_at <= commits->skipped_gap;
}

/* Goes back from `now`, at which the lag is `total`, over the last `span` of the commits that were skipped.
 * Between commits the lag falls at the rate of arrivals, and at each it rises by what that commit covered. */
static void note_sawtooth(Lag *lag, int64_t total, Micros now, Micros span)
{
    double committed[SAWTOOTH_PARTS] = {0};
    double committed_by_age[SAWTOOTH_PARTS] = {0};
    double rate = 0;
    for (int number = 0; number < lag->books->lineup->group_partition_count; number++) {
        const PartitionCommits *commits = &lag->group_partitions[number];
        if (!has_sawtooth(commits, now))
            continue;
        const double own_rate = arrivals_rate(lag->books->logs[number], now) / SECOND;
        const double records = own_rate * (double)commits->skipped_gap;
        rate += own_rate;
        for (Micros age = now - commits->advanced_at; age < span; age += commits->skipped_gap) {
            committed[age * SAWTOOTH_PARTS / span] += records;
            committed_by_age[age * SAWTOOTH_PARTS / span] += records * (double)age;
        }
    }
    double level = (double)total;
    for (int part = 0; part < SAWTOOTH_PARTS; part++) {
        if (committed[part] == 0)
            continue;
        const double after = MAX(level - rate * committed_by_age[part] / committed[part], 0);
        note_lag(lag, (int64_t)after);
        note_lag(lag, (int64_t)(after + committed[part]));
        level += committed[part];
    }
}

void lag_sample(Lag *lag, SeriesPoint *point)
{
    const Micros time = MIN(point->at, lag->books->lineup->duration - 1);
    Micros longest_gap = 0;
    for (int number = 0; number < lag->books->lineup->group_partition_count; number++) {
        if (number + GROUP_PARTITIONS_AHEAD < lag->books->lineup->group_partition_count)
            arrivals_prefetch(lag->books->logs[number + GROUP_PARTITIONS_AHEAD]);
        const PartitionCommits *commits = &lag->group_partitions[number];
        const int64_t log_end = arrivals_count(lag->books->logs[number], time);
        point->produced += log_end;
        point->lag += log_end - lag->books->committed[number];
        longest_gap = MAX(longest_gap, has_sawtooth(commits, time) ? commits->skipped_gap : 0);
    }
    note_lag(lag, point->lag);
    note_lag(lag, point->lag + lag->just_committed);
    const Micros span = MIN(longest_gap, time - MAX(lag->sampled_at, lag->books->counted_from));
    if (span > 0)
        note_sawtooth(lag, point->lag + lag->just_committed, time, span);
    lag->books->metrics[METRIC_LAG_END] = (double)point->lag;
    lag->sampled_at = time;
    lag->wants_sample = false;
    lag->just_committed = 0;
}

void lag_end_step(Lag *lag, const SeriesPoint *last, const SeriesPoint *point)
{
    /* These are the samples that would have been taken and paid for, had the step been played. */
    const double looks =
        MIN((double)(point->at - MAX(last->at, lag->books->counted_from)) / (double)BRIEF_GAP,
            1 + (double)(point->produced - last->produced) / (double)sample_price(lag));
    CountRange range;
    if (!swings_take_range(lag->swings, looks, &range))
        return;
    note_lag(lag, range.most);
    /* A lag beyond the swings is that of other consumers, and is there at their low points too. */
    note_lag(lag, range.least + MAX(lag->books->step.lag.least - range.most, 0));
    if (point->at > lag->books->lineup->warmup)
        lag->books->accounts->unplayed_lag = MAX(lag->books->accounts->unplayed_lag, range.most);
}

void lag_finish(Lag *lag)
{
    double longest_s = 0;
    for (int group_partition = 0; group_partition < lag->books->lineup->group_partition_count;
         group_partition++) {
        const double open_s = stall_s(lag, group_partition, lag->books->lineup->duration, longest_s);
        longest_s = MAX(longest_s, open_s);
    }
    lag->books->accounts->commit_stall = micros_round(longest_s * SECOND);
    lag->books->metrics[METRIC_COMMIT_STALL_END_S] = longest_s;
    run_result_raise(lag->books->result, METRIC_COMMIT_STALL_MAX_S, longest_s);
    swings_free(lag->swings);
    g_free(lag->group_partitions);
}
