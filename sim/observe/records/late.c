#include "observe/records/late.h"

#include "observe/records/blame.h"

#include <math.h>

/* The two modes meet a fault at other phases of their polls, so even the played records may differ by this.
 */
#define PLAYED_FACTOR 1.11

enum { FEWEST_CELLS = 240, ERRORS_OF_DOUBT = 4 };

typedef struct LateCell {
    double played;
    double estimated;
    double doubt;    /* by how much the samples' shares may make `estimated` wrong */
    double variance; /* of the true number, given those shares */
} LateCell;

typedef struct SkippedInCell {
    int cell;
    BudgetCause cause;
    double records;
} SkippedInCell;

typedef struct SampleCount {
    LateSample played;
    GArray *skipped; /* of SkippedInCell */
} SampleCount;

struct LateCount {
    Books *books;
    Budget *budget;
    Micros cell_length;
    int cell_count;
    int cells_in_window;
    int cells_in_step;
    LateCell *cells;
    Blame *blame;
    GPtrArray *samples;  /* a SampleCount or NULL for each number */
    int64_t *sampled_by; /* consumer */
    /* The latest records that were given up, which the model reports as processed at once. */
    int given_up_in;
    OffsetRange given_up;
    CauseShares given_up_for;
    double squared_error;
    double unseen;
};

static void free_sample_count(void *data)
{
    SampleCount *sample = data;
    if (sample != NULL)
        g_array_unref(sample->skipped);
    g_free(sample);
}

/* The cells divide a window, though the microseconds of a window need not divide by their number. */
static Micros window_length(const LateCount *count)
{
    const Micros whole = count->books->lineup->duration - count->books->lineup->warmup;
    return count->budget->window > 0 ? MIN(count->budget->window, whole) : whole;
}

static int cell_at(const LateCount *count, Micros arrival)
{
    const Lineup *lineup = count->books->lineup;
    const Micros since = CLAMP(arrival, lineup->warmup, lineup->duration - 1) - lineup->warmup;
    const Micros window = window_length(count);
    return (int)(since / window * count->cells_in_window + since % window / count->cell_length);
}

static Micros cell_start(const LateCount *count, int cell)
{
    const Lineup *lineup = count->books->lineup;
    const Micros window = window_length(count);
    return MIN(lineup->warmup + cell / count->cells_in_window * window +
                   MIN(cell % count->cells_in_window * count->cell_length, window),
               lineup->duration);
}

LateCount *late_new(Books *books, const Scenario *scenario)
{
    if (scenario->deadline == 0)
        return NULL;
    LateCount *count = g_new(LateCount, 1);
    *count = (LateCount){.books = books,
                         .budget = &books->result->budget,
                         .samples = g_ptr_array_new_with_free_func(free_sample_count),
                         .sampled_by = g_new0(int64_t, (size_t)scenario->consumer_count),
                         .given_up_in = -1};
    *count->budget = (Budget){.deadline = scenario->deadline, .window = scenario->budget_window};
    const Micros window = window_length(count);
    const Micros windows = (scenario->duration - scenario->warmup + window - 1) / window;
    count->cells_in_window = (int)((FEWEST_CELLS + windows - 1) / windows);
    count->cell_length = (window + count->cells_in_window - 1) / count->cells_in_window;
    count->cell_count = cell_at(count, scenario->duration) + 1;
    count->cells = g_new0(LateCell, (size_t)count->cell_count);
    count->blame = blame_new(books, scenario);
    count->cells_in_step = MAX(count->cell_count / FEWEST_CELLS, 1);
    count->budget->steps = g_array_new(FALSE, TRUE, sizeof(BudgetStep));
    for (int cell = 0; cell < count->cell_count; cell += count->cells_in_step)
        g_array_append_vals(count->budget->steps,
                            &(BudgetStep){.until = cell_start(count, cell + count->cells_in_step)}, 1);
    return count;
}

void late_event(LateCount *count, const TraceEvent *event)
{
    blame_event(count->blame, event);
    if (event->kind != TRACE_GIVEN_UP)
        return;
    count->given_up_for = cause_alone(troubles_cause_of_failure(event));
    const PartitionOffset first = event->offsets[0];
    count->given_up_in = lineup_group_partition(count->books->lineup, event->group, first.partition);
    count->given_up = (OffsetRange){first.offset, first.offset + event->records};
}

static SampleCount *sample_count_of(LateCount *count, int number)
{
    if ((guint)number >= count->samples->len)
        g_ptr_array_set_size(count->samples, number + 1);
    if (count->samples->pdata[number] == NULL) {
        SampleCount *sample = g_new0(SampleCount, 1);
        sample->skipped = g_array_new(FALSE, FALSE, sizeof(SkippedInCell));
        count->samples->pdata[number] = sample;
    }
    return count->samples->pdata[number];
}

static BudgetStep *step_of(const LateCount *count, int cell)
{
    return &g_array_index(count->budget->steps, BudgetStep, cell / count->cells_in_step);
}

/* All these records are late. */
static void count_range(LateCount *count, int number, OffsetRange range, const CauseShares *causes)
{
    Arrivals *log = count->books->logs[number];
    while (range.first < range.end) {
        const int cell = cell_at(count, arrivals_time(log, range.first));
        const int64_t end = range.end - range.first > 1 && cell + 1 < count->cell_count
                                ? MIN(arrivals_count(log, cell_start(count, cell + 1) - 1), range.end)
                                : range.end;
        RUN_ASSERT(end > range.first);
        count->cells[cell].played += (double)(end - range.first);
        BudgetStep *step = step_of(count, cell);
        for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++)
            step->late[cause] += (double)causes->of[cause] * (double)(end - range.first);
        range.first = end;
    }
}

static void add_skipped(GArray *skipped, int cell, BudgetCause cause, double records)
{
    enum { MOST_LOOKED_BACK = 4 };
    for (guint i = skipped->len; i > 0 && i + MOST_LOOKED_BACK > skipped->len; i--) {
        if (g_array_index(skipped, SkippedInCell, i - 1).cell == cell &&
            g_array_index(skipped, SkippedInCell, i - 1).cause == cause) {
            g_array_index(skipped, SkippedInCell, i - 1).records += records;
            return;
        }
    }
    g_array_append_vals(skipped, &(SkippedInCell){cell, cause, records}, 1);
}

/* The rate hardly moves during a skip, so its records are spread evenly. Those that followed a GC pause are
 * given as the first of the skip, though they may have come at any time in it. */
static void note_skipped(LateCount *count, const TraceRecords *records, int number, OffsetRange range)
{
    Arrivals *log = count->books->logs[number];
    const Micros from = arrivals_time(log, range.first);
    const Micros last = records->follows_pause ? records->last_end : arrivals_time(log, range.end - 1);
    const Micros until = MAX(MIN(last + 1, count->books->lineup->duration), from + 1);
    const double per_us = (double)(range.end - range.first) / (double)(until - from);
    const BudgetCause cause = blame_skipped(count->blame, records);
    GArray *skipped = sample_count_of(count, records->sample)->skipped;
    for (int cell = cell_at(count, from); cell <= cell_at(count, until - 1); cell++)
        add_skipped(
            skipped, cell, cause,
            per_us *
                (double)MAX(MIN(cell_start(count, cell + 1), until) - MAX(cell_start(count, cell), from), 0));
}

static void note_sampled(LateCount *count, const TraceRecords *records, int number, OffsetRange range)
{
    LateSample *sample = &sample_count_of(count, records->sample)->played;
    for (int64_t offset = range.first; offset < range.end; offset++)
        late_sample_add(sample, records->consumer, count->sampled_by[records->consumer]++,
                        trace_records_end(records, offset) -
                                arrivals_time(count->books->logs[number], offset) >
                            count->budget->deadline);
}

static void note_played(LateCount *count, const TraceRecords *records, int number, OffsetRange range)
{
    Arrivals *log = count->books->logs[number];
    const Micros deadline = count->budget->deadline;
    const Micros first_arrival = arrivals_time(log, range.first);
    if (trace_records_end(records, range.end - 1) - first_arrival <= deadline)
        return;
    const Micros first_end = trace_records_end(records, range.first);
    const CauseShares causes = blame_record(count->blame, number, MAX(first_end - first_arrival, deadline));
    if (first_end - arrivals_time(log, range.end - 1) > deadline) {
        count_range(count, number, range, &causes);
        return;
    }
    for (int64_t offset = range.first; offset < range.end; offset++)
        if (trace_records_end(records, offset) - arrivals_time(log, offset) > deadline)
            count_range(count, number, (OffsetRange){offset, offset + 1}, &causes);
}

void late_note_processed(LateCount *count, const TraceRecords *records, int number, OffsetRange range,
                         bool counted)
{
    blame_note_records(count->blame, records, number, range);
    if (records->kind == RECORDS_EACH && records->sample != NO_SAMPLE)
        note_sampled(count, records, number, range);
    if (!counted)
        return;
    if (records->kind == RECORDS_SKIPPED)
        note_skipped(count, records, number, range);
    else if (number == count->given_up_in && range.first >= count->given_up.first &&
             range.end <= count->given_up.end)
        count_range(count, number, range, &count->given_up_for);
    else
        note_played(count, records, number, range);
}

void late_note_waiting(LateCount *count, int number, OffsetRange range)
{
    Arrivals *log = count->books->logs[number];
    const Micros due = count->books->lineup->duration - count->budget->deadline;
    range.end = due > 0 ? MIN(range.end, arrivals_count(log, due - 1)) : 0;
    if (range.first >= range.end)
        return;
    const CauseShares causes = blame_waiting(count->blame, number, arrivals_time(log, range.first));
    count_range(count, number, range, &causes);
}

void late_note_lost(LateCount *count, int number, OffsetRange range)
{
    const CauseShares causes = cause_alone(BUDGET_LOST);
    count_range(count, number, range, &causes);
}

void late_weigh_sample(LateCount *count, int sample, const Histogram *latency, Micros worst)
{
    const SampleCount *counted = sample_count_of(count, sample);
    const LateEstimate estimate =
        late_sample_estimate(&counted->played, latency, worst, count->budget->deadline);
    double records = 0;
    for (guint i = 0; i < counted->skipped->len; i++) {
        const SkippedInCell *skipped = &g_array_index(counted->skipped, SkippedInCell, i);
        LateCell *cell = &count->cells[skipped->cell];
        cell->estimated += skipped->records * estimate.share;
        step_of(count, skipped->cell)->late[skipped->cause] += skipped->records * estimate.share;
        cell->doubt += skipped->records * (ERRORS_OF_DOUBT * estimate.error + estimate.unseen);
        cell->variance += skipped->records * estimate.variance;
        records += skipped->records;
    }
    count->squared_error += pow(records * estimate.error, 2) + records * estimate.variance;
    count->budget->sampled_records += latency->total_weight;
    count->unseen += records * estimate.unseen;
}

static LateCell sum_of_cells(const LateCount *count, int first, int end)
{
    LateCell sum = {0};
    for (const LateCell *cell = count->cells + first; cell < count->cells + MIN(end, count->cell_count);
         cell++)
        sum = (LateCell){sum.played + cell->played, sum.estimated + cell->estimated, sum.doubt + cell->doubt,
                         sum.variance + cell->variance};
    return sum;
}

/* Records are late in runs, so where a few may be late, a whole run of them may. */
static LateRange range_of(LateCell sum, double doubt)
{
    enum { RECORDS_IN_A_RUN = 20 };
    const double more = doubt + (doubt > 0.01 ? RECORDS_IN_A_RUN : 0);
    return (LateRange){sum.played / PLAYED_FACTOR + fmax(sum.estimated - doubt, 0),
                       sum.played * PLAYED_FACTOR + sum.estimated + more};
}

static int64_t records_between(const LateCount *count, Micros from, Micros until)
{
    int64_t records = 0;
    for (int number = 0; number < count->books->lineup->group_partition_count; number++) {
        Arrivals *log = count->books->logs[number];
        records += arrivals_count(log, until - 1) - (from > 0 ? arrivals_count(log, from - 1) : 0);
    }
    return records;
}

/* A sample gives every window its mean, while under --exact the worst of many windows lies well above that.
 */
static double find_worst_window(const LateCount *count)
{
    Budget *budget = count->budget;
    const double errors = ERRORS_OF_DOUBT + log((double)count->cell_count / count->cells_in_window + 1);
    double worst = 0;
    for (int first = 0; first < count->cell_count; first += count->cells_in_window) {
        const LateCell sum = sum_of_cells(count, first, first + count->cells_in_window);
        const LateRange range = range_of(sum, sum.doubt + errors * sqrt(sum.variance));
        WorstWindow window = {.from = cell_start(count, first),
                              .until = cell_start(count, first + count->cells_in_window)};
        window.records = range.greatest > 0 ? records_between(count, window.from, window.until) : 0;
        if (window.records == 0)
            continue;
        const double records = (double)window.records;
        window.late = MIN(llround(sum.played + sum.estimated), window.records);
        for (int cell = first; cell < MIN(first + count->cells_in_window, count->cell_count); cell++)
            step_of(count, cell)->worst_share =
                fmax(step_of(count, cell)->worst_share, (double)window.late / records);
        budget->worst_share_range.least = fmax(budget->worst_share_range.least, range.least / records);
        budget->worst_share_range.greatest =
            fmax(budget->worst_share_range.greatest, fmin(range.greatest / records, 1));
        if ((double)window.late / records > worst) {
            worst = (double)window.late / records;
            budget->worst = window;
        }
    }
    return worst;
}

/* Rounds the running sum, so that the parts add up to `late`. */
static void share_out(Budget *budget, double late)
{
    double parts[BUDGET_CAUSE_COUNT] = {0};
    double all = 0;
    for (guint i = 0; i < budget->steps->len; i++)
        for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++)
            parts[cause] += g_array_index(budget->steps, BudgetStep, i).late[cause];
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT; cause++)
        all += parts[cause];
    double sum = 0;
    int64_t given = 0;
    for (BudgetCause cause = 0; cause < BUDGET_CAUSE_COUNT && all > 0; cause++) {
        sum += parts[cause];
        budget->spent[cause] = llround(late * (sum / all)) - given;
        given += budget->spent[cause];
    }
    RUN_ASSERT((double)given == late);
}

/* With so few digits, a share reads back from JSON or CSV as the same number. */
static double rounded_share(double share)
{
    return round(share * 1e14) / 1e14;
}

void late_finish(LateCount *count)
{
    double *metrics = count->books->metrics;
    Budget *budget = count->budget;
    const double produced = metrics[METRIC_PRODUCED];
    const LateCell all = sum_of_cells(count, 0, count->cell_count);
    metrics[METRIC_LATE] = fmin(round(all.played + all.estimated), produced);
    metrics[METRIC_LATE_SHARE] = produced > 0 ? rounded_share(metrics[METRIC_LATE] / produced) : (double)NAN;
    metrics[METRIC_LATE_SHARE_MAX] =
        produced > 0 && budget->window > 0 ? rounded_share(find_worst_window(count)) : (double)NAN;
    budget->standard_error = sqrt(count->squared_error) + count->unseen / ERRORS_OF_DOUBT;
    budget->late_range = range_of(all, ERRORS_OF_DOUBT * budget->standard_error);
    budget->late_range.greatest = fmin(budget->late_range.greatest, produced);
    share_out(budget, metrics[METRIC_LATE]);
    blame_free(count->blame);
    g_ptr_array_unref(count->samples);
    g_free(count->sampled_by);
    g_free(count->cells);
    g_free(count);
}
