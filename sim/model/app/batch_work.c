#include "model/app/batch_work.h"

#include "model/client/skip.h"
#include "model/fast_forward/commit_flow.h"
#include "model/fast_forward/sums.h"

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

/* A sum of polls stands for many calls, whose ends are spread over it as its records' are. */
static bool reports_at_end(const BatchWork *work)
{
    return work->listener.is_one_call && !is_sum_of_polls(work);
}

static Micros unreported_since(const RecordStretch *stretch)
{
    return stretch->reported > stretch->offsets.first ? stretch_end_of(stretch, stretch->reported - 1)
                                                      : stretch->began;
}

/* Counts the time of the stretch's unreported records below `end`. The overhead of a sum of polls is no work,
 * but for the cost of its batches. */
static void count_work(const BatchWork *work, int64_t end)
{
    const RecordStretch *stretch = &work->stretch;
    double work_us = (double)(stretch_end_of(stretch, end - 1) - unreported_since(stretch));
    if (work->overhead_per_record_us > 0)
        work_us -=
            (double)(end - stretch->reported) *
            (work->overhead_per_record_us - work->app->spec->batch_cost.mean_us / (double)poll_limit(work));
    work->app->unreported_work_us += MAX(work_us, 0);
}

static void report_up_to(BatchWork *work, int64_t end)
{
    RecordStretch *stretch = &work->stretch;
    if (end > stretch->reported)
        count_work(work, end);
    if (end == stretch->reported || reports_at_end(work)) {
        stretch->reported = end;
        return;
    }
    TraceRecords records = {
        .kind = stretch->is_sum ? RECORDS_SUMMED : RECORDS_EACH,
        .partition = stretch->partition,
        .range = {stretch->reported, end},
        .ends = stretch->is_sum ? NULL : &stretch->ends[stretch->reported - stretch->offsets.first],
        .first_end = stretch_end_of(stretch, stretch->reported),
        .last_end = stretch_end_of(stretch, end - 1),
        .batch_records = MIN(work->batch->records, poll_limit(work))};
    SIM_ASSERT_COSTLY(work->app->world->engine, stretch->reported < end && end <= stretch->offsets.end &&
                                                    records.last_end <= world_now(work->app->world));
    app_report(work->app, &records);
    stretch->reported = end;
}

/* The trace hears of a batch only if it keeps the thread away from poll for long enough to matter. */
static void note_if_busy(BatchWork *work, bool slow_record)
{
    App *app = work->app;
    if (G_LIKELY(work->stretch.end - app->left_poll_at <= app_busy_threshold(app)) ||
        app->busy_with != CAUSE_NONE)
        return;
    app->busy_with = slow_record || work->batch->records == 1 ? CAUSE_SLOW_RECORD : CAUSE_BATCH;
    app_trace(app, &(TraceEvent){.kind = TRACE_BUSY,
                                 .cause = app->busy_with,
                                 .records = work->batch->records,
                                 .since = app->left_poll_at});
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
    stretch->doom = CAUSE_NONE;
    /* A dependency is called at the very instant, so an empty stretch waits for that. */
    if (G_UNLIKELY(app->spec->dependency != NULL) && at > world_now(app->world)) {
        stretch->offsets.end = offset;
        stretch->end = at;
        note_if_busy(work, false);
        timer_set(app->world->engine, &work->timer, at);
        return;
    }
    const StretchTerms terms = {.is_one_record = stops_after_each_record(work) ||
                                                 (process_is_failing(app->process) && !reports_at_end(work)),
                                .overhead_per_record_us = work->overhead_per_record_us};
    const bool slow_record =
        stretch_time(stretch, app, attempts_work(app_attempts(app), reading, &stretch->offsets), terms);
    attempts_note_started(app_attempts(app), reading, stretch->offsets);
    note_if_busy(work, slow_record);
    timer_set(app->world->engine, &work->timer, stretch->end);
}

static bool has_finished_range(const BatchWork *work)
{
    return work->stretch.offsets.end == work->batch->ranges[work->range].offsets.end;
}

static void fail_attempt(BatchWork *work, TraceCause cause, PartitionOffset first, int64_t records)
{
    SIM_ASSERT(work->app->world->engine, work->listener.attempt_failed != NULL);
    work->listener.attempt_failed(
        work->app->loop_state,
        (FailedAttempt){.first = first, .records = records, .number = ++work->failures, .cause = cause});
}

static void finish_batch(BatchWork *work)
{
    App *app = work->app;
    const Batch *batch = work->batch;
    if (reports_at_end(work)) {
        const TraceCause cause = attempt_outcome(app, work->doom);
        if (cause != CAUSE_NONE) {
            fail_attempt(work, cause,
                         (PartitionOffset){batch->ranges[0].partition, batch->ranges[0].offsets.first},
                         batch->records);
            return;
        }
        for (int i = 0; i < batch->range_count; i++)
            app_report_finished_now(app, batch->ranges[i], batch->records);
    }
    if (app->busy_with != CAUSE_NONE)
        app_end_busy(app);
    fast_forward_note_batch(&app->forward, batch, world_now(app->world) - work->began);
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

/* Seeks back to the end of the poll that the record in hand belongs to, and makes that poll the batch. Of a
 * call it keeps only what has not been reported. */
static void replace_sum_of_polls(BatchWork *work)
{
    const BatchRange sum = work->batch->ranges[0];
    const int64_t in_hand = work->stretch.offsets.end - 1;
    const int64_t first = in_hand - (in_hand - sum.offsets.first) % poll_limit(work);
    const OffsetRange poll = {work->listener.is_one_call ? in_hand : first,
                              MIN(first + poll_limit(work), sum.offsets.end)};
    SIM_ASSERT(work->app->world->engine, work->batch->range_count == 1);
    if (poll.end < sum.offsets.end)
        client_seek(work->app->client, (PartitionOffset){sum.partition, poll.end});
    work->sum_first = sum.offsets.first;
    work->cut_range = (BatchRange){sum.partition, poll};
    work->cut = (Batch){poll.end - poll.first, 1, &work->cut_range};
    work->batch = work->latest = &work->cut;
    work->overhead_per_record_us = 0;
}

static void finish_stretch(void *owner)
{
    BatchWork *work = owner;
    RecordStretch *stretch = &work->stretch;
    const TraceCause cause = attempt_outcome(work->app, stretch->doom);
    if (work->doom == CAUSE_NONE)
        work->doom = stretch->doom;
    if (G_UNLIKELY(cause != CAUSE_NONE) && stretch->reported < stretch->offsets.end) {
        if (is_sum_of_polls(work))
            replace_sum_of_polls(work);
        if (!reports_at_end(work)) {
            SIM_ASSERT(work->app->world->engine, stretch->reported + 1 == stretch->offsets.end);
            stretch->doom = cause;
            count_work(work, stretch->offsets.end);
            fail_attempt(work, cause, batch_work_record_in_hand(work), 1);
            return;
        }
    }
    report_up_to(work, stretch->offsets.end);
    if (!work->listener.is_one_call)
        work->failures = 0;
    if (G_UNLIKELY(is_sum_of_polls(work)) && has_finished_range(work))
        commit_flow_end_sum(&work->app->forward, work->batch);
    if (work->listener.record_finished != NULL && stretch_size(stretch) > 0 &&
        (!is_sum_of_polls(work) || has_finished_range(work)))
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

static void begin_first_stretch(BatchWork *work)
{
    const Micros cost = app_draw_batch_cost(work->app, work->batch);
    work->app->unreported_work_us += (double)cost;
    work->range = 0;
    work->doom = CAUSE_NONE;
    begin_stretch(work, work->batch->ranges[0].offsets.first, world_now(work->app->world) + cost);
}

void batch_work_begin(BatchWork *work, const Batch *batch)
{
    App *app = work->app;
    SIM_ASSERT(app->world->engine, work->batch == NULL && batch->records > 0);
    work->batch = work->latest = batch;
    work->failures = 0;
    work->began = world_now(app->world);
    work->overhead_per_record_us =
        is_sum_of_polls(work) ? sums_overhead_per_record_us(&app->forward, batch->records) : 0;
    begin_first_stretch(work);
}

static void assert_is_stopped(const BatchWork *work)
{
    SIM_ASSERT(work->app->world->engine, work->batch != NULL && !timer_is_set(&work->timer));
}

static void try_again(void *loop)
{
    BatchWork *work = loop;
    assert_is_stopped(work);
    if (work->listener.is_one_call)
        begin_first_stretch(work);
    else
        begin_stretch(work, work->stretch.reported, world_now(work->app->world));
}

void batch_work_try_again_after(BatchWork *work, Micros backoff)
{
    app_stay_away(work->app, CAUSE_BACKOFF, MAX(backoff, SHORTEST_BACKOFF), try_again);
}

void batch_work_pass_over(BatchWork *work)
{
    assert_is_stopped(work);
    work->stretch.reported = work->stretch.offsets.end;
    work->failures = 0;
}

void batch_work_give_up(BatchWork *work, const FailedAttempt *failure)
{
    const PartitionOffset record = batch_work_record_in_hand(work);
    failure_give_up(work->app, failure, (BatchRange){record.partition, {record.offset, record.offset + 1}});
    batch_work_pass_over(work);
}

void batch_work_abandon(BatchWork *work)
{
    SIM_ASSERT(work->app->world->engine, !timer_is_set(&work->timer));
    work->batch = NULL;
}

/* A partition may have several ranges, and its earliest must have the last word. */
void batch_work_rewind(BatchWork *work, int64_t offset)
{
    assert_is_stopped(work);
    for (int i = work->batch->range_count - 1; i >= work->range; i--) {
        const BatchRange *range = &work->batch->ranges[i];
        const int64_t first = i == work->range ? offset : range->offsets.first;
        if (first < range->offsets.end)
            client_seek(work->app->client, (PartitionOffset){range->partition, first});
    }
    batch_work_abandon(work);
}

int64_t batch_work_records_in_step(const BatchWork *work)
{
    return is_sum_of_polls(work) ? work->batch->records : 1;
}

OffsetRange batch_work_finished_of(const BatchWork *work, int range)
{
    const OffsetRange whole = work->latest->ranges[range].offsets;
    const int64_t end = range < work->range    ? whole.end
                        : range == work->range ? work->stretch.reported
                                               : whole.first;
    return (OffsetRange){work->latest == &work->cut ? work->sum_first : whole.first, end};
}

/* Only the end of its attempt can tell whether a record that may fail is finished. */
static void report_finished_by(BatchWork *work, Micros time)
{
    if (attempt_outcome(work->app, work->stretch.doom) == CAUSE_NONE || reports_at_end(work))
        report_up_to(work, stretch_unfinished_at(&work->stretch, time));
}

void batch_work_settle(void *loop)
{
    BatchWork *work = loop;
    const Micros now = world_now(work->app->world);
    /* In a pause the times have been put off, and what was finished before it has been reported. */
    if (work->batch != NULL && now >= work->app->process->link.pause.closed_until)
        report_finished_by(work, now);
}

/* The stretch is cut after the record in hand. */
void batch_work_retime(void *loop)
{
    BatchWork *work = loop;
    RecordStretch *stretch = &work->stretch;
    batch_work_settle(work);
    if (work->batch == NULL || stretch->reported + 1 >= stretch->offsets.end)
        return;
    attempts_take_back(app_attempts(work->app), app_reading(work->app, stretch->partition),
                       (OffsetRange){stretch->reported + 1, stretch->offsets.end});
    const Micros began = unreported_since(stretch);
    stretch->end = stretch->ends[0] = stretch_end_of(stretch, stretch->reported);
    stretch->began = began;
    stretch->offsets = (OffsetRange){stretch->reported, stretch->reported + 1};
    stretch->is_sum = false;
    timer_set(work->app->world->engine, &work->timer, stretch->end);
}

void batch_work_stop_after_each_record(BatchWork *work,
                                       void (*record_finished)(void *loop, PartitionOffset next))
{
    batch_work_retime(work);
    if (work->batch != NULL && is_sum_of_polls(work))
        replace_sum_of_polls(work);
    work->listener.record_finished = record_finished;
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
    return (OffsetRange){reports_at_end(work) ? whole.first : batch_work_finished_of(work, range).end,
                         whole.end};
}

void batch_work_catch_up(void *loop)
{
    BatchWork *work = loop;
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
void batch_work_report_pending(void *loop)
{
    const BatchWork *work = loop;
    for (int i = 0; work->batch != NULL && i < work->batch->range_count; i++) {
        const OffsetRange range = unfinished_of(work, i);
        if (range.first < range.end)
            app_report(work->app, &(TraceRecords){.kind = RECORDS_PENDING,
                                                  .partition = work->batch->ranges[i].partition,
                                                  .range = range});
    }
}

void batch_work_postpone(void *loop, Micros length)
{
    BatchWork *work = loop;
    Engine *engine = work->app->world->engine;
    RecordStretch *stretch = &work->stretch;
    if (!timer_is_set(&work->timer))
        return;
    const bool has_just_frozen = work->app->process->link.pause.closed_until - length == engine->now;
    if (has_just_frozen)
        report_finished_by(work, engine->now);
    stretch->began += length;
    stretch->end += length;
    for (int i = 0; !stretch->is_sum && i < stretch_size(stretch); i++)
        stretch->ends[i] += length;
    timer_set(engine, &work->timer, stretch->end);
}
