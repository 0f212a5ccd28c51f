#include "scenario/in_force.h"

Micros spec_session(const Scenario *scenario, const ConsumerSpec *spec)
{
    return spec->settings.group_protocol == PROTOCOL_CONSUMER
               ? scenario->cluster.settings.consumer_session_timeout
               : spec->settings.session_timeout;
}

Micros spec_heartbeat(const Scenario *scenario, const ConsumerSpec *spec)
{
    return spec->settings.group_protocol == PROTOCOL_CONSUMER
               ? scenario->cluster.settings.consumer_heartbeat_interval
               : spec->settings.heartbeat_interval;
}

Micros spec_poll_limit(const ConsumerSpec *spec)
{
    return spec->behaviour.has_heartbeat_thread ? spec->settings.max_poll_interval
                                                : spec->settings.session_timeout;
}

const char *spec_poll_limit_key(const ConsumerSpec *spec)
{
    const ClientBehaviour *behaviour = &spec->behaviour;
    return settings_name_of(spec->release.family->settings,
                            !behaviour->has_heartbeat_thread ? CLIENT_FIELD(session_timeout)
                            : behaviour->has_no_poll_timeout ? CLIENT_FIELD(rebalance_timeout)
                                                             : CLIENT_FIELD(max_poll_interval));
}

Micros spec_rejoin_limit(const ConsumerSpec *spec)
{
    return spec->settings.rebalance_timeout > 0 ? spec->settings.rebalance_timeout : spec_poll_limit(spec);
}

const char *spec_rejoin_limit_key(const ConsumerSpec *spec)
{
    const char *own = settings_name_of(spec->release.family->settings, CLIENT_FIELD(rebalance_timeout));
    return own != NULL ? own : spec_poll_limit_key(spec);
}

Micros spec_commit_interval(const ConsumerSpec *spec)
{
    const FrameworkSpec *framework = &spec->framework;
    if (spec->commit == COMMIT_AUTO)
        return spec->settings.auto_commit_interval;
    if (framework->kind == FRAMEWORK_CONNECT)
        return framework->connect.flush_interval;
    const bool is_timed =
        framework->spring.ack_mode == ACK_TIME || framework->spring.ack_mode == ACK_COUNT_TIME;
    return is_timed ? framework->spring.ack_time : 0;
}

Micros spec_topic_refresh(const ConsumerSpec *spec)
{
    return spec->behaviour.has_topic_refresh_interval ? spec->settings.topic_refresh_interval
                                                      : spec->settings.metadata_max_age;
}

int spec_partitions(const Scenario *scenario, const ConsumerSpec *spec)
{
    int partitions = 0;
    for (int i = 0; i < spec->topics.count; i++)
        partitions += traffic_most_partitions(&scenario->topics[spec->topics.topics[i]].traffic);
    return partitions;
}

Micros scenario_commit_write(const Scenario *scenario)
{
    const ClusterSpec *cluster = &scenario->cluster;
    const bool is_replicated = cluster->brokers > 1 && cluster->settings.offsets_replicas > 1;
    return MAX(cluster->settings.append_linger, 0) + (is_replicated ? 2 * cluster->latency : 0);
}
