#include "model/app/batch_work.h"

#include "model/client/skip.h"
#include "model/fast_forward/sums.h"

enum { FEWEST_SUMMED = 24 };

static int64_t stretch_size(const RecordStretch *stretch)
{
    return stretch->offsets.end - stretch->offsets.first;
}

static Micros end_of(const RecordStretch *stretch, int64_t offset)
{
    const int64_t place = offset - stretch->offsets.first;
    if (!stretch->is_sum)
        return stretch->ends[place];
    return stretch->began + micros_round((double)(stretch->end - stretch->began) * (double)(place + 1) /
                                         (double)stretch_size(stretch));
}

/* The first offset that is not finished at `time`. */
static int64_t unfinished_at(const RecordStretch *stretch, Micros time)
{
    int64_t low = stretch->reported;
    int64_t high = stretch->offsets.end;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (end_of(stretch, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int64_t poll_limit(const BatchWork *work)
{
    return work->app->spec->settings.max_poll_records;
}

static bool is_sum_of_polls(const BatchWork *work)
{
    return work->batch->records > poll_limit(work);
}

/* A sum of polls has the time of its records' commits in its overhead, and stops only for the last. */
static bool stops_after_each_record(const BatchWork *work)
{
    return work->listener.record_finished != NULL && !is_sum_of_polls(work);
}

static void report_up_to(BatchWork *work, int64_t end)
{
    RecordStretch *stretch = &work->stretch;
    if (end == stretch->reported)
        return;
    TraceRecords records = {
        .kind = stretch->is_sum ? RECORDS_SUMMED : RECORDS_EACH,
        .partition = stretch->partition,
        .range = {stretch->reported, end},
        .ends = stretch->is_sum ? NULL : &stretch->ends[stretch->reported - stretch->offsets.first],
        .first_end = end_of(stretch, stretch->reported),
        .last_end = end_of(stretch, end - 1),
        .batch_records = MIN(work->batch->records, poll_limit(work))};
    SIM_ASSERT_COSTLY(work->app->world->engine, stretch->reported < end && end <= stretch->offsets.end &&
                                                    records.last_end <= world_now(work->app->world));
    app_report(work->app, &records);
    stretch->reported = end;
}

/* Cuts the stretch to its length and times it. Returns whether it is one slow, poison or stalled record. */
static bool time_stretch(BatchWork *work, Work *attempt)
{
    App *app = work->app;
    RecordStretch *stretch = &work->stretch;
    OffsetRange *offsets = &stretch->offsets;
    const int64_t unusual = work_next_unusual(attempt, *offsets);
    const bool is_slow = unusual == offsets->first || app->stall > 0;
    offsets->end = is_slow || stops_after_each_record(work) ? offsets->first + 1 : unusual;
    const int64_t end_of_sum =
        stretch_size(stretch) >= FEWEST_SUMMED
            ? sums_end_of_records(&app->forward, attempt, (BatchRange){stretch->partition, *offsets})
            : offsets->first;
    stretch->is_sum = end_of_sum - offsets->first >= FEWEST_SUMMED;
    offsets->end = stretch->is_sum ? end_of_sum : MIN(offsets->end, offsets->first + STRETCH_RECORDS);
    stretch->end = stretch->began;
    if (work->overhead_per_record_us > 0)
        stretch->end += micros_round(work->overhead_per_record_us * (double)stretch_size(stretch));
    if (stretch->is_sum)
        stretch->end += app_time_of_work(app, work_of_ordinary_range(attempt, *offsets));
    for (int i = 0; !stretch->is_sum && i < stretch_size(stretch); i++)
        stretch->ends[i] = stretch->end += app_time_of_work(app, work_of_record(attempt, offsets->first + i));
    return is_slow;
}

/* The trace hears of a batch only if it keeps the thread away from poll for long enough to matter. */
static void note_if_busy(BatchWork *work, bool slow_record)
{
    const ClientSettings *settings = &work->app->spec->settings;
    const Micros away = work->stretch.end - work->began;
    if (work->reported_busy || away <= MIN(settings->heartbeat_interval, settings->max_poll_interval))
        return;
    work->reported_busy = true;
    const bool one_record = slow_record || work->batch->records == 1;
    app_trace(work->app, &(TraceEvent){.kind = TRACE_BUSY,
                                       .cause = one_record ? CAUSE_SLOW_RECORD : CAUSE_BATCH,
                                       .records = work->batch->records,
                                       .since = work->began});
}

static void begin_stretch(BatchWork *work, int64_t offset, Micros at)
{
    App *app = work->app;
    const BatchRange *range = &work->batch->ranges[work->range];
    const Reading reading = app_reading(app, range->partition);
    RecordStretch *stretch = &work->stretch;
    SIM_ASSERT_COSTLY(app->world->engine, range->offsets.first <= offset && offset < range->offsets.end);
    stretch->partition = range->partition;
    stretch->offsets = (OffsetRange){offset, range->offsets.end};
    stretch->reported = offset;
    stretch->began = at;
    const bool slow_record = time_stretch(work, attempts_work(app_attempts(app), reading, &stretch->offsets));
    attempts_note_started(app_attempts(app), reading, stretch->offsets);
    note_if_busy(work, slow_record);
    timer_set(app->world->engine, &work->timer, stretch->end);
}

static bool has_finished_range(const BatchWork *work)
{
    return work->stretch.offsets.end == work->batch->ranges[work->range].offsets.end;
}

static void finish_batch(BatchWork *work)
{
    App *app = work->app;
    const Micros length = world_now(app->world) - work->began;
    if (work->reported_busy)
        app_trace(app, &(TraceEvent){.kind = TRACE_BUSY_ENDED, .length = length});
    fast_forward_note_batch(&app->forward, work->batch, length);
    work->batch = NULL;
    work->listener.batch_finished(app->loop_state);
}

void batch_work_go_on(BatchWork *work)
{
    Engine *engine = work->app->world->engine;
    SIM_ASSERT(engine, work->batch != NULL && !timer_is_set(&work->timer));
    if (!has_finished_range(work))
        begin_stretch(work, work->stretch.offsets.end, engine->now);
    else if (++work->range < work->batch->range_count)
        begin_stretch(work, work->batch->ranges[work->range].offsets.first, engine->now);
    else
        finish_batch(work);
}

static void finish_stretch(void *owner)
{
    BatchWork *work = owner;
    const RecordStretch *stretch = &work->stretch;
    report_up_to(work, stretch->offsets.end);
    if (work->listener.record_finished != NULL && (!is_sum_of_polls(work) || has_finished_range(work)))
        work->listener.record_finished(work->app->loop_state,
                                       (PartitionOffset){stretch->partition, stretch->offsets.end});
    else
        batch_work_go_on(work);
}

void batch_work_init(BatchWork *work, App *app, BatchListener listener)
{
    *work = (BatchWork){.app = app, .listener = listener};
    timer_init(&work->timer, finish_stretch, work, &app->process->link.pause);
}

void batch_work_clear(BatchWork *work)
{
    timer_cancel(work->app->world->engine, &work->timer);
}

void batch_work_begin(BatchWork *work, const Batch *batch)
{
    App *app = work->app;
    SIM_ASSERT(app->world->engine, work->batch == NULL && batch->records > 0);
    const Micros cost = app_draw_batch_cost(app, batch);
    work->batch = batch;
    work->range = 0;
    work->began = world_now(app->world);
    work->reported_busy = false;
    work->overhead_per_record_us =
        is_sum_of_polls(work) ? sums_overhead_per_record_us(&app->forward, batch->records) : 0;
    begin_stretch(work, batch->ranges[0].offsets.first, work->began + cost);
}

void batch_work_settle(BatchWork *work)
{
    const Micros now = world_now(work->app->world);
    /* In a pause the times have been put off, and what was finished before it has been reported. */
    if (work->batch != NULL && now >= work->app->process->link.pause.closed_until)
        report_up_to(work, unfinished_at(&work->stretch, now));
}

/* The stretch is cut after the record in hand. */
void batch_work_retime(BatchWork *work)
{
    RecordStretch *stretch = &work->stretch;
    batch_work_settle(work);
    if (work->batch == NULL || stretch->reported + 1 >= stretch->offsets.end)
        return;
    attempts_take_back(app_attempts(work->app), app_reading(work->app, stretch->partition),
                       (OffsetRange){stretch->reported + 1, stretch->offsets.end});
    stretch->end = stretch->ends[0] = end_of(stretch, stretch->reported);
    stretch->offsets = (OffsetRange){stretch->reported, stretch->reported + 1};
    stretch->is_sum = false;
    timer_set(work->app->world->engine, &work->timer, stretch->end);
}

/* Ends a sum of polls with the poll that it has come to, and gives the later polls' records back. */
static void cut_sum_of_polls(BatchWork *work)
{
    const int64_t limit = poll_limit(work);
    SIM_ASSERT(work->app->world->engine, work->batch->range_count == 1);
    batch_work_retime(work);
    const OffsetRange taken = work->batch->ranges[0].offsets;
    const int64_t polls = (work->stretch.offsets.end - taken.first + limit - 1) / limit;
    if (taken.first + polls * limit < taken.end)
        client_give_back(work->app->client, taken.first + polls * limit);
}

static OffsetRange unfinished_of(const BatchWork *work, int range)
{
    const OffsetRange whole = work->batch->ranges[range].offsets;
    return (OffsetRange){range == work->range ? work->stretch.reported : whole.first, whole.end};
}

void batch_work_catch_up(BatchWork *work)
{
    Client *client = work->app->client;
    if (work->batch != NULL && is_sum_of_polls(work))
        cut_sum_of_polls(work);
    if (!auto_commit_follows_work(work->app->spec))
        return;
    client_clear_commit_ceilings(client);
    batch_work_settle(work);
    for (int i = work->range; work->batch != NULL && i < work->batch->range_count; i++)
        client_hold_commits_below(client, work->batch->ranges[i].partition, unfinished_of(work, i).first);
}

/* A commit in the background can pass records that are still to be finished, and so are not lost. */
void batch_work_report_pending(const BatchWork *work)
{
    for (int i = work->range; work->batch != NULL && i < work->batch->range_count; i++) {
        const OffsetRange range = unfinished_of(work, i);
        if (range.first < range.end)
            app_report(work->app, &(TraceRecords){.kind = RECORDS_PENDING,
                                                  .partition = work->batch->ranges[i].partition,
                                                  .range = range});
    }
}

void batch_work_postpone(BatchWork *work, Micros length)
{
    Engine *engine = work->app->world->engine;
    RecordStretch *stretch = &work->stretch;
    if (!timer_is_set(&work->timer))
        return;
    const bool has_just_frozen = work->app->process->link.pause.closed_until - length == engine->now;
    if (has_just_frozen)
        report_up_to(work, unfinished_at(stretch, engine->now));
    stretch->began += length;
    stretch->end += length;
    for (int i = 0; !stretch->is_sum && i < stretch_size(stretch); i++)
        stretch->ends[i] += length;
    timer_set(engine, &work->timer, stretch->end);
}
