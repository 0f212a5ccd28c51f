#include "model/broker/coordinator.h"

#include "kafka/java_hash.h"
#include "model/broker/classic/classic.h"
#include "model/broker/kip848/kip848.h"
#include "model/broker/offsets.h"

static void finish_loading(void *owner)
{
    Group *group = owner;
    SIM_ASSERT(group->world->engine, group->host != NO_BROKER && group->cluster->brokers[group->host].up);
    if (group->kip848->active)
        kip848_load(group->kip848);
    else
        classic_load(group->classic);
}

void coordinator_init(Group *group, Cluster *cluster, int number)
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
    group->classic = classic_new(group);
    group->kip848 = kip848_new(group);
    offsets_init(group);
}

void coordinator_clear(Group *group)
{
    offsets_clear(group);
    kip848_free(group->kip848);
    classic_free(group->classic);
}

void coordinator_follow_leader(Group *group)
{
    const Cluster *cluster = group->cluster;
    int host = group_coordinator(group);
    if (host != NO_BROKER && !cluster->brokers[host].up)
        host = NO_BROKER;
    if (host == group->host)
        return;
    if (group->host != NO_BROKER) {
        SIM_ASSERT(group->world->engine, group->skipping_committers.length == 0);
        timer_cancel(group->world->engine, &group->load);
        group_trace(
            group,
            &(TraceEvent){.kind = TRACE_GROUP_UNLOADED, .consumer = TRACE_NOBODY, .broker = group->host});
        classic_unload(group->classic, ERROR_NOT_COORDINATOR);
        kip848_unload(group->kip848);
    }
    group->host = host;
    if (host != NO_BROKER)
        timer_set(group->world->engine, &group->load,
                  world_now(group->world) + cluster->spec->coordinator_load);
}

/* While a group is being loaded, a heartbeat is told that all is well, a sync is told to join again, and
 * any other request is told to retry (GroupCoordinator.validateGroupStatus and its callers). */
static KafkaError reply_while_loading(Api api)
{
    if (api == API_HEARTBEAT)
        return ERROR_NONE;
    return api == API_SYNC_GROUP ? ERROR_REBALANCE_IN_PROGRESS : ERROR_COORDINATOR_LOAD_IN_PROGRESS;
}

void coordinator_serve(Group *group, Exchange *exchange)
{
    const Api api = exchange->request.api;
    group->cluster->served_at = world_now(group->world);
    if (api == API_FIND_COORDINATOR) {
        exchange->reply.coordinator = group_coordinator(group);
        exchange_reply(exchange, exchange->reply.coordinator == NO_BROKER ? ERROR_COORDINATOR_NOT_AVAILABLE
                                                                          : ERROR_NONE);
    } else if (exchange->broker != group->host) {
        exchange_reply(exchange, ERROR_NOT_COORDINATOR);
    } else if (timer_is_set(&group->load)) {
        exchange_reply(exchange, reply_while_loading(api));
    } else if (api == API_OFFSET_COMMIT) {
        offsets_commit(group, exchange);
    } else if (api == API_OFFSET_FETCH) {
        offsets_fetch(group, exchange);
    } else if (api == API_CONSUMER_GROUP_HEARTBEAT || group->kip848->active) {
        kip848_serve(group->kip848, exchange);
    } else {
        classic_serve(group->classic, exchange);
    }
}
