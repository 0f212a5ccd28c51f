#include "model/broker/offsets.h"

#include "model/broker/classic/session.h"
#include "model/broker/kip848/requests.h"
#include "model/broker/resting.h"

static int64_t *committed(const Group *group, int partition)
{
    return &group->cluster
                ->committed[scenario_group_partition(group->world->scenario, group->number, partition)];
}

void offsets_init(Group *group)
{
    const Scenario *scenario = group->world->scenario;
    const TopicSet *topics = &scenario->groups[group->number].topics;
    for (int i = 0; i < topics->count; i++) {
        const TopicSpec *topic = &scenario->topics[topics->topics[i]];
        for (int n = 0; n < traffic_most_partitions(&topic->traffic); n++)
            *committed(group, topic->first_partition + n) =
                topic->traffic.backlog > 0 && n < topic->traffic.sizes[0].partitions ? 0 : NO_OFFSET;
    }
}

void offsets_clear(Group *group)
{
    for (const GList *place = group->timed_commits.head; place != NULL; place = place->next)
        partition_list_unref(((TimedCommit *)place->data)->partitions);
}

int64_t offsets_committed(const Group *group, int partition)
{
    return *committed(group, partition);
}

/* Neither ownership nor direction is checked: the last write wins (GroupCoordinator.doCommitOffsets). */
static void write_offsets(Group *group, TraceEvent *commit)
{
    const World *world = group->world;
    for (int i = 0; i < commit->offset_count; i++) {
        const PartitionOffset *given = &commit->offsets[i];
        SIM_ASSERT(world->engine, given->offset >= 0);
        SIM_ASSERT_COSTLY(world->engine,
                          given->offset <= arrivals_count(&world->logs[given->partition], world_now(world)));
        *committed(group, given->partition) = given->offset;
    }
    commit->kind = TRACE_COMMITTED;
    group_trace(group, commit);
}

static void resolve(TimedCommit *timed)
{
    Group *group = timed->group;
    g_autoptr(PartitionList) partitions = g_steal_pointer(&timed->partitions);
    g_autofree PartitionOffset *offsets = g_new(PartitionOffset, (size_t)partitions->count);
    for (int i = 0; i < partitions->count; i++)
        offsets[i] = (PartitionOffset){
            partitions->ids[i], arrivals_count(&group->world->logs[partitions->ids[i]], timed->arrived_by)};
    g_queue_unlink(&group->timed_commits, &timed->place);
    write_offsets(group, &(TraceEvent){.consumer = (int)(timed - group->cluster->timed_commits),
                                       .cause = CAUSE_FAST_FORWARD,
                                       .since = timed->stored_at,
                                       .spacing = timed->gap,
                                       .offset_count = partitions->count,
                                       .offsets = offsets});
}

void offsets_resolve(Group *group)
{
    resting_settle_all(group);
    while (group->timed_commits.head != NULL)
        resolve(group->timed_commits.head->data);
}

void offsets_store_timed(Group *group, int consumer, const TimedCommit *commit)
{
    TimedCommit *timed = &group->cluster->timed_commits[consumer];
    SIM_ASSERT(group->world->engine, commit->arrived_by <= world_now(group->world));
    if (timed->partitions != NULL && timed->partitions != commit->partitions)
        resolve(timed);
    timed->arrived_by = commit->arrived_by;
    timed->gap = commit->gap;
    timed->stored_at = commit->stored_at;
    if (timed->partitions != NULL)
        return;
    timed->partitions = partition_list_ref(commit->partitions);
    timed->group = group;
    timed->place = (GList){.data = timed};
    g_queue_push_tail_link(&group->timed_commits, &timed->place);
}

/* `event` has the `cause`, `since` and `spacing` of a commit that lists its offsets. */
static void store(Group *group, const Exchange *commit, TraceEvent *event)
{
    const Request *request = &commit->request;
    const Micros now = world_now(group->world);
    TimedCommit *timed = &group->cluster->timed_commits[request->consumer];
    if (request->partitions != NULL) {
        offsets_store_timed(group, request->consumer,
                            &(TimedCommit){.partitions = request->partitions,
                                           .arrived_by = request->arrived_by,
                                           .stored_at = now,
                                           .gap = now - timed->stored_at});
        return;
    }
    if (timed->partitions != NULL)
        resolve(timed);
    timed->stored_at = now;
    event->consumer = request->consumer;
    event->offset_count = commit->offset_count;
    event->offsets = commit->offsets;
    write_offsets(group, event);
}

static bool moves_an_offset_back(const Group *group, const Exchange *commit)
{
    for (int i = 0; i < commit->offset_count; i++)
        if (commit->offsets[i].offset < *committed(group, commit->offsets[i].partition))
            return true;
    return false;
}

/* An idle member's next commit would put such an offset right again, so it must be sent. */
static void end_commit(Group *group, Exchange *exchange, KafkaError error)
{
    if (error == ERROR_NONE && group->resting_members.length > 0 && moves_an_offset_back(group, exchange))
        resting_wake_all(group);
    if (error == ERROR_NONE)
        store(group, exchange, &(TraceEvent){.since = world_now(group->world)});
    exchange_reply(exchange, error);
}

static KafkaError write_outcome(const Group *group, const Exchange *exchange)
{
    return group->host == exchange->broker ? exchange->reply.error : ERROR_NOT_COORDINATOR;
}

/* Commits that are folded into one exchange are admitted and written one after another, and its offsets are
 * stored with the last. An error stands for all that are left. */
static void finish_write(void *owner)
{
    Exchange *exchange = owner;
    Cluster *cluster = exchange->network->server.context;
    Group *group = &cluster->groups[exchange->request.group];
    const KafkaError error = write_outcome(group, exchange);
    cluster->served_at = world_now(group->world);
    if (error == ERROR_NONE && exchange->folded > 0) {
        exchange->folded--;
        if (group_is_loaded(group))
            offsets_commit(group, exchange);
        else
            exchange_reply(exchange, ERROR_COORDINATOR_LOAD_IN_PROGRESS);
        return;
    }
    end_commit(group, exchange, error);
}

void offsets_resume_write(Exchange *commit, Micros delay)
{
    exchange_delay(commit, delay, finish_write);
}

static KafkaError admit(Group *group, const Exchange *commit)
{
    return group->kip848->active ? kip848_admit_commit(group->kip848, commit)
                                 : classic_admit_commit(group->classic, commit->request.identity);
}

/* A run that the client's close has cut short has renewed the session up to then. */
static void finish_run_of_writes(void *owner)
{
    Exchange *exchange = owner;
    const Cluster *cluster = exchange->network->server.context;
    Group *group = &cluster->groups[exchange->request.group];
    exchange_end_writes(exchange);
    if (exchange->folded == 0 && group->host == exchange->broker && group_is_loaded(group))
        admit(group, exchange);
    finish_write(exchange);
}

/* Only the first of them renews the session, so they must take far less than any session does. */
static int64_t writes_in_run(const Group *group, const Exchange *commit, Micros write)
{
    if (commit->folded < 2 || group->world->exact || group->cluster->unnoticed_crashes > 0)
        return 1;
    const Micros longest = MIN(group->cluster->spec->settings.min_session_timeout / 4, 2 * SECOND);
    return MIN(commit->folded, longest / write);
}

void offsets_commit(Group *group, Exchange *exchange)
{
    KafkaError error = admit(group, exchange);
    if (error != ERROR_NONE) {
        exchange_reply(exchange, error);
        return;
    }
    const WritePlan write = group_plan_write(group);
    exchange->reply.error = write.times_out ? ERROR_COORDINATOR_NOT_AVAILABLE : ERROR_NONE;
    const int64_t writes =
        write.delay > 0 && !write.times_out ? writes_in_run(group, exchange, write.delay) : 1;
    if (writes > 1) {
        exchange_begin_writes(exchange, writes, write.delay, finish_run_of_writes);
    } else if (write.delay > 0) {
        exchange_delay(exchange, write.delay, finish_write);
    } else {
        exchange->folded = 0;
        end_commit(group, exchange, write_outcome(group, exchange));
    }
}

void offsets_settle(Group *group)
{
    offsets_resolve(group);
    for (const GList *place = group->skipping_committers.head; place != NULL; place = place->next) {
        const SkippingCommitter *committer = place->data;
        committer->settle(committer->context);
    }
}

/* The offsets are served to anybody, member or not, in any state of the group. */
void offsets_fetch(Group *group, Exchange *exchange)
{
    offsets_settle(group);
    for (int i = 0; i < exchange->offset_count; i++)
        exchange->offsets[i].offset = *committed(group, exchange->offsets[i].partition);
    exchange_reply(exchange, ERROR_NONE);
}

bool offsets_is_stable_member(const Group *group, Identity identity)
{
    return group->kip848->active ? kip848_is_stable_member(group->kip848, identity)
                                 : classic_is_stable_member(group->classic, identity);
}

bool offsets_accepts_commits(const Group *group, Identity identity)
{
    return group->kip848->active ? kip848_is_stable_member(group->kip848, identity)
                                 : classic_accepts_commits(group->classic, identity);
}

bool offsets_begin_skip(Group *group, Identity identity, SkippingCommitter *committer)
{
    if (!offsets_accepts_commits(group, identity) || group->cluster->unnoticed_crashes > 0)
        return false;
    committer->place = (GList){.data = committer};
    g_queue_push_tail_link(&group->skipping_committers, &committer->place);
    return true;
}

void offsets_apply_skipped(Group *group, const Exchange *commit, Micros at, Micros spacing)
{
    KafkaError error = admit(group, commit);
    SIM_ASSERT(group->world->engine, error == ERROR_NONE);
    store(group, commit, &(TraceEvent){.cause = CAUSE_FAST_FORWARD, .since = at, .spacing = spacing});
}

void offsets_end_skip(Group *group, SkippingCommitter *committer)
{
    SIM_ASSERT(group->world->engine, group->skipping_committers.length > 0);
    g_queue_unlink(&group->skipping_committers, &committer->place);
}
