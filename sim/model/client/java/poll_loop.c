/* KafkaConsumer.poll. One pass resets the poll timer, sees to the group, commits if that is due, looks up
 * missing positions, and then returns records or waits. */
#include "model/client/java/java.h"

/* Before 0.10.1 nobody else reads the network, and a poll that has records at hand reads it last. */
static bool reads_network_last(const Client *client)
{
    return !client->behaviour->has_heartbeat_thread && java_of(client)->buffer.holdings.length > 0 &&
           !rebalance_is_due(client) && client->directory.coordinator != NULL &&
           client->fetcher.unpositioned == 0 && !client->fetcher.paused;
}

static void leave_poll(Client *client)
{
    Heartbeats *heartbeats = &java_of(client)->heartbeats;
    if (heartbeats->poll_timer_held)
        heartbeats->last_poll = client_now(client);
    heartbeats->poll_timer_held = false;
    java_of(client)->awaiting_records = false;
    java_of(client)->turn_ends = java_of(client)->join.poll_looks_at = 0;
    java_end_call(client);
}

static bool return_records(Client *client)
{
    buffer_receive(client);
    if (!buffer_take_batch(client))
        return false;
    buffer_fetch(client);
    client_read_network(client);
    leave_poll(client);
    client->listener.polled(client->listener.context, &java_of(client)->buffer.batch);
    return true;
}

static StepResult prepare_to_read(Client *client)
{
    const StepResult result = java_of(client)->rules->see_to_group(client);
    if (result != RESULT_DONE)
        return result;
    commit_periodically(client);
    if (client->fetcher.unpositioned == 0)
        return RESULT_DONE;
    call_wake_at(client, client->fetcher.offsets_backoff.until);
    positions_look_up(client);
    return RESULT_BLOCKED;
}

/* From 2.5 a member goes on reading what it owns. When the poll is blocked, it reads once at each timeout.
 */
static bool may_read(const Client *client, StepResult result, bool timed_out)
{
    if (client->skip.is_on || client->is_woken)
        return false;
    return result == RESULT_DONE ||
           (java_of(client)->behaviour.reads_during_rebalance && (result == RESULT_PENDING || timed_out));
}

static Micros sooner(Micros now, Micros time, Micros other)
{
    return other > now && other < time ? other : time;
}

/* The delay is at most the poll's timeout, so with the usual timeout it is left out. */
bool poll_sleeps_through_empty_fetch(const ConsumerSpec *spec, Micros poll_timeout)
{
    return poll_timeout > POLL_TIMEOUT && spec->settings.group_protocol == PROTOCOL_CONSUMER &&
           java_behaviour(spec->release).sleeps_through_empty_fetch;
}

/* A turn lasts until the poll's timeout, the next heartbeat or auto-commit, or half of max.poll.interval.ms
 * (AsyncKafkaConsumer.pollForFetches). */
static Micros longest_turn_end(const Client *client)
{
    const JavaClient *java = java_of(client);
    const Micros now = client_now(client);
    Micros end = now + MAX(client->settings->max_poll_interval / 2, MILLISECOND);
    end = sooner(now, end, call_poll_deadline_from(client, now + 1));
    return sooner(now, sooner(now, end, java->heartbeats.due), java->commits.auto_due);
}

Micros poll_turn_end(const Client *client)
{
    const Micros now = client_now(client);
    const Micros end = longest_turn_end(client);
    if (!java_of(client)->behaviour.any_answer_ends_turn)
        return end;
    const bool has_partitions = client->fetcher.holdings->len > 0;
    return sooner(now, end,
                  has_partitions ? buffer_next_event(client) : now + client->settings->retry_backoff);
}

/* Only the application's thread begins a fetch, once in each turn of its wait. */
static void fetch_in_turn(Client *client)
{
    JavaClient *java = java_of(client);
    if (java->behaviour.sleeps_through_empty_fetch &&
        poll_sleeps_through_empty_fetch(client->spec, client->poll_timeout)) {
        if (client_now(client) < java->turn_ends && java->buffer.came_back_empty)
            return;
        java->buffer.came_back_empty = false;
        java->turn_ends = longest_turn_end(client);
    }
    buffer_fetch(client);
}

static void wait_in_poll(Client *client, StepResult result)
{
    JavaClient *java = java_of(client);
    const Micros now = client_now(client);
    const bool blocked = result == RESULT_BLOCKED;
    java->awaiting_records = !blocked && !client->skip.is_on;
    const bool is_quiet =
        client->skip.is_on || java->buffer.came_back_empty || client->fetcher.holdings->len == 0;
    if (is_quiet && client->rest.is_allowed && result == RESULT_DONE && resting_try(client))
        return;
    Micros until = java->awaiting_records ? buffer_next_event(client) : NEVER;
    until = sooner(now, until, java->commits.auto_due);
    if (java->awaiting_records)
        until = sooner(now, until, java->turn_ends);
    if (heartbeat_is_active(client))
        until = sooner(now, until, java->heartbeats.due);
    if (client->return_when_empty ||
        (blocked && java->behaviour.reads_during_rebalance && client->fetcher.holdings->len > 0))
        until = sooner(now, until, client->poll_deadline);
    call_wake_at(client, until);
}

void poll_continue(Client *client)
{
    if (client->inbox.head != NULL && !reads_network_last(client))
        client_read_network(client);
    /* What a wait brings is returned before the next pass, so a thawed member takes records first. */
    if (java_of(client)->awaiting_records && !client->is_woken &&
        (java_of(client)->behaviour.reads_during_rebalance || !rebalance_is_due(client)) &&
        return_records(client))
        return;
    java_of(client)->awaiting_records = false;

    const StepResult result = prepare_to_read(client);
    if (client->in_callback)
        return;
    if (client_poll_must_fail(client)) {
        leave_poll(client);
        client->listener.failed(client->listener.context, client->fatal);
        return;
    }
    const bool timed_out = client_now(client) >= client->poll_deadline;
    if (timed_out)
        client->poll_deadline = call_poll_deadline_from(client, client_now(client) + 1);
    if (may_read(client, result, timed_out)) {
        if (return_records(client))
            return;
        fetch_in_turn(client);
        if (return_records(client))
            return;
    }
    if (timed_out && client->return_when_empty &&
        (result == RESULT_DONE || java_of(client)->behaviour.poll_has_deadline)) {
        leave_poll(client);
        client->listener.polled(client->listener.context, &(Batch){0});
        return;
    }
    wait_in_poll(client, result);
}
