#include "model/broker/controller.h"

#include "model/broker/coordinator.h"
#include "model/broker/offsets.h"

#include <string.h>

#define BROKER_HEARTBEAT_INTERVAL (2 * SECOND) /* the default of broker.heartbeat.interval.ms */

static size_t leadership_size(int brokers)
{
    return sizeof(Leadership) + (size_t)brokers * (size_t)brokers * sizeof(int16_t);
}

static bool is_fenced(const Broker *broker)
{
    return !broker->up && !timer_is_set(&broker->fence);
}

/* A partition keeps its `present` leader until that is fenced, and then takes the first replica that is
 * not. A `preferred` election goes back to the first replica, if that is up. */
static int choose_leader(const Cluster *cluster, int first, int replicas, int present, bool preferred)
{
    if (preferred && cluster->brokers[first].up)
        return first;
    if (present != NO_BROKER && !is_fenced(&cluster->brokers[present]))
        return present;
    for (int i = 0; i < replicas; i++)
        if (!is_fenced(&cluster->brokers[(first + i) % cluster->spec->brokers]))
            return (first + i) % cluster->spec->brokers;
    return NO_BROKER;
}

/* Returns whether any leader moved. The old leadership is left as it was, since clients' metadata shares
 * it. */
static bool elect_leaders(Cluster *cluster, bool preferred)
{
    const int brokers = cluster->spec->brokers;
    Leadership *next = g_rc_box_dup(leadership_size(brokers), cluster->leadership);
    for (int replicas = 1; replicas <= brokers; replicas++) {
        for (int first = 0; first < brokers; first++) {
            int16_t *leader = &next->leaders[leadership_index(next, first, replicas)];
            *leader = (int16_t)choose_leader(cluster, first, replicas, *leader, preferred);
        }
    }
    const bool moved = memcmp(next, cluster->leadership, leadership_size(brokers)) != 0;
    g_rc_box_release(cluster->leadership);
    cluster->leadership = next;
    return moved;
}

/* A broker that crashed stays a leader until it is fenced, and each such broker is counted. */
static bool brokers_are_sound(const Cluster *cluster)
{
    const int brokers = cluster->spec->brokers;
    int unnoticed = 0;
    for (const Broker *broker = cluster->brokers; broker < cluster->brokers + brokers; broker++) {
        if (broker->up && timer_is_set(&broker->fence))
            return false;
        unnoticed += timer_is_set(&broker->fence);
    }
    for (int i = 0; i < brokers * brokers; i++) {
        const int leader = cluster->leadership->leaders[i];
        if (leader != NO_BROKER && is_fenced(&cluster->brokers[leader]))
            return false;
    }
    return unnoticed == cluster->unnoticed_crashes;
}

/* Watchers hear first, so every skip has ended before a group is unloaded. */
static void announce_change(Cluster *cluster)
{
    SIM_ASSERT(cluster->world->engine, brokers_are_sound(cluster));
    network_cut_writes(&cluster->network, TRACE_NOBODY);
    for (const GList *place = cluster->watchers.head; place != NULL; place = place->next) {
        const ClusterWatcher *watcher = place->data;
        watcher->changed(watcher->context);
    }
    for (int group = 0; group < cluster->world->scenario->group_count; group++)
        coordinator_follow_leader(&cluster->groups[group]);
}

/* The controller notices a crash when the broker's session runs out (KIP-631). */
static void fence(void *owner)
{
    Cluster *cluster = ((Broker *)owner)->cluster;
    cluster->unnoticed_crashes--;
    if (elect_leaders(cluster, false))
        world_trace_cluster(cluster->world, &(TraceEvent){.kind = TRACE_LEADERS_MOVED});
    announce_change(cluster);
}

/* The session runs from the broker's last heartbeat, and from 4.0 the controller looks for lapsed ones only
 * every eighth of it (QuorumController.maybeFenceStaleBrokerPeriodNs). Under jitter both phases are drawn. */
static Micros time_to_fence(const Cluster *cluster, int broker)
{
    const ClusterSpec *spec = cluster->spec;
    const Micros session = spec->settings.broker_session_timeout;
    if (!spec->has_jitter)
        return session;
    const RandomKey key =
        random_bits(random_bits(world_key(cluster->world, "controller", "jitter"), (uint64_t)broker),
                    (uint64_t)world_now(cluster->world));
    const Micros heartbeat_interval = MIN(BROKER_HEARTBEAT_INTERVAL, session / 3);
    const Micros check_interval = spec->behaviour.fences_periodically ? session / 8 : 0;
    return session + micros_round(random_uniform(key, 0) * (double)check_interval) -
           micros_round(random_uniform(key, 1) * (double)heartbeat_interval);
}

void cluster_crash_broker(Cluster *cluster, int broker)
{
    World *world = cluster->world;
    SIM_ASSERT(world->engine, cluster->brokers[broker].up);
    world_trace_cluster(world, &(TraceEvent){.kind = TRACE_BROKER_CRASHED, .broker = broker});
    cluster->brokers[broker].up = false;
    cluster->brokers[broker].crashed_at = world_now(world);
    cluster->unnoticed_crashes++;
    timer_set(world->engine, &cluster->brokers[broker].fence,
              world_now(world) + time_to_fence(cluster, broker));
    network_reset_broker(&cluster->network, broker);
    announce_change(cluster);
}

/* A controlled shutdown hands over first, so parked requests still get their NOT_COORDINATOR. */
void cluster_stop_broker(Cluster *cluster, int broker)
{
    SIM_ASSERT(cluster->world->engine, cluster->brokers[broker].up);
    world_trace_cluster(cluster->world, &(TraceEvent){.kind = TRACE_BROKER_STOPPED, .broker = broker});
    cluster->brokers[broker].up = false;
    elect_leaders(cluster, false);
    announce_change(cluster);
    network_reset_broker(&cluster->network, broker);
}

void cluster_start_broker(Cluster *cluster, int broker)
{
    World *world = cluster->world;
    Broker *started = &cluster->brokers[broker];
    SIM_ASSERT(world->engine, !started->up);
    if (timer_is_set(&started->fence)) {
        timer_cancel(world->engine, &started->fence);
        fence(started);
    }
    world_trace_cluster(world, &(TraceEvent){.kind = TRACE_BROKER_STARTED, .broker = broker});
    started->up = true;
    elect_leaders(cluster, false);
    announce_change(cluster);
    if (cluster->spec->settings.rebalances_leaders) {
        Micros interval = cluster->spec->settings.leader_check_seconds * SECOND;
        timer_set(world->engine, &cluster->leader_check, micros_align_up(world_now(world) + 1, 0, interval));
    }
}

void cluster_elect_preferred_leaders(Cluster *cluster)
{
    if (!elect_leaders(cluster, true))
        return;
    world_trace_cluster(cluster->world, &(TraceEvent){.kind = TRACE_LEADERS_MOVED});
    announce_change(cluster);
}

static void check_leaders(void *cluster)
{
    cluster_elect_preferred_leaders(cluster);
}

void cluster_settle(Cluster *cluster)
{
    for (int group = 0; group < cluster->world->scenario->group_count; group++)
        offsets_resolve(&cluster->groups[group]);
}

static bool is_up(void *context, int broker)
{
    return ((const Cluster *)context)->brokers[broker].up;
}

static void serve(void *context, Exchange *exchange)
{
    Cluster *cluster = context;
    if (exchange->request.api != API_METADATA) {
        coordinator_serve(&cluster->groups[exchange->request.group], exchange);
        return;
    }
    exchange->reply.leadership = g_rc_box_acquire(cluster->leadership);
    exchange->reply.topics_as_of = world_now(cluster->world);
    exchange_reply(exchange, ERROR_NONE);
}

Cluster *cluster_new(World *world)
{
    const Scenario *scenario = world->scenario;
    const int brokers = scenario->cluster.brokers;
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){.world = world,
                         .spec = &scenario->cluster,
                         .brokers = g_new0(Broker, (size_t)brokers),
                         .leadership = g_rc_box_alloc0(leadership_size(brokers)),
                         .groups = g_new0(Group, (size_t)scenario->group_count),
                         .committed = g_new(int64_t, (size_t)scenario->group_partition_count),
                         .timed_commits = g_new0(TimedCommit, (size_t)scenario->consumer_count)};
    network_init(&cluster->network, world, (Server){cluster, is_up, serve});
    timer_init(&cluster->leader_check, check_leaders, cluster, NULL);
    for (int i = 0; i < brokers; i++) {
        cluster->brokers[i] = (Broker){.cluster = cluster, .up = true};
        timer_init(&cluster->brokers[i].fence, fence, &cluster->brokers[i], NULL);
    }
    cluster->leadership->brokers = brokers;
    elect_leaders(cluster, true);
    for (int group = 0; group < scenario->group_count; group++)
        coordinator_init(&cluster->groups[group], cluster, group);
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    for (int group = 0; group < cluster->world->scenario->group_count; group++)
        coordinator_clear(&cluster->groups[group]);
    network_clear(&cluster->network);
    g_rc_box_release(cluster->leadership);
    g_free(cluster->groups);
    g_free(cluster->committed);
    g_free(cluster->timed_commits);
    g_free(cluster->brokers);
    g_free(cluster);
}
