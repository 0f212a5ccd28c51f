/* The loop stands for the library's dispatcher, and is always in poll. Each range that a poll returns is one
 * call of a handler, which works through its records and then tells the client. The client decides which
 * partitions have a handler, makes the handlers' commits, and waits for them in a rebalance or a close. */
#include "model/app/handlers/handlers.h"

#include "model/app/failures.h"
#include "scenario/scenario_limits.h"

typedef struct HandlersLoop HandlersLoop;

typedef enum HandlerStep { HANDLER_PREPARES, HANDLER_ATTEMPTS, HANDLER_SLEEPS } HandlerStep;

typedef struct Handler {
    HandlersLoop *loop;
    GList place;     /* among the busy or the spare ones */
    BatchRange left; /* it is at the first of these records */
    int64_t records; /* of its call */
    Micros began;
    Micros worked; /* since its last record was finished */
    HandlerStep step;
    TraceCause doom;
    int64_t failures;
    Timer timer; /* set exactly while it is busy */
} Handler;

struct HandlersLoop {
    App *app;
    GQueue busy;
    GQueue spare;
    const Handler *slowest; /* the one that the trace has heard of, or NULL */
    bool has_failed;        /* a record's last failure was fatal */
};

static bool takes(const ConsumerSpec *spec)
{
    return spec->handlers > 1;
}

/* The commits of several handlers queue up on one connection, which no estimate of the load allows for. */
static LoopShape shape(const ConsumerSpec *spec)
{
    return (LoopShape){.threads = MIN(spec->handlers, LIMIT_WORKERS),
                       .polls_while_working = true,
                       .is_by_partition = true,
                       .commits = commit_policy_of(spec),
                       .is_always_played = spec->commit != COMMIT_AUTO};
}

static Micros now_of(const HandlersLoop *loop)
{
    return world_now(loop->app->world);
}

static void end_report_of_slowest(HandlersLoop *loop)
{
    app_trace(loop->app,
              &(TraceEvent){.kind = TRACE_BUSY_ENDED, .length = now_of(loop) - loop->slowest->began});
    loop->slowest = NULL;
}

/* The trace follows one long call at a time. That is the one which is known to end last. */
static void take_step(Handler *handler, HandlerStep step, Micros length)
{
    HandlersLoop *loop = handler->loop;
    App *app = loop->app;
    const Micros end = now_of(loop) + length;
    const bool sleeps = step == HANDLER_SLEEPS;
    const bool is_news =
        loop->slowest == handler ? sleeps : loop->slowest == NULL || loop->slowest->timer.due < end;
    handler->step = step;
    handler->worked += sleeps ? 0 : length;
    timer_set(app->world->engine, &handler->timer, end);
    if (!is_news || end - handler->began <= app_busy_threshold(app))
        return;
    if (loop->slowest != NULL && loop->slowest != handler)
        end_report_of_slowest(loop);
    loop->slowest = handler;
    app_trace(app, &(TraceEvent){.kind = TRACE_BUSY,
                                 .cause = sleeps                  ? CAUSE_BACKOFF
                                          : handler->records == 1 ? CAUSE_SLOW_RECORD
                                                                  : CAUSE_BATCH,
                                 .records = handler->records,
                                 .since = handler->began,
                                 .length = sleeps ? length : 0});
}

static PartitionOffset record_in_hand(const Handler *handler)
{
    return (PartitionOffset){handler->left.partition, handler->left.offsets.first};
}

static void begin_attempt(Handler *handler)
{
    App *app = handler->loop->app;
    const PartitionOffset record = record_in_hand(handler);
    const Reading reading = app_reading(app, record.partition);
    OffsetRange alone = {record.offset, record.offset + 1};
    const Attempt attempt = attempt_begin(app, attempts_work(app_attempts(app), reading, &alone), record);
    attempts_note_started(app_attempts(app), reading, alone);
    handler->doom = attempt.doom;
    take_step(handler, HANDLER_ATTEMPTS, attempt.length);
}

static void retire(Handler *handler)
{
    HandlersLoop *loop = handler->loop;
    timer_cancel(loop->app->world->engine, &handler->timer);
    if (loop->slowest == handler)
        end_report_of_slowest(loop);
    g_queue_unlink(&loop->busy, &handler->place);
    g_queue_push_head_link(&loop->spare, &handler->place);
}

static void end_call(Handler *handler)
{
    retire(handler);
    client_finish_handling(handler->loop->app->client, record_in_hand(handler));
}

static void go_to_next_record(Handler *handler)
{
    handler->failures = 0;
    if (++handler->left.offsets.first < handler->left.offsets.end)
        begin_attempt(handler);
    else
        end_call(handler);
}

/* The process stops once the other handlers have finished the records in their hands. */
static void fail_for_good(Handler *handler)
{
    HandlersLoop *loop = handler->loop;
    end_call(handler);
    if (loop->has_failed)
        return;
    loop->has_failed = true;
    client_pause_fetching(loop->app->client, true);
    app_trace(loop->app, &(TraceEvent){.kind = TRACE_FATAL, .error = ERROR_RECORD_FAILED});
    process_thread_failed(loop->app->process);
}

static void hand_in_work(Handler *handler)
{
    handler->loop->app->unreported_work_us += (double)handler->worked;
    handler->worked = 0;
}

static void end_attempt(Handler *handler)
{
    App *app = handler->loop->app;
    const PartitionOffset record = record_in_hand(handler);
    const BatchRange alone = {record.partition, {record.offset, record.offset + 1}};
    FailedAttempt failure = {.first = record, .records = 1, .cause = attempt_outcome(app, handler->doom)};
    if (failure.cause == CAUSE_NONE) {
        hand_in_work(handler);
        app_report_finished_now(app, alone, handler->records);
        go_to_next_record(handler);
        return;
    }
    failure.number = ++handler->failures;
    const RetryStep step = failure_judge(app, &app->spec->retry, &failure);
    if (step == RETRY_GIVE_UP) {
        hand_in_work(handler);
        failure_give_up(app, &failure, alone);
        go_to_next_record(handler);
    } else if (step == RETRY_STOP) {
        fail_for_good(handler);
    } else {
        take_step(handler, HANDLER_SLEEPS, MAX(failure.backoff, SHORTEST_BACKOFF));
    }
}

static void end_step(void *owner)
{
    Handler *handler = owner;
    if (handler->step == HANDLER_ATTEMPTS)
        end_attempt(handler);
    else
        begin_attempt(handler);
}

static void call_handler(HandlersLoop *loop, BatchRange range)
{
    App *app = loop->app;
    const GList *spare = g_queue_pop_head_link(&loop->spare);
    Handler *handler = spare != NULL ? spare->data : g_new(Handler, 1);
    *handler = (Handler){.loop = loop,
                         .place = {.data = handler},
                         .left = range,
                         .records = range.offsets.end - range.offsets.first,
                         .began = now_of(loop)};
    timer_init(&handler->timer, end_step, handler, &app->process->link.pause);
    g_queue_push_tail_link(&loop->busy, &handler->place);
    const Micros cost = app_draw_batch_cost(app, &(Batch){handler->records, 1, &range});
    if (cost > 0)
        take_step(handler, HANDLER_PREPARES, cost);
    else
        begin_attempt(handler);
}

static void go_on(void *state)
{
    App *app = ((HandlersLoop *)state)->app;
    if (app->stopping)
        app_close(app);
    else
        app_poll(app, false);
}

static void polled(void *state, const Batch *batch)
{
    HandlersLoop *loop = state;
    for (int i = 0; i < batch->range_count; i++)
        call_handler(loop, batch->ranges[i]);
    app_move_later(loop->app, 0, go_on);
}

static void failed(void *state, KafkaError error)
{
    app_fail(((HandlersLoop *)state)->app, error);
}

static Micros rebalanced(void *state, TraceKind kind, const PartitionList *partitions G_GNUC_UNUSED)
{
    return app_draw_callback_length(((HandlersLoop *)state)->app, kind);
}

/* The client knows how far each handler has come. */
static void catch_up(void *state G_GNUC_UNUSED)
{
}

static void stop(void *state)
{
    client_wake_up(((HandlersLoop *)state)->app->client);
}

static void postpone(void *state, Micros length)
{
    const HandlersLoop *loop = state;
    for (const GList *place = loop->busy.head; place != NULL; place = place->next) {
        Handler *handler = place->data;
        if (handler->step != HANDLER_SLEEPS)
            timer_set(loop->app->world->engine, &handler->timer, handler->timer.due + length);
    }
}

static void report_unfinished(const HandlersLoop *loop, RecordsKind kind)
{
    for (const GList *place = loop->busy.head; place != NULL; place = place->next) {
        const BatchRange left = ((const Handler *)place->data)->left;
        app_report(loop->app, &(TraceRecords){.kind = kind,
                                              .partition = left.partition,
                                              .range = left.offsets,
                                              .last_end = now_of(loop)});
    }
}

static void report_pending(void *state)
{
    report_unfinished(state, RECORDS_PENDING);
}

static Micros oldest_arrival(const void *state)
{
    const HandlersLoop *loop = state;
    Micros oldest = NEVER;
    for (const GList *place = loop->busy.head; place != NULL; place = place->next) {
        const PartitionOffset record = record_in_hand(place->data);
        const Micros arrival = arrivals_time(&loop->app->world->logs[record.partition], record.offset);
        oldest = MIN(oldest, arrival);
    }
    return oldest;
}

static bool holds_any(const void *state, RangeTest test, void *context)
{
    for (const GList *place = ((const HandlersLoop *)state)->busy.head; place != NULL; place = place->next)
        if (test(context, ((const Handler *)place->data)->left))
            return true;
    return false;
}

static void skip_held(void *state)
{
    HandlersLoop *loop = state;
    report_unfinished(loop, RECORDS_SKIPPED);
    while (loop->busy.head != NULL)
        retire(loop->busy.head->data);
}

static void *create(App *app)
{
    HandlersLoop *loop = g_new0(HandlersLoop, 1);
    loop->app = app;
    return loop;
}

static void destroy(void *state)
{
    HandlersLoop *loop = state;
    for (const GList *place; (place = g_queue_pop_head_link(&loop->busy)) != NULL;) {
        timer_cancel(loop->app->world->engine, &((Handler *)place->data)->timer);
        g_free(place->data);
    }
    for (const GList *place; (place = g_queue_pop_head_link(&loop->spare)) != NULL;)
        g_free(place->data);
    g_free(loop);
}

/* It never commits, and so has no `committed`. */
const Loop HANDLERS_LOOP = {.takes = takes,
                            .shape = shape,
                            .create = create,
                            .destroy = destroy,
                            .go_on = go_on,
                            .polled = polled,
                            .failed = failed,
                            .rebalanced = rebalanced,
                            .catch_up = catch_up,
                            .stop = stop,
                            .postpone = postpone,
                            .report_pending = report_pending,
                            .fast_forward = &(const LoopFastForward){.oldest_arrival = oldest_arrival,
                                                                     .holds_any = holds_any,
                                                                     .skip_held = skip_held}};
