#include "model/client/calls.h"

#include "model/client/driver.h"

static OffsetList kept_offsets(const Client *client)
{
    return (OffsetList){(int)client->commit_offsets->len, (const void *)client->commit_offsets->data};
}

static void keep_offsets(Client *client, OffsetList offsets)
{
    if (client->commit_offsets->len > 0)
        g_array_set_size(client->commit_offsets, 0);
    if (offsets.count > 0)
        g_array_append_vals(client->commit_offsets, offsets.offsets, (guint)offsets.count);
}

static void enter_stage(Client *client, CallbackStage stage)
{
    Callback *callback = &client->callback;
    const OffsetList offsets = kept_offsets(client);
    callback->stage = stage;
    callback->stage_began = client_now(client);
    if (stage == CALLBACK_WORKING && callback->length > 0)
        client_trace(client,
                     &(TraceEvent){.kind = TRACE_BUSY, .cause = CAUSE_CALLBACK, .since = client_now(client)});
    if (stage == CALLBACK_WORKING || offsets.count == 0)
        return;
    if (callback->waits_for_commit) {
        client->driver->begin_commit(client, offsets);
    } else {
        client->driver->commit_async(client, offsets);
        keep_offsets(client, ALL_POSITIONS);
    }
}

/* Goes on with the callback's stage, and returns whether it is over. */
static bool finish_stage(Client *client)
{
    const Callback *callback = &client->callback;
    const Micros spent = client_now(client) - callback->stage_began;
    if (callback->stage == CALLBACK_POSITIONING)
        return client->driver->continue_positioning(client);
    if (callback->stage == CALLBACK_WORKING) {
        call_wake_at(client, callback->stage_began + callback->length);
        if (spent >= callback->length && callback->length > 0)
            client_trace(client, &(TraceEvent){.kind = TRACE_BUSY_ENDED, .length = spent});
        return spent >= callback->length;
    }
    if (client->commit_offsets->len > 0 && !client->driver->continue_commit(client))
        return false;
    keep_offsets(client, ALL_POSITIONS);
    return true;
}

void call_resume(void *owner)
{
    Client *client = owner;
    SIM_ASSERT(client->world->engine, !client->rest.is_on);
    while (client->in_callback) {
        if (!finish_stage(client))
            return;
        if (client->callback.stage == CALLBACK_COMMITTING)
            client->in_callback = false;
        else
            enter_stage(client, client->callback.stage + 1);
    }
    client->driver->continue_call(client);
}

static void begin_call(Client *client, Call call)
{
    SIM_ASSERT(client->world->engine, client->call == CALL_NONE && !client->in_callback);
    client->call = call;
    call_resume(client);
}

void client_poll(Client *client, Micros timeout, bool return_when_empty)
{
    client->poll_timeout = timeout;
    client->poll_deadline = client_now(client) + timeout;
    client->return_when_empty = return_when_empty;
    client->is_woken = false;
    begin_call(client, CALL_POLL);
}

void client_return_when_empty(Client *client)
{
    if (client->call != CALL_POLL || client->return_when_empty)
        return;
    client_end_rest(client, ASSUMED_NOTHING);
    client->return_when_empty = true;
    client->poll_deadline = call_poll_deadline_from(client, client_now(client));
    client->driver->stir(client);
}

void client_wake_up(Client *client)
{
    if (client->call != CALL_POLL)
        return;
    client_end_rest(client, ASSUMED_NOTHING);
    client->return_when_empty = client->is_woken = true;
    client->poll_deadline = client_now(client);
    client->driver->stir(client);
}

void client_forget_failure(Client *client)
{
    client->fatal = ERROR_NONE;
}

void client_commit_sync(Client *client, OffsetList offsets)
{
    keep_offsets(client, offsets);
    client->commit_error = ERROR_NONE;
    client->driver->begin_commit(client, kept_offsets(client));
    begin_call(client, CALL_COMMIT);
}

void client_commit_async(Client *client, OffsetList offsets)
{
    client_end_rest(client, ASSUMED_NOTHING);
    client->async_commits++;
    client->driver->commit_async(client, offsets);
}

void client_finish_handling(Client *client, PartitionOffset next)
{
    SIM_ASSERT(client->world->engine, client->driver->finish_handling != NULL);
    client->driver->finish_handling(client, next);
}

void client_unsubscribe(Client *client)
{
    client->has_unsubscribed = true;
}

void client_close(Client *client)
{
    client->driver->begin_close(client);
    begin_call(client, CALL_CLOSE);
}

void client_pause_fetching(Client *client, bool paused)
{
    if (paused != client->fetcher.paused)
        client_end_rest(client, ASSUMED_NOTHING);
    if (paused != client->fetcher.paused && client->driver->pause_fetching != NULL)
        client->driver->pause_fetching(client, paused);
    client->fetcher.paused = paused;
}

void client_position_in_callback(Client *client, bool commits)
{
    SIM_ASSERT(client->world->engine, client->driver->continue_positioning != NULL);
    client->callback.stage = CALLBACK_POSITIONING;
    client->callback.commits_resets = commits;
    client->callback.waits_for_commit = true;
}

void client_commit_in_callback(Client *client, OffsetList offsets, bool waits)
{
    SIM_ASSERT(client->world->engine,
               client->driver->continue_commit != NULL && client->callback.stage == CALLBACK_WORKING);
    keep_offsets(client, offsets);
    client->callback.waits_for_commit = waits;
}

void call_note_reset(Client *client, PartitionOffset position)
{
    const Callback *callback = &client->callback;
    if (client->in_callback && callback->stage == CALLBACK_POSITIONING && callback->commits_resets)
        g_array_append_val(client->commit_offsets, position);
}

/* The driver is in the midst of a step, so what the listener has asked for is begun by the wake timer. */
void call_run_callback(Client *client, TraceKind kind, const PartitionList *partitions)
{
    Callback *callback = &client->callback;
    SIM_ASSERT(client->world->engine, client->call != CALL_NONE && !client->in_callback);
    *callback = (Callback){.stage = CALLBACK_WORKING, .stage_began = client_now(client)};
    keep_offsets(client, ALL_POSITIONS);
    callback->length = client_call_listener(client, kind, partitions);
    const bool begins_with_work = callback->stage == CALLBACK_WORKING;
    if (begins_with_work && callback->length == 0 && client->commit_offsets->len == 0)
        return;
    client->in_callback = true;
    if (begins_with_work)
        enter_stage(client, CALLBACK_WORKING);
    timer_set(client->world->engine, &client->wake,
              client_now(client) + (begins_with_work ? callback->length : 0));
}
