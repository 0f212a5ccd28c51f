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
    Micros stall; /* owed by the next record */
    Timer next_move;
    RandomStream batch_costs;
    RandomStream callback_lengths;
    FastForward forward;
};

/* For its process. */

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

/* For its loop. */

/* Calls `move` with the loop's state after `delay`, or after any pause. Only one move can be waiting. */
void app_move_later(App *app, Micros delay, TimerFunction move);

/* Ends in the loop's `polled` or `failed`. A poll that finds nothing is played only if the loop asks for it.
 */
static inline void app_poll(App *app, bool return_when_empty)
{
    fast_forward_poll(&app->forward, return_when_empty);
}

/* Commits if the commit policy asks for that after a batch. Either way it ends in the loop's `committed`. */
void app_commit_after_batch(App *app);

/* Closes the client, and then ends the thread and destroys the loop. */
void app_close(App *app);

/* The usual answer to a fatal error: all threads of the process stop, this one at its next `go_on`. */
void app_fail(App *app, KafkaError error);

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
    fast_forward_report(&app->forward, records);
}

static inline Attempts *app_attempts(const App *app)
{
    return &app->process->fleet->attempts;
}

static inline Reading app_reading(const App *app, int partition)
{
    return (Reading){app->group, partition, &app->spec->work};
}
