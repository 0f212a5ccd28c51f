/* Offset commits: periodic, asynchronous and awaited (ConsumerCoordinator.sendOffsetCommitRequest and its
 * response handler). */
#include "model/client/commit_folding.h"
#include "model/client/java/java.h"

enum { PURPOSE_PERIODIC, PURPOSE_ASYNC, PURPOSE_AWAITED };

/* Returns whether a request went out. */
static bool send_request(Client *client, Exchange *exchange, int purpose)
{
    const JavaClient *java = java_of(client);
    const MemberState state = java->join.state;
    const bool has_offsets = exchange->request.partitions != NULL || exchange->offset_count > 0;
    exchange->request.identity = client->membership.identity;
    if (has_offsets && (state == MEMBER_STABLE || java->rules->commits_from_outside)) {
        exchange->purpose = purpose;
        exchange->serial = java->commits.serial;
        if (purpose == PURPOSE_AWAITED)
            client_send(client, client->directory.coordinator, exchange, client->settings->request_timeout);
        else
            client_send_or_fold(client, exchange);
        return true;
    }
    const bool rebalancing = state != MEMBER_UNJOINED && java->behaviour.commit_reports_rebalance;
    const KafkaError error = rebalancing ? ERROR_REBALANCE_IN_PROGRESS : ERROR_COMMIT_FAILED;
    if (has_offsets)
        client_trace_failed_commits(client, error, exchange->folded + 1);
    if (has_offsets && purpose == PURPOSE_AWAITED)
        client->commit_error = error;
    exchange_release(exchange);
    return false;
}

static bool send_commit(Client *client, OffsetList offsets, int purpose)
{
    SIM_ASSERT(client->world->engine, !client->skip.is_on || offsets.count == 0);
    return send_request(
        client, client->skip.is_on ? skip_commit_request(client) : positions_commit_of(client, offsets),
        purpose);
}

void commit_restart_auto_timer(Client *client)
{
    java_of(client)->commits.auto_due =
        client->settings->auto_commit ? client_now(client) + client->settings->auto_commit_interval : NEVER;
}

Micros commit_auto_period(const Client *client)
{
    return MAX(client->settings->auto_commit_interval, MILLISECOND) +
           (client->skip.is_on ? client->skip.terms.poll_delay.mean : 0);
}

void commit_automatically(Client *client)
{
    send_commit(client, ALL_POSITIONS, PURPOSE_PERIODIC);
}

void commit_periodically(Client *client)
{
    JavaClient *java = java_of(client);
    if (client_now(client) < java->commits.auto_due)
        return;
    java->commits.auto_due = client_now(client) + commit_auto_period(client);
    commit_automatically(client);
}

/* A commit that must wait for the coordinator keeps the offsets of this moment. */
static void await_coordinator(Client *client, OffsetList offsets)
{
    Commits *commits = &java_of(client)->commits;
    Exchange *commit = positions_commit_of(client, offsets);
    Exchange *last = commits->async_waiting_length > 0 ? commits->async_waiting.tail : NULL;
    if (commit_may_fold(last, commits->async_waiting_length, commit)) {
        commit_fold(last, commit);
        exchange_release(commit);
    } else {
        exchange_queue_push(&commits->async_waiting, commit);
        commits->async_waiting_length++;
    }
}

void commit_async(Client *client, OffsetList offsets)
{
    client_read_network(client);
    if (coordinator_ensure(client))
        send_commit(client, offsets, PURPOSE_ASYNC);
    else
        await_coordinator(client, offsets);
}

/* If the coordinator has just been lost, these would have been in flight. */
void commit_send_bulk(Client *client, Exchange *commits)
{
    if (client->directory.coordinator != NULL) {
        send_request(client, commits, PURPOSE_ASYNC);
        return;
    }
    client_trace_failed_commits(client, ERROR_RETRIABLE_COMMIT_FAILED, commits->folded + 1);
    exchange_release(commits);
}

bool commit_is_refused_in_join(const Client *client)
{
    const JavaClient *java = java_of(client);
    return java->join.step == STEP_AWAITING &&
           (java->join.state == MEMBER_JOINING || java->join.state == MEMBER_SYNCING) &&
           !client->settings->auto_commit && !java->rules->commits_from_outside &&
           java->behaviour.join_leaves_poll_free && java->behaviour.commit_reports_rebalance;
}

void commit_coordinator_searched(Client *client, bool found)
{
    java_of(client)->commits.async_waiting_length = 0;
    for (Exchange *commit; (commit = exchange_queue_pop(&java_of(client)->commits.async_waiting)) != NULL;) {
        if (found) {
            send_request(client, commit, PURPOSE_ASYNC);
        } else {
            client_trace_failed_commits(client, ERROR_RETRIABLE_COMMIT_FAILED, commit->folded + 1);
            exchange_release(commit);
        }
    }
}

void commit_begin(Client *client, Micros deadline)
{
    Commits *commits = &java_of(client)->commits;
    commits->serial++;
    commits->awaiting = true;
    commits->offsets = ALL_POSITIONS;
    commits->in_flight = commits->sent = false;
    commits->deadline = deadline;
    commits->seeking_since = NEVER;
    commits->backoff = (Backoff){0};
}

static bool has_found_coordinator(Client *client)
{
    Commits *commits = &java_of(client)->commits;
    commits->seeking_since = MIN(commits->seeking_since, client_now(client));
    if (!java_await_coordinator(client))
        return false;
    heartbeat_after_search(client, commits->seeking_since);
    commits->seeking_since = NEVER;
    return true;
}

bool commit_continue(Client *client)
{
    Commits *commits = &java_of(client)->commits;
    if (commits->awaiting && client_now(client) >= commits->deadline) {
        commits->awaiting = false;
        client->commit_error = ERROR_TIMED_OUT;
        client_trace_failed_commits(client, ERROR_TIMED_OUT, 1);
    }
    if (commits->awaiting && !commits->in_flight && client_now(client) >= commits->backoff.until &&
        has_found_coordinator(client)) {
        commits->awaiting = commits->in_flight = send_commit(client, commits->offsets, PURPOSE_AWAITED);
        commits->sent |= commits->in_flight;
    }
    if (commits->awaiting) {
        call_wake_at(client, commits->backoff.until);
        call_wake_at(client, commits->deadline);
    }
    return !commits->awaiting;
}

KafkaError commit_react_to_rejection(Client *client, const Exchange *exchange)
{
    const KafkaError error = exchange->reply.error;
    const JavaBehaviour *behaviour = &java_of(client)->behaviour;
    const bool applies = membership_error_applies(client, exchange);
    if (error == ERROR_REBALANCE_IN_PROGRESS && !behaviour->commit_rejection_drops_identity) {
        membership_request_rejoin(client, JOIN_GROUP_REBALANCING);
        return behaviour->commit_reports_rebalance ? error : ERROR_COMMIT_FAILED;
    }
    if (!applies && java_of(client)->join.state == MEMBER_JOINING)
        return ERROR_REBALANCE_IN_PROGRESS;
    client_trace_error(client, API_OFFSET_COMMIT, error);
    if (error != ERROR_FENCED_INSTANCE_ID)
        membership_drop_identity(client, error);
    if (error != ERROR_FENCED_INSTANCE_ID || !applies)
        return ERROR_COMMIT_FAILED;
    /* commitSync throws it once. After any other commit, every poll does (asyncCommitFenced). */
    if (exchange->purpose != PURPOSE_AWAITED)
        client->fatal = error;
    return error;
}

static void take_answer(Client *client, const Exchange *exchange)
{
    Commits *commits = &java_of(client)->commits;
    const KafkaError error = exchange->reply.error;
    /* The commit before a reconciliation is tried again with the newer epoch. */
    const bool is_before_reconciling =
        exchange->purpose == PURPOSE_AWAITED && client->settings->auto_commit && client->call != CALL_CLOSE;
    const bool retriable =
        error_is_retriable(error) || (error == ERROR_STALE_MEMBER_EPOCH && is_before_reconciling);
    const KafkaError exception = retriable ? ERROR_RETRIABLE_COMMIT_FAILED
                                 : error != ERROR_NONE
                                     ? java_of(client)->rules->commit_rejected(client, exchange)
                                     : ERROR_NONE;
    if (exchange->purpose == PURPOSE_AWAITED) {
        if (exchange->serial != commits->serial || !commits->awaiting)
            return;
        SIM_ASSERT(client->world->engine, commits->in_flight);
        commits->in_flight = false;
        commits->awaiting = retriable;
        if (retriable) {
            client_retry_later(client, &commits->backoff);
            return;
        }
        client->commit_error = exception;
    }
    if (exchange->purpose == PURPOSE_PERIODIC && retriable)
        commits->auto_due = client_now(client) + MAX(client->settings->retry_backoff, MILLISECOND);
    if (exception != ERROR_NONE)
        client_trace_failed_commits(client, exception, 1);
}

void commit_received(Client *client, const Exchange *exchange)
{
    const KafkaError error = exchange->reply.error;
    if (exchange->purpose == PURPOSE_ASYNC && error == ERROR_NONE)
        return;
    if (exchange->purpose == PURPOSE_ASYNC && error_is_retriable(error)) {
        client_trace_failed_commits(client, ERROR_RETRIABLE_COMMIT_FAILED, exchange->folded + 1);
        return;
    }
    for (int64_t i = 0; i <= exchange->folded; i++)
        take_answer(client, exchange);
}
