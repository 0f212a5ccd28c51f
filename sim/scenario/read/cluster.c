#include "scenario/read/cluster.h"

#include "scenario/read/config.h"
#include "scenario/read/targets.h"
#include "scenario/scenario_limits.h"

#include <string.h>

static void note_newest_broker(const Node *place, const ConsumerSpec *spec, Target target, void *context)
{
    (void)place;
    (void)target;
    Release *newest = context;
    *newest = release_older(*newest, release_default_broker(spec->release));
}

static void check_records_fit(const Node *config, const ConsumerSpec *spec)
{
    const Scenario *scenario = config->reader->scenario;
    if (!spec->behaviour.fetch_limit_is_hard && !scenario->cluster.behaviour.fetch_limit_is_hard)
        return;
    for (int i = 0; i < spec->topics.count; i++) {
        const TopicSpec *topic = &scenario->topics[spec->topics.topics[i]];
        char size[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_dtostr(size, sizeof size, (double)topic->record_bytes);
        if (topic->record_bytes > spec->settings.partition_fetch_bytes)
            node_reject(
                MEMBER(config, "max.partition.fetch.bytes"),
                (Remedy){.setting = MEMBER(config, "max.partition.fetch.bytes"), .value = size},
                "it is below the record_bytes of \"%s\", and with a client or broker before 0.10.1 every "
                "poll would then throw RecordTooLargeException",
                topic->name);
    }
}

static void check_served(const Node *place, const ConsumerSpec *spec, Target target, void *context)
{
    (void)target;
    const ClusterSpec *cluster = context;
    const Node config = node_member(place, "config");
    GError *error = NULL;
    release_check_pair(spec->release, cluster->release, &error);
    const Text served = release_name(release_served_by_all(spec->release));
    node_adopt_rejection(MEMBER(place, "client"), (Remedy){MEMBER(place, "client"), served.text, NULL, true},
                         &error);
    if (spec->settings.group_protocol == PROTOCOL_CONSUMER && !cluster->behaviour.has_consumer_protocol)
        node_reject(MEMBER(&config, "group.protocol"),
                    (Remedy){.setting = MEMBER(&config, "group.protocol"), .by_broker = true},
                    "the consumer protocol needs broker 4.0.0 or later, not %s",
                    release_name(cluster->release).text);
    check_records_fit(&config, spec);
    if (spec->settings.instance_id != NULL && !cluster->behaviour.has_static_members)
        node_reject(MEMBER(&config, "group.instance.id"),
                    (Remedy){.setting = MEMBER(&config, "group.instance.id"), .by_broker = true},
                    "broker %s has no static members; they came with 2.3.0",
                    release_name(cluster->release).text);
}

static bool read_jitter(const Node *node)
{
    const char *text = node_text(node, "0");
    const bool is_typical = strcmp(text, "typical") == 0;
    if (!is_typical && strcmp(text, "0") != 0)
        node_refuse(node, "\"%.40s\" is no jitter; write typical, or 0 for none", text);
    return is_typical;
}

void read_cluster(const Node *node)
{
    Scenario *scenario = node->reader->scenario;
    ClusterSpec *cluster = &scenario->cluster;
    Release serves_all = release_newest_known();
    visit_consumer_specs(node->parent, note_newest_broker, &serves_all);
    node_is_object(node, CLUSTER_FIELDS);
    cluster->brokers = (int)node_integer(MEMBER(node, "brokers"));
    cluster->release = release_of_brokers(node_release(MEMBER(node, "version"), serves_all));
    cluster->behaviour = behaviour_of_broker(cluster->release);
    cluster->latency = node_duration(MEMBER(node, "latency"));
    cluster->has_jitter = read_jitter(MEMBER(node, "jitter"));
    cluster->coordinator_load = node_duration(MEMBER(node, "coordinator_load"));
    const Node config = node_member(node, "config");
    const Node interval = node_member(&config, "group.consumer.heartbeat.interval.ms");
    /* A client that is named here is refused further down; until then it must not choose the table. */
    read_settings(&config, cluster->release.family == NULL ? cluster->release : release_newest_known(),
                  &cluster->settings);
    if (cluster->settings.consumer_heartbeat_interval >= cluster->settings.consumer_session_timeout)
        node_reject(&config,
                    (Remedy){.setting = interval.json != NULL
                                            ? &interval
                                            : MEMBER(&config, "group.consumer.session.timeout.ms"),
                             .by_broker = true},
                    "group.consumer.heartbeat.interval.ms must be below group.consumer.session.timeout.ms");
    visit_consumer_specs(node->parent, check_served, cluster);

    const Node events = node_member(node->parent, "events");
    for (int i = 0; i < scenario->event_count; i++) {
        const Node place = {.reader = node->reader, .parent = &events, .index = scenario->events[i].number};
        if (scenario->events[i].broker >= cluster->brokers)
            node_refuse(MEMBER(&place, "broker"), "there is no broker %d; the highest is %d",
                        scenario->events[i].broker, cluster->brokers - 1);
    }
}
