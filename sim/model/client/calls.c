/* The application thread's blocking calls. Each goes as far as it can, and is taken up again by a reply or
 * by the wake timer. */
#include "model/client/internal.h"

#define CLOSE_TIMEOUT (30 * SECOND)

bool client_await_coordinator(Client *client)
{
    if (coordinator_ensure(client))
        return true;
    client_wake_at(client, client->directory.find_backoff.until);
    return false;
}

void client_end_call(Client *client)
{
    client->call = CALL_NONE;
    if (client->inbox.head != NULL)
        heartbeat_schedule(client);
}

static void continue_commit(Client *client)
{
    client_read_network(client);
    if (!client->behaviour->has_heartbeat_thread) {
        heartbeat_prompt(client);
        client_wake_at(client, client->heartbeats.due);
    }
    if (commit_continue(client)) {
        client_end_call(client);
        client->listener.committed(client->listener.context);
    }
}

/* ConsumerCoordinator.onLeavePrepare */
static void revoke_on_close(Client *client)
{
    g_autoptr(PartitionList) held = holdings_list(client);
    if (client->behaviour->has_lost_callback && held->count > 0)
        client_call_back(client, client->membership.state == MEMBER_STABLE ? TRACE_REVOKED : TRACE_LOST,
                         held);
    holdings_replace(client, NULL);
}

/* A LeaveGroup behind a parked JoinGroup is not read until that is answered, so close waits for it. */
static void continue_close(Client *client)
{
    client_read_network(client);
    if (client->close_step == CLOSE_COMMITTING) {
        if (!commit_continue(client))
            return;
        client->close_step = CLOSE_REVOKING;
        revoke_on_close(client);
        if (client->in_callback)
            return;
    }
    if (client->close_step == CLOSE_REVOKING) {
        client->close_step = CLOSE_LEAVING;
        client->protocol->leave(client);
    }
    const Connection *coordinator = client->directory.coordinator;
    if (coordinator != NULL && !connection_is_idle(coordinator) &&
        client_now(client) < client->close_deadline) {
        client_wake_at(client, client->close_deadline);
        return;
    }
    client_end_call(client);
    client->listener.closed(client->listener.context);
}

void client_resume(void *owner)
{
    Client *client = owner;
    if (client->in_callback) {
        if (client_now(client) < client->callback_ends) {
            client_wake_at(client, client->callback_ends);
            return;
        }
        client->in_callback = false;
        client_trace(client, &(TraceEvent){.kind = TRACE_BUSY_ENDED,
                                           .length = client_now(client) - client->callback_began});
    }
    if (client->call == CALL_POLL)
        poll_continue(client);
    else if (client->call == CALL_COMMIT)
        continue_commit(client);
    else if (client->call == CALL_CLOSE)
        continue_close(client);
}

static void begin_call(Client *client, Call call)
{
    SIM_ASSERT(client->world->engine, client->call == CALL_NONE);
    client->call = call;
    client_resume(client);
}

void client_poll(Client *client, bool return_when_empty)
{
    client->poll_deadline = client_now(client) + POLL_TIMEOUT;
    client->return_when_empty = return_when_empty;
    client->awaiting_records = false;
    begin_call(client, CALL_POLL);
}

void client_return_when_empty(Client *client)
{
    if (client->call != CALL_POLL || client->return_when_empty)
        return;
    client->return_when_empty = true;
    client->poll_deadline = micros_align_up(client_now(client), client->poll_deadline, POLL_TIMEOUT);
    client_stir(client);
}

void client_commit_sync(Client *client)
{
    commit_begin(client, client_now(client) + MAX(client->settings->api_timeout, 1));
    begin_call(client, CALL_COMMIT);
}

void client_commit_offset(Client *client, PartitionOffset offset)
{
    commit_begin(client, client_now(client) + MAX(client->settings->api_timeout, 1));
    client->commits.only = offset;
    begin_call(client, CALL_COMMIT);
}

void client_close(Client *client)
{
    client->close_step = CLOSE_COMMITTING;
    client->close_deadline = client_now(client) + MIN(CLOSE_TIMEOUT, client->settings->request_timeout);
    client->commits.awaiting = false;
    if (client->settings->auto_commit)
        commit_begin(client, client->close_deadline);
    begin_call(client, CALL_CLOSE);
}
