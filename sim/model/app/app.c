#include "model/app/app.h"

#include "model/client/skip.h"
#include "model/fast_forward/sums.h"

void app_trace(const App *app, TraceEvent *event)
{
    event->group = app->group;
    event->consumer = app->consumer;
    event->release = app->spec->release;
    event->framework = app->spec->framework.kind;
    world_trace(app->world, event);
}

Micros app_time_of_work(App *app, Micros work)
{
    const double factor = app->process->slow_factor;
    const Micros time = (factor == 1 ? work : micros_round((double)work * factor)) + app->stall;
    app->stall = 0;
    return MIN(time, NEVER / 256);
}

Micros app_draw_callback_length(App *app, TraceKind kind)
{
    return distribution_next(kind == TRACE_ASSIGNED ? &app->spec->on_assigned : &app->spec->on_revoked,
                             &app->callback_lengths);
}

static void set_next_move(App *app, Micros delay, TimerFunction move, void *owner)
{
    SIM_ASSERT(app->world->engine, !timer_is_set(&app->next_move));
    app->next_move.fire = move;
    app->next_move.owner = owner;
    timer_set(app->world->engine, &app->next_move, world_now(app->world) + delay);
}

void app_move_later(App *app, Micros delay, TimerFunction move)
{
    set_next_move(app, delay, move, app->loop_state);
}

/* A wait is named as the cause once such waits make up one part in so many of the time away. */
enum { PARTS_OF_TIME_AWAY = 4 };

void app_stay_away(App *app, TraceCause cause, Micros length, TimerFunction move)
{
    const Micros away = world_now(app->world) + length - app->left_poll_at;
    app->waited += length;
    if (length > 0 && away > app_busy_threshold(app) && app->waited >= away / PARTS_OF_TIME_AWAY) {
        app->busy_with = cause;
        app_trace(app, &(TraceEvent){.kind = TRACE_BUSY,
                                     .cause = cause,
                                     .records = app->polled_records,
                                     .since = app->left_poll_at,
                                     .length = length});
    }
    app_move_later(app, length, move);
}

void app_hasten_move(App *app, Micros time)
{
    SIM_ASSERT(app->world->engine, timer_is_set(&app->next_move));
    timer_set_by(app->world->engine, &app->next_move, time);
}

void app_end_busy(App *app)
{
    SIM_ASSERT(app->world->engine, app->busy_with != CAUSE_NONE);
    app->busy_with = CAUSE_NONE;
    app_trace(app,
              &(TraceEvent){.kind = TRACE_BUSY_ENDED, .length = world_now(app->world) - app->left_poll_at});
}

void app_report_finished_now(App *app, BatchRange range, int64_t batch_records)
{
    enum { MOST_AT_ONCE = 64 };
    const Micros now = world_now(app->world);
    const int64_t size = range.offsets.end - range.offsets.first;
    const bool is_sum = size > MOST_AT_ONCE && fast_forward_is_on(&app->forward);
    const int64_t step = is_sum ? size : MOST_AT_ONCE;
    Micros ends[MOST_AT_ONCE];
    for (int i = 0; i < MIN(size, MOST_AT_ONCE); i++)
        ends[i] = now;
    for (int64_t first = range.offsets.first; first < range.offsets.end; first += step)
        app_report(app, &(TraceRecords){.kind = is_sum ? RECORDS_SUMMED : RECORDS_EACH,
                                        .partition = range.partition,
                                        .range = {first, MIN(first + step, range.offsets.end)},
                                        .ends = is_sum ? NULL : ends,
                                        .first_end = now,
                                        .last_end = now,
                                        .batch_records = batch_records});
}

void app_commit_after_batch(App *app)
{
    const CommitPolicy commits = commit_policy_of(app->spec);
    if (commits.after_batch && commits.waits) {
        client_commit_sync(app->client, ALL_POSITIONS);
        return;
    }
    if (commits.after_batch)
        client_commit_async(app->client, ALL_POSITIONS);
    app->loop->committed(app->loop_state, ERROR_NONE);
}

static void close_client(void *owner)
{
    const App *app = owner;
    client_close(app->client);
}

void app_close(App *app)
{
    if (app->busy_with != CAUSE_NONE)
        app_end_busy(app);
    set_next_move(app, 0, close_client, app);
}

void app_fail(App *app, KafkaError error)
{
    app_trace(app, &(TraceEvent){.kind = TRACE_FATAL, .error = error});
    process_thread_failed(app->process);
    app_move_later(app, 0, app->loop->go_on);
}

void app_fail_alone(App *app, KafkaError error)
{
    app_trace(app, &(TraceEvent){.kind = TRACE_FATAL, .error = error});
    app->process->failed |= !app->process->stopping;
    app_stop(app);
    app_move_later(app, 0, app->loop->go_on);
}

void app_settle(App *app)
{
    fast_forward_settle(&app->forward);
    if (app->loop->settle != NULL)
        app->loop->settle(app->loop_state);
}

static void end_short_cuts(App *app, Assumption ended)
{
    client_end_rest(app->client, ended);
    fast_forward_interrupt(&app->forward, ended);
}

void app_interrupt(App *app, Assumption ended)
{
    end_short_cuts(app, ended);
    if (app->loop->retime != NULL)
        app->loop->retime(app->loop_state);
}

void app_freeze(App *app, Micros length)
{
    SIM_ASSERT(app->world->engine, app->process->link.pause.closed_until >= world_now(app->world) + length);
    const bool rests_on =
        fast_forward_skips_through_pause(&app->forward) && client_rest_through_pause(app->client);
    if (!rests_on)
        client_end_rest(app->client, ASSUMED_NO_PAUSE);
    fast_forward_note_pause(&app->forward);
    app->loop->postpone(app->loop_state, length);
    if (!rests_on)
        client_note_pause(app->client);
}

void app_stop(App *app)
{
    end_short_cuts(app, ASSUMED_RUNNING);
    app->stopping = true;
    if (app->loop->stop != NULL)
        app->loop->stop(app->loop_state);
    else
        client_return_when_empty(app->client);
}

static void note_poll_ended(App *app, int64_t records)
{
    app->left_poll_at = world_now(app->world);
    app->polled_records = records;
    app->waited = 0;
}

static void on_polled(void *context, const Batch *batch)
{
    App *app = context;
    note_poll_ended(app, batch->records);
    SIM_ASSERT(app->world->engine, !fast_forward_is_skipping(&app->forward));
    app->loop->polled(app->loop_state, batch);
}

static void on_failed(void *context, KafkaError error)
{
    App *app = context;
    note_poll_ended(app, 0);
    SIM_ASSERT(app->world->engine, !fast_forward_is_skipping(&app->forward));
    app->loop->failed(app->loop_state, error);
}

static void on_committed(void *context, KafkaError error)
{
    const App *app = context;
    app->loop->committed(app->loop_state, error);
}

static void end_after_close(void *owner)
{
    const App *app = owner;
    app_trace(app, &(TraceEvent){.kind = TRACE_CLOSED});
    process_thread_closed(app->process, app->thread);
}

/* The thread ends in an event of its own, since the client that calls this is freed with it. */
static void on_closed(void *app)
{
    set_next_move(app, 0, end_after_close, app);
}

static Micros on_rebalanced(void *context, TraceKind kind, const PartitionList *partitions)
{
    const App *app = context;
    if (partition_list_count(partitions) == 0)
        return 0;
    SIM_ASSERT(app->world->engine, !fast_forward_is_skipping(&app->forward));
    return app->loop->rebalanced(app->loop_state, kind, partitions);
}

static void on_catch_up(void *context)
{
    const App *app = context;
    app->loop->catch_up(app->loop_state);
}

static void on_interrupt(void *context, Assumption ended)
{
    App *app = context;
    end_short_cuts(app, ended);
}

static int64_t count_polls_to_sum(void *context, BatchRange buffered)
{
    const App *app = context;
    return sums_count_polls(&app->forward, buffered);
}

static Micros leeway_of_fetch(void *context, int64_t queued)
{
    const App *app = context;
    return sums_fetch_leeway(&app->forward, queued);
}

static ThreadConditions conditions_of(const void *context)
{
    const App *app = context;
    return (ThreadConditions){.slow_factor = app->process->slow_factor,
                              .is_stalled = app->stall > 0,
                              .is_failing = process_is_failing(app->process),
                              .is_stopping = app->stopping,
                              .next_fault = process_next_fault(app->process),
                              .gc = app->process->gc_series};
}

static ForwardedThread as_forwarded(App *app)
{
    Fleet *fleet = app->process->fleet;
    return (ForwardedThread){.world = app->world,
                             .cluster = fleet->cluster,
                             .attempts = &fleet->attempts,
                             .samples = &fleet->samples,
                             .spec = app->spec,
                             .consumer = app->consumer,
                             .group = app->group,
                             .link = &app->process->link,
                             .client = app->client,
                             .app = app,
                             .conditions = conditions_of,
                             .loop = app->loop_state,
                             .shape = app->loop->shape(app->spec),
                             .held = app->loop->fast_forward};
}

App *app_new(Process *process, int thread)
{
    World *world = process->fleet->world;
    const int consumer = process->spec->first_consumer + thread;
    const RandomKey key = random_bits(world_key(world, world->scenario->consumers[consumer].name, "thread"),
                                      (uint64_t)process->lives);
    App *app = g_new(App, 1);
    *app = (App){.process = process,
                 .world = world,
                 .spec = process->consumer_spec,
                 .thread = thread,
                 .consumer = consumer,
                 .loop = process->consumer_spec->loop,
                 .left_poll_at = world_now(world),
                 .batch_costs = {.key = random_bits(key, 0)},
                 .callback_lengths = {.key = random_bits(key, 1)}};
    const ClientListener listener = {.context = app,
                                     .polled = on_polled,
                                     .failed = on_failed,
                                     .committed = on_committed,
                                     .closed = on_closed,
                                     .rebalanced = on_rebalanced,
                                     .catch_up = on_catch_up,
                                     .interrupt = on_interrupt,
                                     .polls_to_sum = count_polls_to_sum,
                                     .fetch_leeway = leeway_of_fetch};
    app->client = client_new(process->fleet->cluster, &process->link, consumer, app->spec,
                             random_bits(key, 2), listener);
    app->group = client_group(app->client);
    app->loop_state = app->loop->create(app);
    const ForwardedThread forwarded = as_forwarded(app);
    fast_forward_init(&app->forward, &forwarded, random_bits(key, 3));
    if (fast_forward_is_on(&app->forward))
        client_allow_rests(app->client);
    timer_init(&app->next_move, NULL, NULL, &process->link.pause);
    app_trace(app, &(TraceEvent){.kind = TRACE_STARTED});
    app_move_later(app, 0, app->loop->go_on);
    return app;
}

void app_free(App *app)
{
    timer_cancel(app->world->engine, &app->next_move);
    fast_forward_clear(&app->forward);
    app->loop->destroy(app->loop_state);
    client_free(app->client);
    g_free(app);
}
