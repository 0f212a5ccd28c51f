/* The member's place in its group: what makes it give up partitions, join again or leave. */
#include "model/client/generic/generic.h"

void standing_set_phase(Client *client, MemberPhase phase)
{
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    standing_of(client)->phase = phase;
}

void standing_request_rejoin(Client *client, JoinReason reason)
{
    Standing *standing = standing_of(client);
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    if (!standing->wants_rejoin)
        client->membership.reason = reason;
    standing->wants_rejoin = true;
    generic_wake_at(client, client_now(client));
}

void standing_lose(Client *client, JoinReason reason)
{
    Standing *standing = standing_of(client);
    standing_request_rejoin(client, reason);
    if (!standing->is_lost)
        client->membership.reason = reason;
    standing->is_lost = standing->must_release_all = true;
}

void standing_drop_id(Client *client)
{
    client_interrupt(client, ASSUMED_MEMBERSHIP);
    client->membership.identity.member_id = NO_MEMBER_ID;
    client->membership.identity.generation = NO_GENERATION;
    standing_of(client)->must_drop_id = false;
}

void standing_lose_patience(Client *client)
{
    if (retrier_takes_failure(client))
        return;
    generic_of(client)->pulse.unanswered_since = NEVER;
    standing_of(client)->must_release_all = true;
    if (traits_of(client)->heartbeat.impatience_is_loss)
        standing_lose(client, JOIN_COORDINATOR_LOST);
    else
        standing_request_rejoin(client, JOIN_COORDINATOR_LOST);
}

/* A refusal that arrives during a join is of a request from before it. Only a library that sends commits
 * behind its JoinGroup heeds one, and joins once more when it has its assignment. */
void standing_refused(Client *client, Api api, KafkaError error)
{
    const JoinTraits *join = &traits_of(client)->join;
    const MemberPhase phase = phase_of(client);
    if (phase < PHASE_ASSIGNING || phase > PHASE_REVOKING) {
        if (phase != PHASE_JOINING && api == API_OFFSET_COMMIT &&
            traits_of(client)->commit.in_join == JOIN_COMMIT_IS_SENT)
            standing_request_rejoin(client, JOIN_COMMIT_REFUSED);
        return;
    }
    if (error == ERROR_REBALANCE_IN_PROGRESS) {
        standing_request_rejoin(client, JOIN_GROUP_REBALANCING);
        return;
    }
    client_trace_error(client, api, error);
    if (error == ERROR_FENCED_INSTANCE_ID && traits_of(client)->heartbeat.ignores_fencing)
        return;
    standing_lose(client, JOIN_IDENTITY_LOST);
    if (error == ERROR_FENCED_INSTANCE_ID && !client->behaviour->retries_refused_join)
        client->fatal = error;
    const bool loses_id = error == ERROR_UNKNOWN_MEMBER_ID ||
                          (error == ERROR_ILLEGAL_GENERATION && join->illegal_generation_drops_id);
    if (join->id_loss == ID_LOST_AT_ONCE && loses_id)
        standing_drop_id(client);
    else if (join->id_loss == ID_LOST_AT_ONCE)
        client->membership.identity.generation = NO_GENERATION;
    else if (join->id_loss == ID_LOST_BEFORE_JOIN || generic_is_kip848(client))
        standing_of(client)->must_drop_id |= loses_id;
}

bool standing_send_leave(Client *client, LeaveCause cause)
{
    const bool is_kip848 = generic_is_kip848(client);
    if (client->membership.identity.member_id == NO_MEMBER_ID || client->directory.coordinator == NULL ||
        !(is_kip848 ? joining_announces_leave(client, cause) : joining_gives_up_place(client, cause)))
        return false;
    path_send(client,
              is_kip848 ? joining_kip848_heartbeat(client, joining_leave_epoch(client, cause))
                        : client_request(client, API_LEAVE_GROUP),
              client->settings->request_timeout);
    return true;
}

bool standing_poll_is_overdue(Client *client)
{
    return !client->behaviour->has_no_poll_timeout && client->call != CALL_POLL &&
           generic_has_reached(client,
                               generic_of(client)->left_poll_at + client->settings->max_poll_interval);
}

/* The task that sends the heartbeats is the one that checks. */
static void check_poll_timeout(Client *client)
{
    const MemberPhase phase = phase_of(client);
    if (phase < PHASE_STEADY || phase > PHASE_REVOKING || standing_of(client)->is_lost ||
        generic_is_closing(client) || !standing_poll_is_overdue(client))
        return;
    if (traits_of(client)->heartbeat.times_poll_check &&
        (client_now(client) < generic_of(client)->pulse.due || client->directory.coordinator == NULL))
        return;
    client_trace(client,
                 &(TraceEvent){.kind = TRACE_POLL_TIMEOUT, .timeout = client->settings->max_poll_interval});
    standing_send_leave(client, LEAVE_FOR_POLL_TIMEOUT);
    standing_lose(client, JOIN_AFTER_POLL_TIMEOUT);
    standing_of(client)->has_dead_thread = traits_of(client)->heartbeat.dies_at_poll_timeout;
    standing_drop_id(client);
}

/* Returns whether the member has moved on. A member that closes first sees its join through. */
static bool take_step(Client *client)
{
    Standing *standing = standing_of(client);
    const bool is_outside = standing->phase == PHASE_OUTSIDE;
    if (standing->phase == PHASE_LEADING && client->directory.coordinator == NULL) {
        joiner_fail(client, API_SYNC_GROUP, ERROR_DISCONNECTED);
        return true;
    }
    if (!is_outside && standing->phase != PHASE_STEADY)
        return change_step(client);
    if (generic_is_closing(client))
        change_release(client, standing->owned, SEQUEL_LEAVE);
    else if (client->fatal != ERROR_NONE || (!is_outside && !standing->wants_rejoin))
        return false;
    else if (is_outside && !(standing->must_release_all && partition_list_count(standing->owned) > 0))
        return joiner_try(client);
    else
        change_release(client,
                       standing->is_cooperative && !standing->must_release_all ? NULL : standing->owned,
                       SEQUEL_JOIN);
    return true;
}

void standing_serve(Client *client)
{
    check_poll_timeout(client);
    while (take_step(client))
        ;
}
