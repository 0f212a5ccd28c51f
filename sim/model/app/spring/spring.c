/* The container's pass (pollAndInvoke), its rebalance listener and its stop. */
#include "model/app/spring/spring.h"

#include "model/app/spring/container.h"

#define POLL_TIMEOUT_WHILE_PAUSED (100 * MILLISECOND)
#define IDLE_MARGIN (5 * SECOND) /* idling ends this long before max.poll.interval.ms */
#define LONGEST_SHORT_SLEEP (500 * MILLISECOND)
#define STEP_OF_SHORT_SLEEP (10 * MILLISECOND)
#define STEP_OF_LONG_SLEEP (100 * MILLISECOND)

static bool takes(const ConsumerSpec *spec)
{
    return spec->framework.kind == FRAMEWORK_SPRING;
}

/* A batch listener's acknowledgements are counted by batch and partition, which no rate foretells. */
static LoopShape shape(const ConsumerSpec *spec)
{
    const SpringSpec *spring = &spec->framework.spring;
    const CommitPolicy commits = acks_policy(spec);
    return (LoopShape){.threads = 1,
                       .poll_timeout = spring->poll_timeout,
                       .commits = commits,
                       .is_always_played =
                           spring->idle_between_polls > 0 ||
                           (spring->listener_type == LISTENER_BATCH && commits.records_apart > 0)};
}

static Micros now_of(const Container *container)
{
    return world_now(container->app->world);
}

const RetrySpec *container_handler_retry(const Container *container)
{
    static const RetrySpec WITHOUT_RETRIES = {.attempts = 1};
    static const RetrySpec BY_DEFAULT = {.attempts = 10};
    const RetrySpec *retry = &container->app->spec->retry;
    if (!retry->is_inline)
        return retry;
    return retry->rethrows ? &WITHOUT_RETRIES : &BY_DEFAULT;
}

Micros container_sleep_step(const Container *container, Micros length)
{
    if (!container->behaviour.sleeps_in_steps || (length == 0 && container->behaviour.skips_sleep_of_zero))
        return MAX(length, SHORTEST_BACKOFF);
    return length > LONGEST_SHORT_SLEEP ? STEP_OF_LONG_SLEEP : STEP_OF_SHORT_SLEEP;
}

static void wake_from_sleep(void *loop)
{
    Container *container = loop;
    container->sleep_step = 0;
    container->after_sleep(container);
}

void container_sleep(Container *container, TraceCause cause, Micros length, TimerFunction then)
{
    const Micros step = container_sleep_step(container, length);
    container->sleep_began = now_of(container);
    container->sleep_step = step;
    container->after_sleep = then;
    app_stay_away(container->app, cause,
                  container->app->stopping ? step : micros_align_up(length, step, step), wake_from_sleep);
}

static void wake_poll(const Container *container)
{
    if (container->retry.after_poll == NULL)
        client_wake_up(container->app->client);
}

static void resume_after_backoff(void *loop)
{
    wake_poll(loop);
}

void container_pause_all(const Container *container, Micros length)
{
    if (timer_is_set(&container->resume))
        return;
    FOR_EACH_THREAD(app, container->app->process) {
        Container *sibling = app->loop_state;
        fast_forward_interrupt(&app->forward, ASSUMED_SUCCESS);
        timer_set(app->world->engine, &sibling->resume, now_of(container) + MAX(length, SHORTEST_BACKOFF));
        wake_poll(sibling);
    }
}

void container_fail(Container *container, KafkaError error)
{
    container->is_fatal = error != ERROR_RECORD_FAILED;
    app_fail(container->app, error);
}

static void unsubscribe_and_close(Container *container, KafkaError error G_GNUC_UNUSED)
{
    client_unsubscribe(container->app->client);
    app_close(container->app);
}

static void wrap_up(Container *container)
{
    if (container->is_fatal)
        app_close(container->app);
    else
        acks_commit(container, unsubscribe_and_close);
}

/* An empty poll matters only if a commit or a sleep may follow it. */
static bool needs_empty_polls(const Container *container)
{
    return container->commits.records_apart > 0 || container->commits.time_apart > 0 ||
           container->acks.kept->len > 0 || container->spec->idle_between_polls > 0;
}

static void poll_for_records(void *loop)
{
    Container *container = loop;
    App *app = container->app;
    const bool is_paused = timer_is_set(&container->resume);
    if (app->stopping) {
        wrap_up(container);
        return;
    }
    container->last_poll = now_of(container);
    client_pause_fetching(app->client, is_paused);
    app_poll_for(app,
                 is_paused && container->behaviour.polls_briefly_while_paused
                     ? POLL_TIMEOUT_WHILE_PAUSED
                     : MAX(container->spec->poll_timeout, MILLISECOND),
                 needs_empty_polls(container));
}

/* Of all that the commit before a poll may throw, only a fenced id stops the container. */
static void idle_and_poll(Container *container, KafkaError error)
{
    const App *app = container->app;
    const Micros time_left =
        container->last_poll + app->spec->settings.max_poll_interval - IDLE_MARGIN - now_of(container);
    const Micros idle = MIN(container->spec->idle_between_polls, time_left);
    if (error == ERROR_FENCED_INSTANCE_ID)
        container_fail(container, error);
    else if (idle > 0 && client_partition_count(app->client) > 0)
        container_sleep(container, CAUSE_IDLE, idle, poll_for_records);
    else
        poll_for_records(container);
}

void container_go_on(void *loop)
{
    Container *container = loop;
    SIM_ASSERT(container->app->world->engine, !batch_work_is_under_way(&container->work));
    if (container->app->stopping)
        wrap_up(container);
    else
        acks_commit_if_due(container, idle_and_poll);
}

static void end_pass(Container *container, KafkaError error)
{
    if (error == ERROR_FENCED_INSTANCE_ID)
        container_fail(container, error);
    else
        app_move_later(container->app, 0, container_go_on);
}

/* If the kept commits throw, the records of this poll never reach the listener (doPoll). */
static void invoke_listener(Container *container, KafkaError error)
{
    if (error == ERROR_NONE && container->polled != NULL)
        batch_work_begin(&container->work, container->polled);
    else if (error == ERROR_NONE && container->behaviour.commits_count_when_idle &&
             container->commits.records_apart > 0 && container->acks.phase.records_since > 0)
        acks_commit(container, end_pass);
    else
        end_pass(container, error);
}

static void polled(void *loop, const Batch *batch)
{
    Container *container = loop;
    const TimerFunction handler_goes_on = container->retry.after_poll;
    container->retry.after_poll = NULL;
    container->polled = batch->records > 0 ? batch : NULL;
    SIM_ASSERT(container->app->world->engine, handler_goes_on == NULL || batch->records == 0);
    if (handler_goes_on != NULL)
        app_move_later(container->app, 0, handler_goes_on);
    else if (container->app->stopping)
        end_pass(container, ERROR_NONE);
    else
        acks_commit_kept(container, invoke_listener);
}

/* The container logs any other error and polls again (handleConsumerException). A classic member then tries
 * to join again. The real one does so at once, and this one after retry.backoff.ms. A member of the consumer
 * protocol never does, so that thread is as good as stopped. */
static void failed(void *loop, KafkaError error)
{
    Container *container = loop;
    App *app = container->app;
    batch_listener_end_retry(container);
    if (error == ERROR_FENCED_INSTANCE_ID || error == ERROR_NO_OFFSET ||
        (error == ERROR_UNRELEASED_INSTANCE_ID && container->behaviour.stops_for_unreleased_id)) {
        container_fail(container, error);
    } else if (app->spec->settings.group_protocol == PROTOCOL_CONSUMER) {
        app_fail_alone(app, error);
    } else {
        client_forget_failure(app->client);
        app_move_later(app, MAX(app->spec->settings.retry_backoff, MILLISECOND), container_go_on);
    }
}

/* Where a partition has no offset, the container commits the end of its log at once, so that the next owner
 * does not skip further (collectAndCommitIfNecessary). */
static Micros rebalanced(void *loop, TraceKind kind, const PartitionList *partitions G_GNUC_UNUSED)
{
    Container *container = loop;
    App *app = container->app;
    if (kind != TRACE_ASSIGNED)
        acks_commit_in_callback(container);
    else if (!app->spec->settings.auto_commit && app->spec->settings.offset_reset == RESET_LATEST)
        client_position_in_callback(app->client, true);
    return app_draw_callback_length(app, kind);
}

/* Every way of waiting out the error handler's back-off looks for a stop, unless it is one long sleep. */
static void note_cut_backoff(Container *container)
{
    const Micros left = container->backoff_ends - now_of(container);
    container->backoff_ends = 0;
    if (left > 0 && container->behaviour.sleeps_in_steps)
        app_trace(
            container->app,
            &(TraceEvent){.kind = TRACE_BACKOFF_CUT, .cause = container->failure.cause, .length = left});
}

static void stop(void *loop)
{
    Container *container = loop;
    const SpringSpec *spec = container->spec;
    note_cut_backoff(container);
    if (container->sleep_step > 0)
        app_hasten_move(container->app,
                        micros_align_up(now_of(container), container->sleep_began + container->sleep_step,
                                        container->sleep_step));
    else if (spec->immediate_stop && container->behaviour.has_immediate_stop &&
             spec->listener_type == LISTENER_SINGLE)
        record_listener_stop(container);
    wake_poll(container);
}

static void *create(App *app)
{
    const ConsumerSpec *spec = app->spec;
    Container *container = g_new(Container, 1);
    *container = (Container){.app = app,
                             .spec = &spec->framework.spring,
                             .behaviour = spring_behaviour(&spec->framework),
                             .commits = acks_policy(spec),
                             .last_poll = world_now(app->world)};
    batch_work_init(&container->work, app,
                    container->spec->listener_type == LISTENER_BATCH ? batch_listener(container)
                                                                     : record_listener(container));
    acks_init(&container->acks, world_now(app->world));
    timer_init(&container->resume, resume_after_backoff, container, &app->process->link.pause);
    return container;
}

static void destroy(void *loop)
{
    Container *container = loop;
    timer_cancel(container->app->world->engine, &container->resume);
    batch_work_clear(&container->work);
    batch_listener_end_retry(container);
    failure_counts_clear(&container->listener_failures);
    failure_counts_clear(&container->commit_failures);
    acks_clear(&container->acks);
    g_free(container);
}

static void report_pending(void *loop)
{
    const Container *container = loop;
    if (batch_work_is_under_way(&container->work))
        batch_work_report_pending(loop);
    else
        held_batch_report_pending(&container->retry.held, container->app);
}

static Micros next_duty(const void *loop)
{
    const Container *container = loop;
    return container->acks.kept->len > 0 || timer_is_set(&container->resume) ? 0 : NEVER;
}

const Loop SPRING_LOOP = {.takes = takes,
                          .shape = shape,
                          .create = create,
                          .destroy = destroy,
                          .go_on = container_go_on,
                          .polled = polled,
                          .committed = acks_committed,
                          .failed = failed,
                          .rebalanced = rebalanced,
                          .catch_up = batch_work_catch_up,
                          .stop = stop,
                          .postpone = batch_work_postpone,
                          .report_pending = report_pending,
                          .settle = batch_work_settle,
                          .retime = batch_work_retime,
                          .fast_forward =
                              &(const LoopFastForward){.next_duty = next_duty,
                                                       .commit_phase = acks_commit_phase,
                                                       .skip_ended = acks_skip_ended,
                                                       .skip_was_refused = acks_skip_was_refused}};
