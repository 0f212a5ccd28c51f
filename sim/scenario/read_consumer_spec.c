/* How one kind of consumer process behaves. */
#include "scenario/read.h"
#include "scenario/scenario_limits.h"

enum { DEFAULT_WORKER_QUEUE = 1000 };

const char *const CONSUMER_KEYS[] = {
    "count",  "threads",    "start",         "client",     "config",      "topics",
    "commit", "processing", "slow_records",  "batch_cost", "on_assigned", "on_revoked",
    "gc",     "workers",    "restart_after", "autoscale",  "faults",      NULL};

static TopicSet read_subscription(const Node *list)
{
    Scenario *scenario = list->reader->scenario;
    const bool listed = node_is_array(list);
    g_autoptr(PartitionList) topics =
        partition_list_new(listed ? cJSON_GetArraySize(list->json) : scenario->topic_count);
    for (; !listed && topics->count < scenario->topic_count; topics->count++)
        topics->ids[topics->count] = topics->count;
    for (Node name = {0}; node_next(list, &name);)
        topics->ids[topics->count++] = read_topic_name(&name);
    if (topics->count == 0)
        node_refuse(list, "name at least one topic, or leave the key out for all");
    g_autoptr(PartitionList) set = partition_list_as_set(topics);
    return (TopicSet){set->count,
                      scenario_keep(scenario, g_memdup2(set->ids, (size_t)set->count * sizeof(int)))};
}

static void read_commit_mode(const Node *node, ConsumerSpec *spec)
{
    static const char *const modes[] = {"auto", "sync", "async", "record", NULL};
    const bool stated = node_member(MEMBER(node, "config"), "enable.auto.commit").json != NULL;
    spec->commit = (CommitMode)node_choice(MEMBER(node, "commit"),
                                           spec->settings.auto_commit ? COMMIT_AUTO : COMMIT_SYNC, modes);
    if (stated && spec->settings.auto_commit != (spec->commit == COMMIT_AUTO))
        node_refuse(MEMBER(node, "commit"), "\"%s\" contradicts enable.auto.commit=%s", modes[spec->commit],
                    spec->settings.auto_commit ? "true" : "false");
    spec->settings.auto_commit = spec->commit == COMMIT_AUTO;
}

static void require_below(const Node *config, const char *name, Micros value, const char *limit_name,
                          Micros limit)
{
    if (value >= limit)
        node_refuse(config, "the client refuses to start: %s (%s) must be below %s (%s)", name,
                    units_exact(value).text, limit_name, units_exact(limit).text);
}

static void check_protocol(const Node *config, const ConsumerSpec *spec)
{
    static const char *const classic_only[] = {"partition.assignment.strategy", "session.timeout.ms",
                                               "heartbeat.interval.ms", NULL};
    static const char *const consumer_only[] = {"group.remote.assignor", NULL};
    const bool is_modern = spec->settings.group_protocol == PROTOCOL_CONSUMER;
    const Node protocol = node_member(config, "group.protocol");
    if (g_ascii_strcasecmp(node_text(&protocol, ""), "consumer") == 0 &&
        !spec->behaviour.has_consumer_protocol)
        node_refuse(&protocol, "the consumer protocol needs client 4.0.0 or later, not %s",
                    release_name(spec->release).text);
    for (const char *const *name = is_modern ? classic_only : consumer_only;
         *name != NULL && spec->behaviour.has_consumer_protocol; name++)
        if (node_present(MEMBER(config, *name)))
            node_refuse(
                MEMBER(config, *name),
                "the client refuses to start: this cannot be set when group.protocol=%s; unset it with null",
                is_modern ? "consumer" : "classic");
}

/* What KafkaConsumer's constructor checks. */
static void check_settings(const Node *config, const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    require_below(config, "heartbeat.interval.ms", settings->heartbeat_interval, "session.timeout.ms",
                  settings->session_timeout);
    if (spec->behaviour.request_timeout_bounds_join) {
        require_below(config, "session.timeout.ms", settings->session_timeout, "request.timeout.ms",
                      settings->request_timeout);
        require_below(config, "fetch.max.wait.ms", settings->fetch_max_wait, "request.timeout.ms",
                      settings->request_timeout);
    } else if (settings->fetch_max_wait >= settings->request_timeout) {
        node_warn(
            config,
            "fetch.max.wait.ms reaches request.timeout.ms; rebalsim does not model fetches that time out");
    }
    check_protocol(config, spec);
}

static void read_slow_records(const Node *node, WorkModel *work)
{
    if (!node_is_object(node, (const char *const[]){"share", "takes", NULL}))
        return;
    node_require(node, "share");
    node_require(node, "takes");
    work->slow_share = node_number(MEMBER(node, "share"), 0, 0, 1);
    if (work->slow_share > 0 && work->slow_share < 1 / LIMIT_RECORDS)
        node_refuse(MEMBER(node, "share"), "it is too small; the least above 0 is %g", 1 / LIMIT_RECORDS);
    work->slow = read_distribution(MEMBER(node, "takes"));
}

static void read_gc_kind(const Node *node, GcSpec *gc)
{
    node_is_object(node, (const char *const[]){"every", "pause", NULL});
    node_require(node, "every");
    node_require(node, "pause");
    *gc = (GcSpec){read_distribution(MEMBER(node, "every")), read_distribution(MEMBER(node, "pause"))};
    if (gc->every.mean_us < (double)MILLISECOND)
        node_refuse(MEMBER(node, "every"), "it must average at least 1ms");
}

static void read_gc(const Node *node, ConsumerSpec *spec)
{
    if (!node_present(node))
        return;
    spec->gc = SCENARIO_NEW(node->reader->scenario, GcSpec, LIMIT_GC_KINDS);
    if (!cJSON_IsArray(node->json))
        read_gc_kind(node, &spec->gc[spec->gc_count++]);
    else if (cJSON_GetArraySize(node->json) > LIMIT_GC_KINDS)
        node_refuse(node, "it has more than the limit of %d kinds of pause", LIMIT_GC_KINDS);
    else
        for (Node kind = {0}; node_next(node, &kind);)
            read_gc_kind(&kind, &spec->gc[spec->gc_count++]);
}

static void read_workers(const Node *node, ConsumerSpec *spec)
{
    spec->worker_queue = DEFAULT_WORKER_QUEUE;
    if (!cJSON_IsObject(node->json)) {
        spec->workers = (int)node_integer(node, 0, 0, LIMIT_WORKERS);
        return;
    }
    node_is_object(node, (const char *const[]){"size", "queue", NULL});
    node_require(node, "size");
    spec->workers = (int)node_integer(MEMBER(node, "size"), 0, 0, LIMIT_WORKERS);
    spec->worker_queue = node_integer(MEMBER(node, "queue"), DEFAULT_WORKER_QUEUE, 1, INT32_MAX);
}

const ConsumerSpec *read_consumer_spec(const Node *node)
{
    ConsumerSpec *spec = scenario_keep(node->reader->scenario, g_new0(ConsumerSpec, 1));
    const Node config = node_member(node, "config");
    node_is_object(node, CONSUMER_KEYS);
    if (g_str_has_prefix(node_text(MEMBER(node, "client"), ""), "librdkafka"))
        node_refuse(MEMBER(node, "client"),
                    "rebalsim does not model librdkafka; name a release of the Java client");
    spec->release = node_release(MEMBER(node, "client"), release_default_client());
    spec->behaviour = behaviour_of_client(spec->release);
    read_config(&config, SIDE_CLIENT, spec->release, &spec->settings);
    read_commit_mode(node, spec);
    check_settings(&config, spec);
    spec->topics = read_subscription(MEMBER(node, "topics"));
    spec->work.ordinary = read_distribution(MEMBER(node, "processing"));
    read_slow_records(MEMBER(node, "slow_records"), &spec->work);
    spec->batch_cost = read_distribution(MEMBER(node, "batch_cost"));
    spec->on_assigned = read_distribution(MEMBER(node, "on_assigned"));
    spec->on_revoked = read_distribution(MEMBER(node, "on_revoked"));
    read_gc(MEMBER(node, "gc"), spec);
    read_workers(MEMBER(node, "workers"), spec);
    if (spec->workers > 0 && spec->commit == COMMIT_RECORD)
        node_refuse(MEMBER(node, "commit"),
                    "\"record\" needs the polling thread to do the work; with workers use \"sync\"");
    spec->restart_after = node_duration_or_never(MEMBER(node, "restart_after"), NEVER);
    return spec;
}
