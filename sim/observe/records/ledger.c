/* The accounts of records: processed once or again, waiting or lost, and how late. */
#include "observe/internal.h"
#include "observe/records/swings.h"

#include <math.h>
#include <string.h>

/* A partition is behind while its records take longer than this from arrival to the end of processing. */
#define LATE SECOND

enum {
    LATENCY_POINTS = 24, /* stand for a range whose records are not timed one by one */
    TAIL_POINTS = 8,     /* stand for the slowest hundredth of a sample */
    CURVE_STRETCHES = 200,
};

void ledger_init(Observer *observer)
{
    Ledger *ledger = &observer->ledger;
    ledger->group_partitions =
        g_new0(GroupPartitionLedger, (size_t)observer->scenario->group_partition_count);
    ledger->samples = g_ptr_array_new_with_free_func(g_free);
    for (int group_partition = 0; group_partition < observer->scenario->group_partition_count;
         group_partition++)
        ledger->group_partitions[group_partition].late_since = NEVER;
}

static RegimeSample *sample_of(Ledger *ledger, int regime)
{
    if (regime == NO_REGIME)
        return NULL;
    if ((guint)regime >= ledger->samples->len)
        g_ptr_array_set_size(ledger->samples, regime + 1);
    if (ledger->samples->pdata[regime] == NULL)
        ledger->samples->pdata[regime] = g_new0(RegimeSample, 1);
    return ledger->samples->pdata[regime];
}

static void note_caught_up(Observer *observer, GroupPartitionLedger *group_partition)
{
    if (group_partition->late_since != NEVER)
        observer->ledger.longest_drain =
            MAX(observer->ledger.longest_drain,
                group_partition->late_until - MAX(group_partition->late_since, observer->counted_from));
    group_partition->late_since = NEVER;
}

static void note_lateness(Observer *observer, GroupPartitionLedger *group_partition, Micros arrival,
                          Micros end)
{
    spells_note_record(observer, (int)(group_partition - observer->ledger.group_partitions), arrival, end);
    if (end - arrival > LATE) {
        group_partition->late_since = MIN(group_partition->late_since, arrival);
        group_partition->late_until = end;
    } else if (group_partition->late_since != NEVER && arrival >= group_partition->late_since) {
        note_caught_up(observer, group_partition);
    }
}

/* The records from `first` to `last` arrived and were finished at an even pace. */
typedef struct Stretch {
    int64_t count;
    Micros first_arrival;
    Micros last_arrival;
    Micros first_end;
    Micros last_end;
} Stretch;

static Micros between(Micros from, Micros to, double share)
{
    return from + (Micros)((double)(to - from) * share);
}

/* Records that arrived in the warm-up and were finished after it are not `counted`, but can be the worst. */
static void add_stretch(Histogram *latency, Stretch stretch, bool counted)
{
    const Micros first = stretch.first_end - stretch.first_arrival;
    const Micros last = stretch.last_end - stretch.last_arrival;
    const int points = counted ? (int)MIN(stretch.count, LATENCY_POINTS) : 0;
    histogram_add(latency, MAX(MAX(first, last), 0), 0);
    for (int i = 0; i < points; i++) {
        const Micros value = between(first, last, (i + 0.5) / points);
        histogram_add(latency, MAX(value, 0), (double)stretch.count / points);
    }
}

static Micros paced_end(const TraceRecords *records, int64_t offset)
{
    const int64_t gaps = records->range.end - records->range.first - 1;
    return between(records->first_end, records->last_end,
                   gaps > 0 ? (double)(offset - records->range.first) / (double)gaps : 0);
}

static Stretch stretch_of(Arrivals *log, const TraceRecords *records, OffsetRange range)
{
    Stretch stretch = {.count = range.end - range.first,
                       .first_end = paced_end(records, range.first),
                       .last_end = paced_end(records, range.end - 1)};
    stretch.first_arrival = arrivals_time(log, range.first);
    stretch.last_arrival = arrivals_time(log, range.end - 1);
    return stretch;
}

/* `range` lies wholly on one side of the backlog's end and of the warm-up's. */
static void add_first_processing(Observer *observer, const TraceRecords *records, int group_partition_number,
                                 OffsetRange range)
{
    GroupPartitionLedger *group_partition = &observer->ledger.group_partitions[group_partition_number];
    Arrivals *log = &observer->logs[records->partition];
    RegimeSample *sample = sample_of(&observer->ledger, records->regime);
    const bool counted = range.first >= group_partition->first_counted;
    const double count = (double)(range.end - range.first);
    observer->metrics[METRIC_PROCESSED] += counted ? count : 0;
    if (records->kind == RECORDS_SKIPPED) {
        sample->skipped += counted ? count : 0;
        note_caught_up(observer, group_partition);
        spells_note_record(observer, group_partition_number, records->last_end, records->last_end);
        return;
    }
    if (range.first < offset_set_end(&group_partition->done)) {
        observer->metrics[METRIC_OUT_OF_ORDER] += counted ? count : 0;
        if (sample != NULL)
            sample->out_of_order += count;
    }
    if (records->kind == RECORDS_PACED) {
        const Stretch stretch = stretch_of(log, records, range);
        add_stretch(&observer->ledger.latency, stretch, counted);
        note_lateness(observer, group_partition, stretch.first_arrival, stretch.first_end);
        note_lateness(observer, group_partition, stretch.last_arrival, stretch.last_end);
        return;
    }
    for (int64_t offset = range.first; offset < range.end; offset++) {
        const Micros arrival = arrivals_time(log, offset);
        const Micros end = records->ends[offset - records->range.first];
        histogram_add(&observer->ledger.latency, end - arrival, counted ? 1 : 0);
        if (sample != NULL)
            histogram_add(&sample->latency, end - arrival, 1);
        note_lateness(observer, group_partition, arrival, end);
    }
}

static OffsetRange cut_at(OffsetRange range, int64_t offset)
{
    return range.first < offset && offset < range.end ? (OffsetRange){range.first, offset} : range;
}

int64_t ledger_add(Observer *observer, const TraceRecords *records, int group_partition_number)
{
    Ledger *ledger = &observer->ledger;
    GroupPartitionLedger *group_partition = &ledger->group_partitions[group_partition_number];
    if (records->kind == RECORDS_PENDING) {
        offset_set_add(&group_partition->pending, records->range);
        return 0;
    }
    const int64_t count = records->range.end - records->range.first;
    swings_note_records(observer->lag.swings, records);
    int64_t fresh = 0;
    OffsetRange gap;
    for (OffsetRange rest = records->range;
         rest.first < rest.end && offset_set_first_gap(&group_partition->done, rest, &gap);
         rest.first = gap.end) {
        gap = cut_at(cut_at(gap, group_partition->first_counted), observer->logs[records->partition].backlog);
        add_first_processing(observer, records, group_partition_number, gap);
        fresh += gap.end - gap.first;
    }
    offset_set_add(&group_partition->done, records->range);
    ledger->processed += count;
    observer->result->processed_after_warmup += count;
    ledger->distinct += fresh;
    observer->result->skipped_records += records->kind == RECORDS_SKIPPED ? count : 0;
    return count - fresh;
}

/* Samples taken in the warm-up are of steady running, and stay. */
void ledger_end_warmup(Observer *observer)
{
    Ledger *ledger = &observer->ledger;
    memset(&ledger->latency, 0, sizeof ledger->latency);
    ledger->longest_drain = 0;
    for (int group_partition = 0; group_partition < observer->scenario->group_partition_count;
         group_partition++)
        ledger->group_partitions[group_partition].first_counted =
            arrivals_count(observer_log(observer, group_partition), observer->counted_from - 1);
    for (guint regime = 0; regime < ledger->samples->len; regime++)
        sample_of(ledger, (int)regime)->skipped = 0;
}

/* The worst latency among a sample's records and `scale` times as many more. Rare long records and batches
 * are played, and without them a queue's waits fall off exponentially. So e times as many records add to the
 * worst as much as the slowest hundredth exceed the p99 by, on average. */
static Micros estimate_worst(const Histogram *sample, double scale)
{
    double excess_us = -(double)histogram_quantile(sample, 0.99);
    for (int i = 0; i < TAIL_POINTS; i++)
        excess_us += (double)histogram_quantile(sample, 1 - 0.01 * (i + 0.5) / TAIL_POINTS) / TAIL_POINTS;
    return sample->greatest + micros_round(fmax(excess_us, 0) * log1p(scale));
}

static void weigh_samples(Observer *observer)
{
    Ledger *ledger = &observer->ledger;
    for (guint regime = 0; regime < ledger->samples->len; regime++) {
        const RegimeSample *sample = ledger->samples->pdata[regime];
        if (sample == NULL || sample->skipped == 0 || sample->latency.total_weight == 0)
            continue;
        const double scale = sample->skipped / sample->latency.total_weight;
        histogram_merge(&ledger->latency, &sample->latency, scale);
        const Micros worst = estimate_worst(&sample->latency, scale);
        histogram_add(&ledger->latency, worst, 0);
        observer->result->unplayed_latency = MAX(observer->result->unplayed_latency, worst);
        observer->metrics[METRIC_OUT_OF_ORDER] += round(sample->out_of_order * scale);
    }
}

static void read_latencies(const Histogram *latency, double *metrics)
{
    const bool any = latency->total_weight > 0;
    metrics[METRIC_LATENCY_P50_S] = any ? micros_to_seconds(histogram_quantile(latency, 0.5)) : (double)NAN;
    metrics[METRIC_LATENCY_P99_S] = any ? micros_to_seconds(histogram_quantile(latency, 0.99)) : (double)NAN;
    metrics[METRIC_LATENCY_MAX_S] = any ? micros_to_seconds(latency->greatest) : (double)NAN;
}

/* Adds the ages of records that still wait to the latencies, whenever they arrived. Returns the arrival of
 * the oldest, or NEVER. */
static Micros add_waiting(Observer *observer, int group_partition_number, OffsetRange range)
{
    const GroupPartitionLedger *group_partition = &observer->ledger.group_partitions[group_partition_number];
    const Micros end = observer->scenario->duration;
    Arrivals *log = observer_log(observer, group_partition_number);
    /* Under a curve only a short stretch arrives at an even pace. */
    const int64_t longest =
        (range.end - range.first) / (traffic_varies(log->traffic) ? CURVE_STRETCHES : 1) + 1;
    Micros oldest = NEVER;
    for (OffsetRange gap; offset_set_first_gap(&group_partition->done, range, &gap); range.first = gap.end) {
        gap = cut_at(cut_at(gap, log->backlog), gap.first + longest);
        const Stretch stretch =
            stretch_of(log, &(TraceRecords){.range = gap, .first_end = end, .last_end = end}, gap);
        add_stretch(&observer->ledger.latency, stretch, true);
        oldest = MIN(oldest, stretch.first_arrival);
    }
    return oldest;
}

/* Returns how long the group partition has been behind, if it still is. */
static Micros close_group_partition(Observer *observer, int group_partition_number)
{
    GroupPartitionLedger *group_partition = &observer->ledger.group_partitions[group_partition_number];
    const Micros end = observer->scenario->duration;
    const int64_t produced = arrivals_count(observer_log(observer, group_partition_number), end - 1);
    const int64_t committed = observer->lag.group_partitions[group_partition_number].base;
    Micros oldest = add_waiting(observer, group_partition_number, (OffsetRange){committed, produced});
    observer->metrics[METRIC_PRODUCED] += (double)(produced - group_partition->first_counted);
    const int64_t unprocessed = offset_set_count_missing(
        &group_partition->done, (OffsetRange){group_partition->first_owed, produced});
    observer->metrics[METRIC_UNPROCESSED] += (double)unprocessed;
    observer->result->unprocessed_of_warmup += offset_set_count_missing(
        &group_partition->done, (OffsetRange){group_partition->first_owed, group_partition->first_counted});
    for (int i = 0; i < group_partition->pending.count; i++) {
        const OffsetRange range = group_partition->pending.ranges[i];
        const Micros arrival = add_waiting(observer, group_partition_number,
                                           (OffsetRange){range.first, MIN(range.end, committed)});
        oldest = MIN(oldest, arrival);
        offset_set_add(&group_partition->done, range);
    }
    const int64_t lost = offset_set_count_missing(&group_partition->done,
                                                  (OffsetRange){group_partition->first_owed, committed});
    observer->metrics[METRIC_LOST] += (double)lost;
    spells_close_group_partition(observer, group_partition_number, oldest, unprocessed - lost);
    offset_set_clear(&group_partition->done);
    offset_set_clear(&group_partition->pending);
    observer_raise(observer, METRIC_OLDEST_UNPROCESSED_S, micros_to_seconds(end - oldest));
    if (end - oldest > LATE)
        return end - MAX(MIN(group_partition->late_since, oldest), observer->counted_from);
    note_caught_up(observer, group_partition);
    return 0;
}

void ledger_finish(Observer *observer)
{
    Ledger *ledger = &observer->ledger;
    double *metrics = observer->metrics;
    weigh_samples(observer);
    read_latencies(&ledger->latency, metrics);
    Micros still_behind = 0;
    for (int group_partition = 0; group_partition < observer->scenario->group_partition_count;
         group_partition++) {
        const Micros behind = close_group_partition(observer, group_partition);
        still_behind = MAX(still_behind, behind);
    }
    read_latencies(&ledger->latency, observer->result->judged);
    metrics[METRIC_DRAIN_S] =
        still_behind > ledger->longest_drain ? (double)NAN : micros_to_seconds(ledger->longest_drain);
    RunResult *result = observer->result;
    /* An expelled member may yet have finished records that their next owner passed over. */
    result->passed_over = MIN(result->passed_over, (int64_t)metrics[METRIC_LOST]);
    result->passed_over_at_start = MIN(result->passed_over_at_start, result->passed_over);
    /* One side is counted as records are finished, and the other from the gaps that are left at the end. */
    g_assert(metrics[METRIC_PRODUCED] - metrics[METRIC_PROCESSED] ==
             metrics[METRIC_UNPROCESSED] - (double)result->unprocessed_of_warmup);
    metrics[METRIC_PROCESSED] += metrics[METRIC_DUPLICATES];
    g_ptr_array_unref(ledger->samples);
    g_free(ledger->group_partitions);
}
