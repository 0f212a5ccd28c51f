#include "model/broker/group.h"

#include "kafka/java_hash.h"
#include "scenario/in_force.h"

void group_trace(const Group *group, TraceEvent *event)
{
    event->group = group->number;
    world_trace(group->world, event);
}

void group_trace_rebalance(const Group *group, Trigger trigger)
{
    group_trace(group, &(TraceEvent){.kind = TRACE_REBALANCE_BEGAN,
                                     .consumer = trigger.consumer,
                                     .cause = trigger.cause,
                                     .reason = trigger.reason});
}

void group_trace_share(const Group *group, int consumer, int generation, const PartitionList *partitions)
{
    group_trace(group, &(TraceEvent){.kind = TRACE_SHARE,
                                     .consumer = consumer,
                                     .generation = generation,
                                     .partitions = partitions});
}

void group_note_removal(Group *group, int consumer, TraceCause cause, Micros timeout)
{
    offsets_interrupt_deferred(group);
    group_trace(
        group,
        &(TraceEvent){.kind = TRACE_MEMBER_REMOVED, .consumer = consumer, .cause = cause, .length = timeout});
}

void group_note_replacement(Group *group, int consumer)
{
    offsets_interrupt_deferred(group);
    group_trace(group, &(TraceEvent){.kind = TRACE_MEMBER_REPLACED, .consumer = consumer});
}

bool group_allows_session(const Group *group, Micros session_timeout)
{
    const BrokerSettings *settings = &group->cluster->spec->settings;
    return settings->min_session_timeout <= session_timeout &&
           session_timeout <= settings->max_session_timeout;
}

int group_coordinator(const Group *group)
{
    const Cluster *cluster = group->cluster;
    return leadership_leader(cluster->leadership, group->offsets_partition,
                             cluster->spec->settings.offsets_replicas);
}

static void finish_loading(void *owner)
{
    Group *group = owner;
    if (group->kip848.active)
        kip848_load(&group->kip848);
    else
        classic_load(&group->classic);
}

void group_init(Group *group, Cluster *cluster, int number)
{
    const char *name = cluster->world->scenario->groups[number].name;
    *group =
        (Group){.cluster = cluster,
                .world = cluster->world,
                .number = number,
                .key = world_key(cluster->world, name, "member ids"),
                .offsets_partition = offsets_partition_of(name, cluster->spec->settings.offsets_partitions)};
    group->host = group_coordinator(group);
    timer_init(&group->load, finish_loading, group, NULL);
    classic_init(&group->classic, group);
    kip848_init(&group->kip848, group);
    offsets_init(group);
}

void group_clear(Group *group)
{
    for (const GList *place = group->timed_commits.head; place != NULL; place = place->next)
        partition_list_unref(((TimedCommit *)place->data)->partitions);
    kip848_clear(&group->kip848);
    classic_clear(&group->classic);
}

void group_follow_leader(Group *group)
{
    const Cluster *cluster = group->cluster;
    int host = group_coordinator(group);
    if (host != NO_BROKER && !cluster->brokers[host].up)
        host = NO_BROKER;
    if (host == group->host)
        return;
    if (group->host != NO_BROKER) {
        offsets_interrupt_deferred(group);
        timer_cancel(group->world->engine, &group->load);
        group_trace(
            group,
            &(TraceEvent){.kind = TRACE_GROUP_UNLOADED, .consumer = TRACE_NOBODY, .broker = group->host});
        classic_unload(&group->classic, ERROR_NOT_COORDINATOR);
        kip848_unload(&group->kip848);
    }
    group->host = host;
    if (host != NO_BROKER)
        timer_set(group->world->engine, &group->load,
                  world_now(group->world) + cluster->spec->coordinator_load);
}

WritePlan group_plan_write(const Group *group)
{
    const BrokerSettings *settings = &group->cluster->spec->settings;
    const Stall stall = cluster_stall(group->cluster, group->offsets_partition, settings->offsets_replicas);
    Micros delay = scenario_commit_write(group->world->scenario);
    if (stall.since != NEVER)
        delay += stall.until - world_now(group->world);
    return (WritePlan){MIN(delay, settings->offsets_commit_timeout),
                       delay > settings->offsets_commit_timeout};
}

/* GroupCoordinator.validateGroupStatus, and what each handler makes of a load in progress. */
static KafkaError reply_while_loading(Api api)
{
    if (api == API_HEARTBEAT)
        return ERROR_NONE;
    return api == API_SYNC_GROUP ? ERROR_REBALANCE_IN_PROGRESS : ERROR_COORDINATOR_LOAD_IN_PROGRESS;
}

void group_serve(Group *group, Exchange *exchange)
{
    const Api api = exchange->request.api;
    if (api == API_FIND_COORDINATOR) {
        exchange->reply.coordinator = group_coordinator(group);
        exchange_reply(exchange, exchange->reply.coordinator == NO_BROKER ? ERROR_COORDINATOR_NOT_AVAILABLE
                                                                          : ERROR_NONE);
    } else if (exchange->broker != group->host) {
        exchange_reply(exchange, ERROR_NOT_COORDINATOR);
    } else if (timer_is_set(&group->load)) {
        exchange_reply(exchange, reply_while_loading(api));
    } else if (api == API_CONSUMER_GROUP_HEARTBEAT) {
        kip848_heartbeat(&group->kip848, exchange);
    } else if (api == API_OFFSET_COMMIT) {
        offsets_commit(group, exchange);
    } else if (api == API_OFFSET_FETCH) {
        offsets_fetch(group, exchange);
    } else if (group->kip848.active) {
        migration_serve_classic(&group->kip848, exchange);
    } else if (api == API_HEARTBEAT) {
        classic_heartbeat(&group->classic, exchange);
    } else if (api == API_JOIN_GROUP) {
        classic_join(&group->classic, exchange);
    } else if (api == API_SYNC_GROUP) {
        classic_sync(&group->classic, exchange);
    } else {
        SIM_ASSERT(group->world->engine, api == API_LEAVE_GROUP);
        classic_leave(&group->classic, exchange);
    }
}
