#include "observe/records/shown_series.h"

#include "observe/records/step_latencies.h"

#include <math.h>

/* A row's least and most are found by looks between the rows, each of which costs a look-up for every group
 * partition. */
enum { MOST_LOOKS_PER_ROW = 32, LOOKUPS_FOR_LOOKS = 500000, POINTS_PER_SUM = 16 };

/* How the records stand at one moment. */
typedef struct Look {
    Micros at;
    int64_t produced;
    int64_t lag;
    int64_t processed; /* these two count from the look before */
    int64_t distinct;
} Look;

typedef struct PartitionLooks {
    int topic;
    int next;            /* the first look that lacks this partition's lag */
    Micros committed_at; /* when the books' committed offset was last known to hold */
    Micros usual_wait;   /* of its latest skipped records */
    Micros skip_from;    /* these two bound the latest skipped records that were reported together */
    Micros skip_until;
} PartitionLooks;

struct ShownSeries {
    const Books *books;
    Timeline *timeline;
    bool is_runs_own;
    SeriesPoint *rows;
    int looks_per_row; /* the last of them is at the row's own time; the first row has only that */
    int look_count;
    Look *looks;
    PartitionLooks *group_partitions;
    StepLatencies *latencies;
    SeriesPoint counts; /* of pods and holders, since its `at` */
};

/* Looks at even distances could all meet a sawtooth at one phase, so each is shifted within its part. */
static Look *new_looks(const GArray *times, int per_row)
{
    Look *looks = g_new0(Look, (size_t)(times->len - 1) * (size_t)per_row + 1);
    for (int row = 0; row < (int)times->len; row++) {
        const Micros at = g_array_index(times, Micros, row);
        for (int back = 0; back < (row > 0 ? per_row : 1); back++) {
            const int look = row * per_row - back;
            const double parts = back - (back > 0 ? fmod(look * 0.6180339887, 1) : 0);
            const Micros step = row > 0 ? at - g_array_index(times, Micros, row - 1) : 0;
            looks[look].at = at - (Micros)((double)step * parts / per_row);
        }
    }
    return looks;
}

static void take_present_counts(ShownSeries *shown, Micros now)
{
    const Observer *observer = shown->books->observer;
    shown->counts.at = now;
    shown->counts.unowned = observer->ownership.unowned;
    shown->counts.overlapping = observer->ownership.overlapping;
    shown->counts.pods = observer->operations.pod_count;
}

ShownSeries *shown_series_new(const Books *books, const GArray *times, bool is_runs_own)
{
    const Lineup *lineup = books->lineup;
    const int rows = (int)times->len;
    const int per_row =
        is_runs_own ? 1
                    : CLAMP(LOOKUPS_FOR_LOOKS / rows / lineup->group_partition_count, 1, MOST_LOOKS_PER_ROW);
    Timeline *timeline = books->result->timeline;
    timeline->topic_lags = g_new0(int64_t, (size_t)rows * (size_t)timeline->topics);
    ShownSeries *shown = g_new(ShownSeries, 1);
    *shown =
        (ShownSeries){.books = books,
                      .timeline = timeline,
                      .is_runs_own = is_runs_own,
                      .rows = &g_array_index(g_array_set_size(timeline->series, times->len), SeriesPoint, 0),
                      .looks_per_row = per_row,
                      .look_count = (rows - 1) * per_row + 1,
                      .looks = new_looks(times, per_row),
                      .group_partitions = g_new0(PartitionLooks, (size_t)lineup->group_partition_count),
                      .latencies = step_latencies_new(rows)};
    const CountRange none = {INT64_MAX, INT64_MIN};
    for (int row = 0; row < rows; row++)
        shown->rows[row] =
            (SeriesPoint){.at = g_array_index(times, Micros, row), .step = {none, none, none, none, none}};
    for (int group = 0; group < lineup->group_count; group++) {
        const LineupGroup *own = &lineup->groups[group];
        for (int i = 0; i < own->topics.count; i++) {
            const LineupTopic *topic = &lineup->topics[own->topics.topics[i]];
            for (int id = topic->first_partition; id < topic->first_partition + topic->most_partitions; id++)
                shown->group_partitions[lineup_group_partition(lineup, group, id)].topic =
                    own->topics.topics[i];
        }
    }
    take_present_counts(shown, 0);
    return shown;
}

/* The first look that is not before `time`, or `look_count`. */
static int look_from(const ShownSeries *shown, Micros time)
{
    int low = 0;
    for (int high = shown->look_count; low < high;) {
        const int middle = (low + high) / 2;
        if (shown->looks[middle].at < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int row_of_look(const ShownSeries *shown, int look)
{
    return (look + shown->looks_per_row - 1) / shown->looks_per_row;
}

static int64_t written_by(const ShownSeries *shown, int number, Micros time)
{
    return time < 0
               ? 0
               : arrivals_count(shown->books->logs[number], MIN(time, shown->books->lineup->duration - 1));
}

/* The offset that a commit which stands for many had reached by an earlier time. */
static int64_t offset_in_skip(const ShownSeries *shown, int number, const TraceEvent *commit, int64_t offset,
                              Micros time)
{
    const PartitionLooks *partition = &shown->group_partitions[number];
    const int64_t before = shown->books->committed[number];
    Arrivals *log = shown->books->logs[number];
    if (time >= commit->since || offset <= before)
        return time >= commit->since ? offset : before;
    const Micros earlier = commit->since - micros_align_up(commit->since - time, 0, MAX(commit->spacing, 1));
    if (earlier <= partition->committed_at || time <= partition->committed_at)
        return before;
    const Micros wait = CLAMP(partition->usual_wait, commit->since - arrivals_time(log, offset) + 1,
                              commit->since - arrivals_time(log, offset - 1));
    const int64_t reached = written_by(shown, number, earlier - wait);
    return CLAMP(reached, before, offset);
}

/* Enters the group partition's lag into the looks before `until`. `commit` may be NULL. */
static void look_at_lag(ShownSeries *shown, int number, Micros until, const TraceEvent *commit,
                        int64_t offset)
{
    PartitionLooks *partition = &shown->group_partitions[number];
    for (; partition->next < shown->look_count && shown->looks[partition->next].at < until;
         partition->next++) {
        Look *look = &shown->looks[partition->next];
        const int64_t produced = written_by(shown, number, look->at);
        const int64_t lag = produced - (commit != NULL && commit->cause == CAUSE_FAST_FORWARD
                                            ? offset_in_skip(shown, number, commit, offset, look->at)
                                            : shown->books->committed[number]);
        look->produced += produced;
        look->lag += lag;
        if (partition->next % shown->looks_per_row == 0)
            *timeline_topic_lag(shown->timeline, partition->next / shown->looks_per_row, partition->topic) +=
                lag;
    }
    partition->committed_at = until;
}

/* The counts have held from their own time until just before `now`. */
static void enter_counts(ShownSeries *shown, Micros now)
{
    const SeriesPoint *counts = &shown->counts;
    const int rows = (int)shown->timeline->series->len;
    for (int i = row_of_look(shown, look_from(shown, counts->at)); i < rows && now > counts->at; i++) {
        SeriesPoint *row = &shown->rows[i];
        if (shown->rows[MAX(i - 1, 0)].at >= now)
            break;
        count_range_include(&row->step.unowned, counts->unowned);
        count_range_include(&row->step.overlapping, counts->overlapping);
        count_range_include(&row->step.pods, counts->pods);
        row->unowned = counts->unowned;
        row->overlapping = counts->overlapping;
        row->pods = counts->pods;
    }
    take_present_counts(shown, now);
}

void shown_series_event(ShownSeries *shown, const TraceEvent *event)
{
    if (!trace_is_about_offsets(event))
        enter_counts(shown, event->at);
    for (int i = 0; i < event->offset_count && trace_is_about_offsets(event); i++)
        look_at_lag(shown,
                    lineup_group_partition(shown->books->lineup, event->group, event->offsets[i].partition),
                    event->at, event, event->offsets[i].offset);
}

/* Some records of one report, all of which are repeats or none. */
typedef struct FinishedRange {
    const TraceRecords *records;
    int number; /* of their group partition */
    OffsetRange offsets;
    bool is_first_time;
} FinishedRange;

static void count_finished(const ShownSeries *shown, const FinishedRange *range, int look, int64_t count)
{
    shown->looks[look].processed += count;
    shown->looks[look].distinct += range->is_first_time ? count : 0;
}

static void enter_each(ShownSeries *shown, const FinishedRange *range)
{
    const TraceRecords *records = range->records;
    int look = 0;
    for (int64_t offset = range->offsets.first; offset < range->offsets.end; offset++) {
        const Micros end = trace_records_end(records, offset);
        if (look == shown->look_count || end > shown->looks[look].at ||
            (look > 0 && end <= shown->looks[look - 1].at))
            look = look_from(shown, end);
        const bool is_shown = look > 0 && look < shown->look_count;
        if (look < shown->look_count)
            count_finished(shown, range, look, 1);
        if (!range->is_first_time || (!is_shown && records->sample == NO_SAMPLE))
            continue;
        const Micros latency = end - arrivals_time(shown->books->logs[range->number], offset);
        if (is_shown)
            step_latencies_add(shown->latencies, row_of_look(shown, look), latency, 1);
        if (records->sample != NO_SAMPLE)
            step_latencies_add_to_sample(shown->latencies, records->sample, latency);
    }
}

/* The first of the range's summed or skipped records that was not finished by then. */
static int64_t finished_by(const ShownSeries *shown, const FinishedRange *range, Micros time)
{
    const TraceRecords *records = range->records;
    const PartitionLooks *partition = &shown->group_partitions[range->number];
    OffsetRange open = range->offsets;
    if (time >= records->last_end)
        return open.end;
    if (records->kind == RECORDS_SKIPPED) {
        const int64_t old_enough =
            time > partition->skip_from ? written_by(shown, range->number, time - partition->usual_wait) : 0;
        return CLAMP(old_enough, open.first, open.end);
    }
    while (open.first < open.end) {
        const int64_t middle = open.first + (open.end - open.first) / 2;
        open = trace_records_end(records, middle) <= time ? (OffsetRange){middle + 1, open.end}
                                                          : (OffsetRange){open.first, middle};
    }
    return open.first;
}

static void add_summed_latency(const ShownSeries *shown, const FinishedRange *range, int row, int64_t offset,
                               double records)
{
    const Micros arrival = arrivals_time(shown->books->logs[range->number], offset);
    step_latencies_add(shown->latencies, row, trace_records_end(range->records, offset) - arrival, records);
}

static void enter_summed_latencies(const ShownSeries *shown, const FinishedRange *range, int row,
                                   OffsetRange part)
{
    const int64_t count = part.end - part.first;
    const int64_t points = MIN(count, POINTS_PER_SUM);
    add_summed_latency(shown, range, row, part.first, 0);
    for (int64_t i = 0; i < points; i++)
        add_summed_latency(shown, range, row, part.first + count * (2 * i + 1) / (2 * points),
                           (double)count / (double)points);
    add_summed_latency(shown, range, row, part.end - 1, 0);
}

/* Which of the skipped records of one settling followed a GC pause is not known, so the records of each
 * sample are spread over all of its time. */
static void enter_skipped_latencies(const ShownSeries *shown, const FinishedRange *range)
{
    const PartitionLooks *partition = &shown->group_partitions[range->number];
    const Micros from = MIN(partition->skip_from, partition->skip_until - 1);
    const double each_us =
        (double)(range->offsets.end - range->offsets.first) / (double)(partition->skip_until - from);
    for (int row = MAX(row_of_look(shown, look_from(shown, from + 1)), 1);
         row < (int)shown->timeline->series->len && shown->rows[row - 1].at < partition->skip_until; row++) {
        const Micros shared =
            MIN(shown->rows[row].at, partition->skip_until) - MAX(shown->rows[row - 1].at, from);
        step_latencies_add_skipped(shown->latencies, row, range->records->sample, each_us * (double)shared);
    }
}

static void enter_range(ShownSeries *shown, const FinishedRange *range)
{
    const TraceRecords *records = range->records;
    const bool is_skipped = records->kind == RECORDS_SKIPPED;
    if (records->kind == RECORDS_EACH) {
        enter_each(shown, range);
        return;
    }
    int64_t counted = range->offsets.first;
    for (int look = look_from(shown, is_skipped ? shown->group_partitions[range->number].skip_from
                                                : records->first_end);
         look < shown->look_count && counted < range->offsets.end; look++) {
        const int64_t finished = finished_by(shown, range, shown->looks[look].at);
        count_finished(shown, range, look, finished - counted);
        if (!is_skipped && range->is_first_time && look > 0 && finished > counted)
            enter_summed_latencies(shown, range, row_of_look(shown, look), (OffsetRange){counted, finished});
        counted = finished;
    }
    if (is_skipped && range->is_first_time && range->offsets.first < range->offsets.end)
        enter_skipped_latencies(shown, range);
}

static void note_skip(ShownSeries *shown, const TraceRecords *records, int number)
{
    PartitionLooks *partition = &shown->group_partitions[number];
    if (!records->follows_pause)
        partition->usual_wait = step_latencies_sample_mean(shown->latencies, records->sample);
    if (records->last_end == partition->skip_until)
        return;
    const Micros arrival = arrivals_time(shown->books->logs[number], records->range.first);
    partition->skip_from = MIN(MAX(arrival, partition->skip_until), records->last_end);
    partition->skip_until = records->last_end;
}

void shown_series_records(ShownSeries *shown, const TraceRecords *records, int number)
{
    if (records->kind == RECORDS_PENDING)
        return;
    if (records->kind == RECORDS_SKIPPED)
        note_skip(shown, records, number);
    OffsetRange rest = records->range;
    for (OffsetRange gap;
         rest.first < rest.end && offset_set_first_gap(&shown->books->done[number], rest, &gap);
         rest.first = gap.end) {
        enter_range(shown, &(FinishedRange){records, number, {rest.first, gap.first}, false});
        enter_range(shown, &(FinishedRange){records, number, gap, true});
    }
    enter_range(shown, &(FinishedRange){records, number, rest, false});
}

void shown_series_note_sample(ShownSeries *shown, const SeriesPoint *sample, int64_t peak)
{
    const int look = look_from(shown, sample->at);
    if (look == 0 || look == shown->look_count)
        return;
    SeriesStep *step = &shown->rows[row_of_look(shown, look)].step;
    count_range_include(&step->lag, sample->lag);
    count_range_include(&step->lag, peak);
    count_range_include(&step->unprocessed, sample->unprocessed);
}

static void enter_looks(const ShownSeries *shown)
{
    int64_t processed = 0;
    int64_t distinct = 0;
    for (int i = 0; i < shown->look_count; i++) {
        const Look *look = &shown->looks[i];
        SeriesPoint *row = &shown->rows[row_of_look(shown, i)];
        processed += look->processed;
        distinct += look->distinct;
        row->produced = look->produced;
        row->processed = processed;
        row->unprocessed = look->produced - distinct;
        row->lag = look->lag;
        const bool begins_next = i % shown->looks_per_row == 0 && i + 1 < shown->look_count;
        for (SeriesPoint *reached = row; reached <= row + begins_next; reached++) {
            count_range_include(&reached->step.lag, row->lag);
            count_range_include(&reached->step.unprocessed, row->unprocessed);
        }
    }
}

/* The run's own steps know the swings that fast-forward left out, which count for a row that holds all of
 * such a step. */
static void enter_own_steps(const ShownSeries *shown, const GArray *own)
{
    for (guint i = 1; i < own->len; i++) {
        const SeriesPoint *point = &g_array_index(own, SeriesPoint, i);
        const int look = look_from(shown, point->at);
        if (look == 0 || look == shown->look_count)
            continue;
        SeriesPoint *row = &shown->rows[row_of_look(shown, look)];
        if (row[-1].at <= point[-1].at) {
            count_range_include(&row->step.lag, point->step.lag.least);
            count_range_include(&row->step.lag, point->step.lag.most);
        }
    }
}

void shown_series_finish(ShownSeries *shown)
{
    const GArray *own = shown->books->result->series;
    for (int number = 0; number < shown->books->lineup->group_partition_count; number++)
        look_at_lag(shown, number, NEVER, NULL, 0);
    enter_counts(shown, NEVER);
    enter_looks(shown);
    enter_own_steps(shown, own);
    for (guint i = 0; i < own->len && shown->is_runs_own; i++)
        shown->rows[i] = g_array_index(own, SeriesPoint, i);
    step_latencies_finish(shown->latencies, shown->rows);
    g_free(shown->looks);
    g_free(shown->group_partitions);
    g_free(shown);
}
