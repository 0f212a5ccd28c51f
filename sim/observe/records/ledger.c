#include "observe/records/ledger.h"

#include "engine/assertion.h"
#include "engine/packed_histogram.h"

#include <math.h>
#include <string.h>

/* One point stands for latencies that differ by at most this share of its own. */
#define POINT_WIDTH 0.08

/* Points that lay closer together would share a bucket. */
#define FINEST_POINT_WIDTH 0.004

enum {
    LATENCY_POINTS = 24,   /* stand for a range whose records are not timed one by one */
    TAIL_POINTS = 8,       /* stand for the slowest hundredth of a sample */
    CURVE_STRETCHES = 200, /* the waiting records are cut into these, if the rate varies */
};

/* The latencies of one of fast-forward's samples, which also stand for the records that were skipped by it.
 */
typedef struct LatencySample {
    PackedHistogram latency;
    int64_t records;
    SampleLapses lapses;
    double out_of_order;
    double skipped;
} LatencySample;

static void free_latency_sample(void *data)
{
    LatencySample *sample = data;
    if (sample != NULL)
        packed_histogram_clear(&sample->latency);
    g_free(sample);
}

void ledger_init(Ledger *ledger, Books *books, SpellWatch *spells, const Swings *swings, LateCount *late)
{
    const int count = books->lineup->group_partition_count;
    *ledger = (Ledger){.books = books,
                       .spells = spells,
                       .swings = swings,
                       .late = late,
                       .group_partitions = g_new0(PartitionLedger, (size_t)count),
                       .samples = g_ptr_array_new_with_free_func(free_latency_sample)};
    drains_init(&ledger->drains, books);
}

static LatencySample *sample_of(Ledger *ledger, int sample)
{
    if (sample == NO_SAMPLE)
        return NULL;
    if ((guint)sample >= ledger->samples->len)
        g_ptr_array_set_size(ledger->samples, sample + 1);
    if (ledger->samples->pdata[sample] == NULL)
        ledger->samples->pdata[sample] = g_new0(LatencySample, 1);
    return ledger->samples->pdata[sample];
}

static inline void note_lateness(Ledger *ledger, int number, Micros arrival, Micros end,
                                 LatencySample *sample)
{
    spells_note_record(ledger->spells, number, arrival, end);
    drains_note_record(&ledger->drains, number, arrival, end, sample != NULL ? &sample->lapses : NULL);
}

/* Records that arrived at an even pace, and were finished at an even pace. */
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

static void add_evenly(Histogram *latency, Micros first, Micros last, int64_t count, int points)
{
    const double step_us = (double)(last - first) / points;
    const double records = (double)count / points;
    for (int i = 0; i < points; i++)
        histogram_add(latency, first + (Micros)(step_us * (i + 0.5)), records);
}

/* Records that arrived in the warm-up and were finished after it are not `counted`, but can be the worst. */
static void add_stretch(Histogram *latency, Stretch stretch, bool counted)
{
    const Micros first = stretch.first_end - stretch.first_arrival;
    const Micros last = stretch.last_end - stretch.last_arrival;
    const int points = counted ? (int)MIN(stretch.count, LATENCY_POINTS) : 0;
    histogram_add(latency, MAX(MAX(first, last), 0), 0);
    const double spread = (double)ABS(last - first) / (double)MAX(MIN(first, last), 1);
    if (points == LATENCY_POINTS && MIN(first, last) > 0 && spread < LATENCY_POINTS * POINT_WIDTH) {
        add_evenly(latency, first, last, stretch.count, (int)fmin(1 + spread / FINEST_POINT_WIDTH, points));
        return;
    }
    for (int i = 0; i < points; i++) {
        /* Where a backlog ends, the latencies run down to nothing, and a percentile among the least of them
         * needs finer points. */
        const double records = (double)stretch.count / points;
        const double width = fabs((double)(last - first)) / points;
        const double middle = fmax((double)between(first, last, (i + 0.5) / points), width / 2);
        const int parts = width > 0 ? (int)ceil(fmin(width / (POINT_WIDTH * middle), records)) : 1;
        for (int part = 0; part < parts; part++) {
            /* A point has the latency of the record in its middle. */
            const double record = floor((i + (part + 0.5) / parts) * records);
            const Micros value = between(first, last, record / (double)MAX(stretch.count - 1, 1));
            histogram_add(latency, MAX(value, 0), records / parts);
        }
    }
}

static Stretch stretch_of(Arrivals *log, const TraceRecords *records, OffsetRange range)
{
    Stretch stretch = {.count = range.end - range.first,
                       .first_end = trace_records_end(records, range.first),
                       .last_end = trace_records_end(records, range.end - 1)};
    stretch.first_arrival = arrivals_time(log, range.first);
    stretch.last_arrival = arrivals_time(log, range.end - 1);
    return stretch;
}

static inline void add_each(Ledger *ledger, const TraceRecords *records, int number, OffsetRange range,
                            bool counted)
{
    Arrivals *log = ledger->books->logs[number];
    LatencySample *sample = sample_of(ledger, records->sample);
    for (int64_t offset = range.first; offset < range.end; offset++) {
        const Micros arrival = arrivals_time(log, offset);
        const Micros end = records->ends[offset - records->range.first];
        histogram_add(&ledger->latency, end - arrival, counted ? 1 : 0);
        if (sample != NULL)
            packed_histogram_add(&sample->latency, end - arrival);
        note_lateness(ledger, number, arrival, end, sample);
    }
    if (sample != NULL)
        sample->records += range.end - range.first;
}

static inline void count_late(Ledger *ledger, const TraceRecords *records, int number, OffsetRange range,
                              bool counted)
{
    if (ledger->late != NULL)
        late_note_processed(ledger->late, records, number, range,
                            counted && !ledger->books->observer->is_warming_up);
}

static inline void credit_to_sample(Ledger *ledger, const TraceRecords *records, int number,
                                    OffsetRange range, bool counted)
{
    RUN_ASSERT(records->sample != NO_SAMPLE);
    LatencySample *sample = sample_of(ledger, records->sample);
    sample->skipped += counted ? (double)(range.end - range.first) : 0;
    drains_note_skip(&ledger->drains, number, range.first, records->last_end, &sample->lapses,
                     sample->records);
    spells_note_record(ledger->spells, number, records->last_end, records->last_end);
}

/* `range` lies wholly on one side of the backlog's end and of the warm-up's. */
static void add_first_processing(Ledger *ledger, const TraceRecords *records, int number, OffsetRange range)
{
    PartitionLedger *partition = &ledger->group_partitions[number];
    Arrivals *log = ledger->books->logs[number];
    LatencySample *sample = sample_of(ledger, records->sample);
    const bool counted = range.first >= partition->first_counted;
    const double count = (double)(range.end - range.first);
    ledger->books->metrics[METRIC_PROCESSED] += counted ? count : 0;
    count_late(ledger, records, number, range, counted);
    if (records->kind == RECORDS_SKIPPED) {
        credit_to_sample(ledger, records, number, range, counted);
        return;
    }
    if (range.first < offset_set_end(&ledger->books->done[number])) {
        ledger->books->metrics[METRIC_OUT_OF_ORDER] += counted ? count : 0;
        if (sample != NULL)
            sample->out_of_order += count;
    }
    if (records->kind == RECORDS_SUMMED) {
        const Stretch stretch = stretch_of(log, records, range);
        add_stretch(&ledger->latency, stretch, counted);
        note_lateness(ledger, number, stretch.first_arrival, stretch.first_end, NULL);
        note_lateness(ledger, number, stretch.last_arrival, stretch.last_end, NULL);
        return;
    }
    add_each(ledger, records, number, range, counted);
}

static OffsetRange cut_at(OffsetRange range, int64_t offset)
{
    return range.first < offset && offset < range.end ? (OffsetRange){range.first, offset} : range;
}

/* Returns how many of the records had not been processed before. It is kept out of ledger_add, whose usual
 * case needs none of this. */
__attribute__((noinline)) static int64_t add_anywhere(Ledger *ledger, const TraceRecords *records, int number)
{
    const PartitionLedger *partition = &ledger->group_partitions[number];
    OffsetSet *done = &ledger->books->done[number];
    int64_t fresh = 0;
    OffsetRange gap;
    for (OffsetRange rest = records->range; rest.first < rest.end && offset_set_first_gap(done, rest, &gap);
         rest.first = gap.end) {
        gap = cut_at(cut_at(gap, partition->first_counted), ledger->books->logs[number]->backlog);
        add_first_processing(ledger, records, number, gap);
        fresh += gap.end - gap.first;
    }
    offset_set_add(done, records->range);
    return fresh;
}

int64_t ledger_add(Ledger *ledger, const TraceRecords *records, int number)
{
    PartitionLedger *partition = &ledger->group_partitions[number];
    const int64_t count = records->range.end - records->range.first;
    int64_t fresh = count;
    if (records->kind == RECORDS_EACH && records->range.first >= partition->first_counted &&
        offset_set_extend(&ledger->books->done[number], records->range)) {
        ledger->books->metrics[METRIC_PROCESSED] += (double)count;
        add_each(ledger, records, number, records->range, true);
        count_late(ledger, records, number, records->range, true);
    } else if (records->kind == RECORDS_SKIPPED &&
               records->range.first >= MAX(partition->first_counted, ledger->books->logs[number]->backlog) &&
               offset_set_extend(&ledger->books->done[number], records->range)) {
        ledger->books->metrics[METRIC_PROCESSED] += (double)count;
        count_late(ledger, records, number, records->range, true);
        credit_to_sample(ledger, records, number, records->range, true);
    } else if (records->kind == RECORDS_PENDING) {
        offset_set_add(&partition->pending, records->range);
        return 0;
    } else {
        fresh = add_anywhere(ledger, records, number);
    }
    ledger->processed += count;
    ledger->books->accounts->processed_after_warmup += count;
    ledger->distinct += fresh;
    ledger->books->accounts->skipped_records += records->kind == RECORDS_SKIPPED ? count : 0;
    return count - fresh;
}

/* Fast-forward's samples from the warm-up are of steady running, so they stay. */
void ledger_end_warmup(Ledger *ledger)
{
    memset(&ledger->latency, 0, sizeof ledger->latency);
    ledger->drains.longest = 0;
    for (int number = 0; number < ledger->books->lineup->group_partition_count; number++)
        ledger->group_partitions[number].first_counted =
            arrivals_count(ledger->books->logs[number], ledger->books->counted_from - 1);
    for (guint i = 0; i < ledger->samples->len; i++)
        sample_of(ledger, (int)i)->skipped = 0;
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

static void weigh_samples(Ledger *ledger)
{
    for (guint i = 0; i < ledger->samples->len; i++) {
        const LatencySample *sample = ledger->samples->pdata[i];
        if (sample == NULL || sample->skipped == 0 || sample->latency.counts == NULL)
            continue;
        g_autofree Histogram *latency = g_new0(Histogram, 1);
        packed_histogram_unpack(&sample->latency, latency);
        const double scale = sample->skipped / latency->total_weight;
        histogram_merge(&ledger->latency, latency, scale);
        const Micros worst = estimate_worst(latency, scale);
        histogram_add(&ledger->latency, worst, 0);
        const double stall_s = swings_estimate_stall_s(ledger->swings, (int)i, latency->greatest, worst);
        ledger->skipped_stall_s = fmax(ledger->skipped_stall_s, stall_s);
        if (ledger->late != NULL)
            late_weigh_sample(ledger->late, (int)i, latency, worst);
        Accounts *accounts = ledger->books->accounts;
        accounts->unplayed_latency = MAX(accounts->unplayed_latency, worst);
        const Micros drain = drains_estimate(&sample->lapses, scale, worst);
        accounts->unplayed_drain = MAX(accounts->unplayed_drain, drain);
        ledger->books->metrics[METRIC_OUT_OF_ORDER] += round(sample->out_of_order * scale);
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
static Micros add_waiting(Ledger *ledger, int number, OffsetRange range)
{
    const OffsetSet *done = &ledger->books->done[number];
    const Micros end = ledger->books->lineup->duration;
    Arrivals *log = ledger->books->logs[number];
    /* Under a curve only a short stretch arrives at an even pace. */
    const int64_t longest =
        (range.end - range.first) / (traffic_varies(log->traffic) ? CURVE_STRETCHES : 1) + 1;
    Micros oldest = NEVER;
    for (OffsetRange gap; offset_set_first_gap(done, range, &gap); range.first = gap.end) {
        gap = cut_at(cut_at(gap, log->backlog), gap.first + longest);
        const Stretch stretch = stretch_of(
            log, &(TraceRecords){.kind = RECORDS_SUMMED, .range = gap, .first_end = end, .last_end = end},
            gap);
        add_stretch(&ledger->latency, stretch, true);
        if (ledger->late != NULL)
            late_note_waiting(
                ledger->late, number,
                (OffsetRange){MAX(gap.first, ledger->group_partitions[number].first_counted), gap.end});
        oldest = MIN(oldest, stretch.first_arrival);
    }
    return oldest;
}

static void count_lost_as_late(Ledger *ledger, int number, OffsetRange range)
{
    for (OffsetRange gap; ledger->late != NULL && range.first < range.end &&
                          offset_set_first_gap(&ledger->books->done[number], range, &gap);
         range.first = gap.end)
        late_note_lost(ledger->late, number, gap);
}

/* Returns how long the group partition has been behind, if it still is. */
static Micros close_group_partition(Ledger *ledger, int number)
{
    PartitionLedger *partition = &ledger->group_partitions[number];
    const Micros end = ledger->books->lineup->duration;
    const int64_t produced = arrivals_count(ledger->books->logs[number], end - 1);
    const int64_t committed = ledger->books->committed[number];
    const int64_t first_owed = ledger->books->first_owed[number];
    OffsetSet *done = &ledger->books->done[number];
    Micros oldest = add_waiting(ledger, number, (OffsetRange){committed, produced});
    ledger->books->metrics[METRIC_PRODUCED] += (double)(produced - partition->first_counted);
    const int64_t unprocessed = offset_set_count_missing(done, (OffsetRange){first_owed, produced});
    ledger->books->metrics[METRIC_UNPROCESSED] += (double)unprocessed;
    ledger->books->accounts->unprocessed_of_warmup +=
        offset_set_count_missing(done, (OffsetRange){first_owed, partition->first_counted});
    for (int i = 0; i < partition->pending.count; i++) {
        const OffsetRange range = partition->pending.ranges[i];
        const Micros arrival =
            add_waiting(ledger, number, (OffsetRange){range.first, MIN(range.end, committed)});
        oldest = MIN(oldest, arrival);
        offset_set_add(done, range);
    }
    const int64_t lost = offset_set_count_missing(done, (OffsetRange){first_owed, committed});
    ledger->books->metrics[METRIC_LOST] += (double)lost;
    count_lost_as_late(ledger, number, (OffsetRange){MAX(first_owed, partition->first_counted), committed});
    spells_close_group_partition(ledger->spells, number, oldest, unprocessed - lost);
    offset_set_clear(&partition->pending);
    run_result_raise(ledger->books->result, METRIC_OLDEST_UNPROCESSED_S, micros_to_seconds(end - oldest));
    return drains_close(&ledger->drains, number, oldest);
}

void ledger_finish(Ledger *ledger)
{
    double *metrics = ledger->books->metrics;
    weigh_samples(ledger);
    read_latencies(&ledger->latency, metrics);
    Micros still_behind = 0;
    for (int number = 0; number < ledger->books->lineup->group_partition_count; number++) {
        const Micros behind = close_group_partition(ledger, number);
        still_behind = MAX(still_behind, behind);
    }
    read_latencies(&ledger->latency, ledger->books->result->judged);
    Accounts *accounts = ledger->books->accounts;
    const Micros counted = ledger->books->lineup->duration - ledger->books->counted_from;
    const Micros drain = MAX(ledger->drains.longest, MIN(accounts->unplayed_drain, counted));
    metrics[METRIC_DRAIN_S] = still_behind > drain ? (double)NAN : micros_to_seconds(drain);
    /* An expelled member may yet have finished records that their next owner passed over. */
    accounts->passed_over = MIN(accounts->passed_over, (int64_t)metrics[METRIC_LOST]);
    accounts->passed_over_at_start = MIN(accounts->passed_over_at_start, accounts->passed_over);
    /* One side is counted as records are finished, and the other from the gaps that are left at the end. */
    RUN_ASSERT(metrics[METRIC_PRODUCED] - metrics[METRIC_PROCESSED] ==
               metrics[METRIC_UNPROCESSED] - (double)accounts->unprocessed_of_warmup);
    metrics[METRIC_PROCESSED] += metrics[METRIC_DUPLICATES];
    drains_clear(&ledger->drains);
    g_ptr_array_unref(ledger->samples);
    g_free(ledger->group_partitions);
}
