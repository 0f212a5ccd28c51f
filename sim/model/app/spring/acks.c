/* Acknowledgements, and their commits. Under the manual modes the listener acknowledges as its last act. */
#include "model/app/spring/container.h"

static bool counts_acks(const SpringSpec *spec)
{
    return spec->ack_mode == ACK_COUNT || spec->ack_mode == ACK_COUNT_TIME;
}

CommitPolicy acks_policy(const ConsumerSpec *spec)
{
    const SpringSpec *spring = &spec->framework.spring;
    const SpringBehaviour behaviour = spring_behaviour(&spec->framework);
    const bool counts_to_one = counts_acks(spring) && spring->ack_count == 1;
    CommitPolicy policy = {.waits = commit_policy_of(spec).waits};
    if (spec->settings.auto_commit)
        return policy;
    if (spring->ack_mode == ACK_TIME || (counts_acks(spring) && !counts_to_one)) {
        const bool goes_by_time = spring->ack_mode == ACK_TIME ||
                                  (spring->ack_mode == ACK_COUNT_TIME && !behaviour.count_time_ignores_time);
        policy.records_apart = counts_acks(spring) ? spring->ack_count : 0;
        policy.time_apart = goes_by_time ? MAX(spring->ack_time, 1) : 0;
        return policy;
    }
    policy.after_record = spring->listener_type == LISTENER_SINGLE &&
                          (spring->ack_mode == ACK_RECORD || spring->ack_mode == ACK_MANUAL_IMMEDIATE ||
                           (counts_to_one && behaviour.checks_acks_after_each_record));
    policy.after_batch = !policy.after_record;
    return policy;
}

void acks_init(Acks *acks, Micros now)
{
    *acks = (Acks){.pending = g_array_new(FALSE, FALSE, sizeof(PartitionOffset)),
                   .sent = g_array_new(FALSE, FALSE, sizeof(PartitionOffset)),
                   .kept = g_array_new(FALSE, FALSE, sizeof(PartitionOffset)),
                   .phase = {.last_commit = now}};
}

void acks_clear(Acks *acks)
{
    g_array_unref(acks->pending);
    g_array_unref(acks->sent);
    g_array_unref(acks->kept);
}

static PartitionOffset *entry_at(const GArray *offsets, guint place)
{
    return &g_array_index(offsets, PartitionOffset, place);
}

/* Whether the partition has an entry. `place` is where that is, or would be. */
static bool find_entry(const GArray *offsets, int partition, guint *place)
{
    *place = 0;
    for (guint high = offsets->len; *place < high;) {
        const guint middle = *place + (high - *place) / 2;
        if (entry_at(offsets, middle)->partition < partition)
            *place = middle + 1;
        else
            high = middle;
    }
    return *place < offsets->len && entry_at(offsets, *place)->partition == partition;
}

static void raise_entry(GArray *offsets, PartitionOffset next)
{
    guint place = 0;
    if (find_entry(offsets, next.partition, &place))
        entry_at(offsets, place)->offset = MAX(entry_at(offsets, place)->offset, next.offset);
    else
        g_array_insert_val(offsets, place, next);
}

static OffsetList as_list(const GArray *offsets)
{
    return (OffsetList){(int)offsets->len, (const void *)offsets->data};
}

void acks_add(Container *container, PartitionOffset next, int64_t count)
{
    Acks *acks = &container->acks;
    const int64_t limit = container->commits.records_apart;
    if (container->app->spec->settings.auto_commit)
        return;
    raise_entry(acks->pending, next);
    acks->phase.records_since += count;
    const bool passes_limit = count > 1 && limit > 0 && acks->phase.records_since > limit;
    acks->surplus = passes_limit ? acks->phase.records_since % limit : 0;
}

/* Spring reads its clock, which has whole milliseconds, before the commit (timedAcks). So the next commit is
 * due at once after one that was blocked for long. */
static void start_new_phase(Container *container)
{
    Acks *acks = &container->acks;
    acks->phase =
        (CommitPhase){.last_commit = MIN(world_now(container->app->world), acks->commit_began + MILLISECOND),
                      .records_since = acks->surplus};
    acks->surplus = 0;
}

/* A commit that a rebalance turns away throws nothing, and is kept for later (doCommitSync). Any other
 * failure drops its offsets. */
void acks_committed(void *loop, KafkaError error)
{
    Container *container = loop;
    Acks *acks = &container->acks;
    const bool is_kept = error == ERROR_REBALANCE_IN_PROGRESS;
    for (guint i = 0, place = 0; i < acks->sent->len && (is_kept || error == ERROR_NONE); i++) {
        if (find_entry(acks->kept, entry_at(acks->sent, i)->partition, &place))
            g_array_remove_index(acks->kept, place);
        if (is_kept)
            raise_entry(acks->kept, *entry_at(acks->sent, i));
    }
    g_array_set_size(acks->sent, 0);
    if (acks->starts_new_phase && (is_kept || error == ERROR_NONE))
        start_new_phase(container);
    acks->then(container, is_kept ? ERROR_NONE : error);
}

/* Commits all of `*offsets`, which it leaves empty. */
static void send_offsets(Container *container, GArray **offsets, AfterCommit then)
{
    Acks *acks = &container->acks;
    GArray *empty = acks->sent;
    SIM_ASSERT(container->app->world->engine, empty->len == 0);
    acks->sent = *offsets;
    *offsets = empty;
    acks->starts_new_phase = offsets == &acks->pending;
    acks->commit_began = world_now(container->app->world);
    acks->then = then;
    if (acks->sent->len > 0 && container->commits.waits) {
        client_commit_sync(container->app->client, as_list(acks->sent));
        return;
    }
    if (acks->sent->len > 0)
        client_commit_async(container->app->client, as_list(acks->sent));
    acks_committed(container, ERROR_NONE);
}

void acks_commit(Container *container, AfterCommit then)
{
    send_offsets(container, &container->acks.pending, then);
}

/* Spring wants more than ack-time to have passed, which on a real clock holds after a poll of that length. */
static bool is_commit_due(const Container *container)
{
    const CommitPolicy *commits = &container->commits;
    const CommitPhase phase = container->acks.phase;
    return commits->after_batch || commits->after_record ||
           (commits->records_apart > 0 && phase.records_since >= commits->records_apart) ||
           (commits->time_apart > 0 &&
            world_now(container->app->world) - phase.last_commit >= commits->time_apart);
}

void acks_commit_if_due(Container *container, AfterCommit then)
{
    if (is_commit_due(container))
        acks_commit(container, then);
    else
        then(container, ERROR_NONE);
}

static void forget_kept_of_others(Container *container)
{
    GArray *kept = container->acks.kept;
    for (guint i = kept->len; i > 0; i--)
        if (!client_holds(container->app->client, entry_at(kept, i - 1)->partition))
            g_array_remove_index(kept, i - 1);
}

void acks_commit_kept(Container *container, AfterCommit then)
{
    forget_kept_of_others(container);
    if (container->acks.kept->len > 0)
        send_offsets(container, &container->acks.kept, then);
    else
        then(container, ERROR_NONE);
}

/* A failure of this commit is only logged (onPartitionsRevoked). */
void acks_commit_in_callback(Container *container)
{
    Acks *acks = &container->acks;
    if (is_commit_due(container))
        acks->phase = (CommitPhase){.last_commit = world_now(container->app->world)};
    if (container->behaviour.retries_kept_commits_on_revoke) {
        forget_kept_of_others(container);
        for (guint i = 0; i < acks->kept->len; i++)
            raise_entry(acks->pending, *entry_at(acks->kept, i));
        g_array_set_size(acks->kept, 0);
    }
    client_commit_in_callback(container->app->client, as_list(acks->pending), container->commits.waits);
    g_array_set_size(acks->pending, 0);
}

CommitPhase acks_commit_phase(const void *loop)
{
    const Container *container = loop;
    return container->acks.phase;
}

void acks_skip_ended(void *loop, CommitPhase phase)
{
    Container *container = loop;
    const Client *client = container->app->client;
    if (container->commits.records_apart == 0 && container->commits.time_apart == 0)
        return;
    container->acks.phase = phase;
    for (int i = 0; i < client_partition_count(client); i++)
        acks_add(container, client_position(client, i), 0);
}

void acks_skip_was_refused(void *loop)
{
    Container *container = loop;
    const Client *client = container->app->client;
    for (int i = 0; i < client_partition_count(client) && container->commits.waits; i++)
        raise_entry(container->acks.kept, client_position(client, i));
}
