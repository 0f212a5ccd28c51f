#include "observe/records/busy.h"

#include <math.h>

typedef struct SampleWork {
    double records;
    double work_us;
    int handlers;
} SampleWork;

typedef struct SkippedWork {
    int sample;
    double records;
} SkippedWork;

/* The work of one consumer, or on one group partition. */
typedef struct WorkDone {
    double played_us;
    GArray *skipped; /* of SkippedWork; NULL while there is none */
} WorkDone;

typedef struct ConsumerTime {
    WorkDone work;
    Micros running_since; /* NEVER while it does not run */
    Micros ran;
} ConsumerTime;

struct BusyWatch {
    Books *books;
    ConsumerTime *consumers;
    WorkDone *group_partitions; /* by handlers alone */
    GArray *samples;            /* of SampleWork */
};

BusyWatch *busy_new(Books *books)
{
    const Lineup *lineup = books->lineup;
    BusyWatch *watch = g_new(BusyWatch, 1);
    *watch = (BusyWatch){books, g_new(ConsumerTime, (size_t)lineup->consumer_count),
                         g_new0(WorkDone, (size_t)lineup->group_partition_count),
                         g_array_new(FALSE, TRUE, sizeof(SampleWork))};
    for (int i = 0; i < lineup->consumer_count; i++)
        watch->consumers[i] = (ConsumerTime){.running_since = NEVER};
    return watch;
}

static void stop_clock(const BusyWatch *watch, ConsumerTime *consumer, Micros now)
{
    consumer->ran += MAX(now - MAX(consumer->running_since, watch->books->lineup->warmup), 0);
    consumer->running_since = NEVER;
}

void busy_event(BusyWatch *watch, const TraceEvent *event)
{
    if (event->kind == TRACE_STARTED)
        watch->consumers[event->consumer].running_since = event->at;
    else if (event->kind == TRACE_CRASHED || event->kind == TRACE_CLOSED)
        stop_clock(watch, &watch->consumers[event->consumer], event->at);
}

static SampleWork *sample_work(const BusyWatch *watch, int sample)
{
    if ((guint)sample >= watch->samples->len)
        g_array_set_size(watch->samples, (guint)sample + 1);
    return &g_array_index(watch->samples, SampleWork, sample);
}

static void add_skipped_work(WorkDone *work, int sample, double records)
{
    if (work->skipped == NULL)
        work->skipped = g_array_new(FALSE, FALSE, sizeof(SkippedWork));
    for (guint i = work->skipped->len; i > 0; i--) {
        if (g_array_index(work->skipped, SkippedWork, i - 1).sample == sample) {
            g_array_index(work->skipped, SkippedWork, i - 1).records += records;
            return;
        }
    }
    g_array_append_vals(work->skipped, &(SkippedWork){sample, records}, 1);
}

void busy_note_records(BusyWatch *watch, const TraceRecords *records, int number)
{
    const double count = (double)(records->range.end - records->range.first);
    WorkDone *own = &watch->consumers[records->consumer].work;
    own->played_us += records->handlers > 1 ? records->work_us / records->handlers : records->work_us;
    if (records->handlers > 1)
        watch->group_partitions[number].played_us += records->work_us;
    if (records->sample == NO_SAMPLE || records->kind == RECORDS_PENDING)
        return;
    SampleWork *sample = sample_work(watch, records->sample);
    if (records->kind != RECORDS_SKIPPED) {
        *sample =
            (SampleWork){sample->records + count, sample->work_us + records->work_us, records->handlers};
        return;
    }
    add_skipped_work(own, records->sample, count);
    if (sample->handlers > 1)
        add_skipped_work(&watch->group_partitions[number], records->sample, count);
}

static void forget_work(WorkDone *work)
{
    g_clear_pointer(&work->skipped, g_array_unref);
    work->played_us = 0;
}

static void forget_all_work(BusyWatch *watch)
{
    for (int i = 0; i < watch->books->lineup->consumer_count; i++)
        forget_work(&watch->consumers[i].work);
    for (int i = 0; i < watch->books->lineup->group_partition_count; i++)
        forget_work(&watch->group_partitions[i]);
}

void busy_end_warmup(BusyWatch *watch)
{
    forget_all_work(watch);
}

static double total_work_us(const BusyWatch *watch, const WorkDone *work, bool is_shared_out)
{
    double total_us = work->played_us;
    for (guint i = 0; work->skipped != NULL && i < work->skipped->len; i++) {
        const SkippedWork *skipped = &g_array_index(work->skipped, SkippedWork, i);
        const SampleWork *sample = sample_work(watch, skipped->sample);
        total_us += skipped->records * sample->work_us / fmax(sample->records, 1) /
                    (is_shared_out ? MAX(sample->handlers, 1) : 1);
    }
    return total_us;
}

void busy_finish(BusyWatch *watch)
{
    const Lineup *lineup = watch->books->lineup;
    double most = 0;
    for (int i = 0; i < lineup->consumer_count; i++) {
        ConsumerTime *consumer = &watch->consumers[i];
        stop_clock(watch, consumer, lineup->duration);
        if (consumer->ran > 0)
            most = fmax(most, total_work_us(watch, &consumer->work, true) / (double)consumer->ran);
    }
    for (int i = 0; i < lineup->group_partition_count; i++)
        most = fmax(most, total_work_us(watch, &watch->group_partitions[i], false) /
                              (double)(lineup->duration - lineup->warmup));
    /* A record that straddles the end of the warm-up counts whole. */
    watch->books->metrics[METRIC_BUSY_MAX] = round(fmin(most, 1) * 1e6) / 1e6;
    forget_all_work(watch);
    g_array_unref(watch->samples);
    g_free(watch->consumers);
    g_free(watch->group_partitions);
    g_free(watch);
}
