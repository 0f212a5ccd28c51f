#include "model/client/skip.h"

#include "model/broker/offsets.h"
#include "model/client/driver.h"

static Group *coordinator_group(const Client *client)
{
    return &client->cluster->groups[client->group];
}

static bool reads_undisturbed(const Client *client)
{
    return client->directory.coordinator != NULL && client->fatal == ERROR_NONE &&
           fetches_are_healthy(client);
}

static bool is_in_good_standing(const Client *client)
{
    return client->membership.identity.generation != NO_GENERATION && reads_undisturbed(client);
}

bool client_can_skip(const Client *client)
{
    return client->driver->fast_forward->can_begin_skip(client) && is_in_good_standing(client);
}

ClientStanding client_standing(const Client *client)
{
    return (ClientStanding){.identity = client->membership.identity,
                            .coordinator = client->directory.coordinator,
                            .waits_in_poll = client->call == CALL_POLL && !client->in_callback,
                            .driver_can_go_on = client->driver->fast_forward->can_go_on_skipping(client),
                            .leaves_out_commits = client->skip.leaves_out_commits};
}

Micros skip_processed_by(const Client *client, Micros time)
{
    return time - client->skip.terms.wait - 1;
}

/* The records that had arrived by then count as processed now. */
static Micros processed_up_to(const Client *client)
{
    return skip_processed_by(client, client_now(client));
}

/* The last commit of the beat is of the records that counted as processed at its time. */
static void apply_last_beat(Client *client)
{
    ClientSkip *skip = &client->skip;
    const CommitBeat beat = skip->terms.beat;
    const Micros now = client_now(client);
    const Micros at = now - (now - beat.first) % beat.period;
    if (now < beat.first || at == skip->last_beat)
        return;
    skip->last_beat = at;
    Group *group = coordinator_group(client);
    Exchange *commit = positions_commit_request(client);
    for (PartitionOffset *named = commit->offsets; named < commit->offsets + commit->offset_count; named++) {
        const int64_t finished =
            arrivals_count(&client->world->logs[named->partition], at - skip->terms.wait - 1);
        const int64_t before = offsets_committed(group, named->partition);
        named->offset = MIN(named->offset, MAX(finished, before));
    }
    offsets_apply_skipped(group, commit, at, beat.period);
    exchange_release(commit);
}

Micros client_last_skipped_beat(const Client *client)
{
    return client->skip.last_beat;
}

static int64_t take_owed_commits(Client *client)
{
    const int64_t count = (int64_t)client->skip.owed_commits;
    client->skip.owed_commits -= (double)count;
    return count;
}

static void send_owed_commits(Client *client)
{
    const int64_t count = take_owed_commits(client);
    if (count > 0)
        client_commit_in_bulk(client, ALL_POSITIONS, count);
}

void client_settle(Client *client)
{
    SIM_ASSERT(client->world->engine, client->skip.is_on);
    int64_t moved = 0;
    for (guint i = 0; i < client->fetcher.holdings->len; i++)
        arrivals_prefetch(&client->world->logs[fetcher_holding(&client->fetcher, i)->partition]);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Holding *holding = fetcher_holding(&client->fetcher, i);
        const int64_t end = arrivals_count(&client->world->logs[holding->partition], processed_up_to(client));
        moved += MAX(end - holding->position, 0);
        holding->position = holding->buffered_end = MAX(holding->position, end);
    }
    client->skip.owed_commits += (double)moved * client->skip.terms.commits_per_record;
    if (client->skip.terms.fate == COMMITS_REFUSED)
        client_trace_failed_commits(client, ERROR_REBALANCE_IN_PROGRESS, take_owed_commits(client));
    if (client->skip.terms.beat.period > 0)
        apply_last_beat(client);
    if (moved == 0 || !client->skip.leaves_out_commits || client->skip.terms.beat.period > 0)
        return;
    Exchange *commit = positions_commit_request(client);
    offsets_apply_skipped(coordinator_group(client), commit, client_now(client), 0);
    exchange_release(commit);
}

static void settle_unasked(void *context)
{
    Client *client = context;
    client->skip.terms.assert_assumptions(client->skip.terms.context);
    client_settle(client);
}

void client_send_skipped_commits(Client *client)
{
    SIM_ASSERT(client->world->engine, client->skip.terms.fate == COMMITS_QUEUED);
    settle_unasked(client);
    send_owed_commits(client);
}

void client_set_skipped_commits(Client *client, double per_record)
{
    client->skip.terms.commits_per_record = per_record;
}

/* The first commit may end a stall, which the trace should show. Early in a skip some positions are still
 * ahead of the time that a commit would name. Both kinds therefore list their offsets. */
bool skip_commits_by_time(const Client *client)
{
    return client->skip.has_auto_committed && processed_up_to(client) >= client->skip.began;
}

Exchange *skip_commit_request(Client *client)
{
    ClientSkip *skip = &client->skip;
    if (!skip_commits_by_time(client)) {
        skip->has_auto_committed = true;
        settle_unasked(client);
        return positions_commit_request(client);
    }
    Exchange *exchange = client_request(client, API_OFFSET_COMMIT);
    exchange->request.partitions = partition_list_ref(skip->partitions);
    exchange->request.arrived_by = processed_up_to(client);
    return exchange;
}

static void interrupt_for_coordinator(void *client)
{
    client_interrupt(client, ASSUMED_STABLE_GROUP);
}

bool client_begin_skip(Client *client, const SkipTerms *terms)
{
    ClientSkip *skip = &client->skip;
    SIM_ASSERT(client->world->engine, !skip->is_on && client->call == CALL_NONE);
    if (terms->leaves_out_commits) {
        skip->committer = (SkippingCommitter){
            .settle = settle_unasked, .interrupt = interrupt_for_coordinator, .context = client};
        if (!offsets_begin_skip(coordinator_group(client), client->membership.identity, &skip->committer))
            return false;
        skip->leaves_out_commits = true;
    }
    skip->is_on = true;
    skip->began = client_now(client);
    skip->last_beat = NEVER;
    skip->terms = *terms;
    skip->partitions = holdings_list(client);
    client->driver->fast_forward->skip_changed(client);
    return true;
}

void client_set_skip_wait(Client *client, Micros wait)
{
    client_end_rest(client, ASSUMED_NOTHING);
    client->skip.terms.wait = wait;
}

Micros skip_draw_poll_delay(Client *client)
{
    const PollDelay delay = client->skip.terms.poll_delay;
    if (random_next_uniform(&client->jitter) >= delay.chance)
        return 0;
    const Distribution rest_of_batch =
        distribution_exponential(micros_round((double)delay.mean / delay.chance));
    return distribution_next(&rest_of_batch, &client->jitter);
}

void skip_clear(Client *client)
{
    if (client->skip.leaves_out_commits)
        offsets_end_skip(coordinator_group(client), &client->skip.committer);
    partition_list_unref(client->skip.partitions);
    client->skip = (ClientSkip){0};
}

void client_end_skip(Client *client)
{
    SIM_ASSERT(client->world->engine, client->skip.is_on);
    client_end_rest(client, ASSUMED_NOTHING);
    if (client->skip.terms.fate == COMMITS_QUEUED)
        send_owed_commits(client);
    skip_clear(client);
    client->driver->fast_forward->skip_changed(client);
}

int client_broker_count(const Client *client)
{
    int count = 0;
    for (int i = 0; i < client->fetcher.busy_count; i++)
        count += client->fetcher.sources[client->fetcher.busy_brokers[i]].holdings->len > 0;
    return count;
}

Micros client_quiet_until(const Client *client)
{
    return is_in_good_standing(client) ? client->driver->fast_forward->quiet_until(client) : 0;
}

Micros client_sums_until(const Client *client)
{
    const DriverFastForward *driver = client->driver->fast_forward;
    if (driver->sums_until == NULL)
        return client_quiet_until(client);
    return reads_undisturbed(client) ? driver->sums_until(client) : 0;
}

void client_give_back(Client *client, int64_t offset)
{
    client->driver->fast_forward->give_back(client, offset);
}

Micros client_commit_round_trip(const Client *client)
{
    return 2 * client->link->latency + group_plan_write(coordinator_group(client)).delay;
}
