/* One consumer thread of the application. It joins a client, a loop (loop.h) and their fast-forward, and
 * offers the moves that loops have in common. */
#pragma once

#include "model/app/loop.h"
#include "model/app/process.h"
#include "model/fast_forward/rare_draws.h"

struct App {
    Process *process;
    World *world;
    const ConsumerSpec *spec;
    int thread; /* its number in the process */
    int consumer;
    int group;
    bool stopping; /* the loop is to finish what it has, and close */
    Client *client;
    const Loop *loop;
    void *loop_state;
    Micros stall;              /* owed by the next record */
    double unreported_work_us; /* it goes to the trace with the next records */
    Timer next_move;
    Micros left_poll_at;
    int64_t polled_records;
    Micros waited;        /* by app_stay_away, since it left poll */
    TraceCause busy_with; /* as the trace last heard; CAUSE_NONE once it has heard the end */
    RandomStream batch_costs;
    RandomStream callback_lengths;
    FastForward forward;
};

/* The process calls these. */

/* Starts the thread, whose loop makes its first move at this same instant. */
App *app_new(Process *process, int thread);
void app_free(App *app);

/* Reports the thread's progress up to now. Whatever reads that progress calls this first. */
void app_settle(App *app);

/* Settles, ends any skip, and has the records that are not begun timed afresh. Whatever changes how long
 * records take, or kills the thread, calls this first. */
void app_interrupt(App *app, Assumption ended);

/* The process's gate has just been closed, or closed for longer, by `length`. */
void app_freeze(App *app, Micros length);

/* The loop finishes what it has, commits as usual and closes. */
void app_stop(App *app);

/* The loop calls these. */

/* Calls `move` with the loop's state after `delay`, or after any pause. Only one move can be waiting. */
void app_move_later(App *app, Micros delay, TimerFunction move);

/* As app_move_later, for a back-off or another wait that keeps the thread from polling. */
void app_stay_away(App *app, TraceCause cause, Micros length, TimerFunction move);

/* Has the move that is waiting come no later than `time`. */
void app_hasten_move(App *app, Micros time);

/* The trace hears of time away from poll only if it is longer than this. */
static inline Micros app_busy_threshold(const App *app)
{
    return MIN(app->spec->settings.heartbeat_interval, app->spec->settings.max_poll_interval);
}

/* Tells the trace that the thread is no longer busy, which the trace must have heard that it is. */
void app_end_busy(App *app);

/* Ends in the loop's `polled` or `failed`. A poll that finds nothing is played only if the loop asks for it.
 */
static inline void app_poll_for(App *app, Micros timeout, bool return_when_empty)
{
    if (G_UNLIKELY(app->busy_with != CAUSE_NONE))
        app_end_busy(app);
    const Micros away = world_now(app->world) - app->left_poll_at;
    fast_forward_poll(&app->forward, timeout, return_when_empty);
    race_watch_poll(app->world->races, app->group, app->consumer, &app->spec->settings, away);
}

static inline void app_poll(App *app, bool return_when_empty)
{
    app_poll_for(app, POLL_TIMEOUT, return_when_empty);
}

/* Commits if the commit policy asks for that after a batch. Either way it ends in the loop's `committed`. */
void app_commit_after_batch(App *app);

/* Closes the client, and then ends the thread and destroys the loop. */
void app_close(App *app);

/* The usual answer to a fatal error: all threads of the process stop, this one at its next `go_on`. */
void app_fail(App *app, KafkaError error);

/* As app_fail, but the process's other threads go on. */
void app_fail_alone(App *app, KafkaError error);

/* Draws what a batch that has just been returned costs besides its records, with any slowness. */
static inline Micros app_draw_batch_cost(App *app, const Batch *batch)
{
    const Distribution *costs = &app->spec->batch_cost;
    if (batch->records == 0)
        return 0;
    const Micros cost = costs->kind == DISTRIBUTION_CONSTANT
                            ? (Micros)costs->mean_us
                            : rare_draws_batch_cost(&app->forward, &app->batch_costs);
    return cost > 0 ? micros_round((double)cost * app->process->slow_factor) : 0;
}

/* Draws the time that the scenario gives the rebalance listener. */
Micros app_draw_callback_length(App *app, TraceKind kind);

/* The time that so much work takes, with any slowness, and with any stall, which it uses up. */
Micros app_time_of_work(App *app, Micros work);

/* Passes an event to the trace, in this consumer's name. */
void app_trace(const App *app, TraceEvent *event);

/* Passes records to the trace, in this consumer's name. */
static inline void app_report(App *app, TraceRecords *records)
{
    records->work_us = app->unreported_work_us;
    records->handlers = app->spec->handlers;
    app->unreported_work_us = 0;
    fast_forward_report(&app->forward, records);
}

/* Reports records that are all finished at this instant. `batch_records` is as in TraceRecords. */
void app_report_finished_now(App *app, BatchRange range, int64_t batch_records);

static inline Attempts *app_attempts(const App *app)
{
    return &app->process->fleet->attempts;
}

static inline Reading app_reading(const App *app, int partition)
{
    return (Reading){app->group, partition, scenario_work_of(app->world->scenario, app->spec, partition)};
}
