#include "model/client/calls.h"

#include "model/client/driver.h"

void call_resume(void *owner)
{
    Client *client = owner;
    if (client->in_callback) {
        if (client_now(client) < client->callback_ends) {
            call_wake_at(client, client->callback_ends);
            return;
        }
        client->in_callback = false;
        client_trace(client, &(TraceEvent){.kind = TRACE_BUSY_ENDED,
                                           .length = client_now(client) - client->callback_began});
    }
    client->driver->continue_call(client);
}

static void begin_call(Client *client, Call call)
{
    SIM_ASSERT(client->world->engine, client->call == CALL_NONE && !client->in_callback);
    client->call = call;
    call_resume(client);
}

void client_poll(Client *client, bool return_when_empty)
{
    client->poll_deadline = client_now(client) + POLL_TIMEOUT;
    client->return_when_empty = return_when_empty;
    begin_call(client, CALL_POLL);
}

void client_return_when_empty(Client *client)
{
    if (client->call != CALL_POLL || client->return_when_empty)
        return;
    client->return_when_empty = true;
    client->poll_deadline = micros_align_up(client_now(client), client->poll_deadline, POLL_TIMEOUT);
    client->driver->stir(client);
}

void client_commit_offset(Client *client, PartitionOffset offset)
{
    client->driver->begin_commit(client, offset);
    begin_call(client, CALL_COMMIT);
}

void client_commit_sync(Client *client)
{
    client_commit_offset(client, (PartitionOffset){.offset = NO_OFFSET});
}

void client_commit_async(Client *client)
{
    client->driver->commit_async(client);
}

void client_close(Client *client)
{
    client->driver->begin_close(client);
    begin_call(client, CALL_CLOSE);
}

void client_pause_fetching(Client *client, bool paused)
{
    if (paused != client->fetcher.paused && client->driver->pause_fetching != NULL)
        client->driver->pause_fetching(client, paused);
    client->fetcher.paused = paused;
}

void call_run_callback(Client *client, TraceKind kind, const PartitionList *partitions)
{
    SIM_ASSERT(client->world->engine, client->call != CALL_NONE && !client->in_callback);
    const Micros length = client_call_listener(client, kind, partitions);
    if (length == 0)
        return;
    client->in_callback = true;
    client->callback_began = client_now(client);
    client->callback_ends = client_now(client) + length;
    client_trace(client,
                 &(TraceEvent){.kind = TRACE_BUSY, .cause = CAUSE_CALLBACK, .since = client_now(client)});
    timer_set(client->world->engine, &client->wake, client->callback_ends);
}
