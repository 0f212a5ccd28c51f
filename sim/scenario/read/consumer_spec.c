/* How one kind of consumer process behaves. */
#include "kafka/unmodelled_bugs.h"
#include "scenario/read/read.h"
#include "scenario/scenario_limits.h"

#include <string.h>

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
    list->reader->subscriptions += topics->count;
    if (list->reader->subscriptions > LIMIT_SUBSCRIPTIONS)
        node_refuse(list->parent,
                    "with this entry there are more than the limit of %d subscriptions to a topic",
                    LIMIT_SUBSCRIPTIONS);
    g_autoptr(PartitionList) set = partition_list_as_set(topics);
    return (TopicSet){set->count,
                      scenario_keep(scenario, g_memdup2(set->ids, (size_t)set->count * sizeof(int)))};
}

static void read_commit_mode(const Node *node, ConsumerSpec *spec)
{
    const bool stated = node_member(MEMBER(node, "config"), "enable.auto.commit").json != NULL;
    spec->commit = (CommitMode)node_choice_among(
        MEMBER(node, "commit"), spec->settings.auto_commit ? COMMIT_AUTO : COMMIT_SYNC, COMMIT_MODES);
    if (stated && spec->settings.auto_commit != (spec->commit == COMMIT_AUTO))
        node_refuse(MEMBER(node, "commit"), "\"%s\" contradicts enable.auto.commit=%s",
                    COMMIT_MODES[spec->commit], spec->settings.auto_commit ? "true" : "false");
    spec->settings.auto_commit = spec->commit == COMMIT_AUTO;
}

static Text whole(int64_t number)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%" G_GINT64_FORMAT, (gint64)number);
    return text;
}

/* The remedy is a third of the limit if the user chose the value and `may_fall`, or else a higher limit. */
static void require_below(const Node *config, const char *name, Micros value, const char *limit_name,
                          Micros limit, bool may_fall)
{
    const Node low = node_member(config, name);
    const Node high = node_member(config, limit_name);
    const bool falls = may_fall && low.json != NULL && limit >= SECOND;
    const Text mended = whole(MIN((falls ? limit / 3 : value + 7 * SECOND) / MILLISECOND, INT32_MAX));
    if (value >= limit)
        node_reject(config, (Remedy){falls ? &low : &high, mended.text, falls ? &high : &low, false},
                    "the client refuses to start: %s (%s) must be below %s (%s)", name,
                    units_exact(value).text, limit_name, units_exact(limit).text);
}

/* ConsumerConfig takes an empty value as none. */
static bool is_stated(const Node *setting)
{
    return node_present(setting) && g_strcmp0(cJSON_GetStringValue(setting->json), "") != 0;
}

static void check_protocol(const Node *config, const ConsumerSpec *spec)
{
    static const char *const classic_only[] = {"partition.assignment.strategy", "session.timeout.ms",
                                               "heartbeat.interval.ms", NULL};
    static const char *const consumer_only[] = {"group.remote.assignor", NULL};
    const bool is_kip848 = spec->settings.group_protocol == PROTOCOL_CONSUMER;
    const Node protocol = node_member(config, "group.protocol");
    if (g_ascii_strcasecmp(node_text(&protocol, ""), "consumer") == 0 &&
        !spec->behaviour.has_consumer_protocol)
        node_reject(&protocol, (Remedy){.setting = &protocol, .rival = MEMBER(config->parent, "client")},
                    "the consumer protocol needs client %s or later, not %s",
                    release_name(behaviour_first_with_consumer_protocol(spec->release)).text,
                    release_name(spec->release).text);
    if (!is_kip848 && release_is_rdkafka(spec->release)) {
        if (node_present(MEMBER(config, consumer_only[0])))
            node_warn(MEMBER(config, consumer_only[0]),
                      "ignored, as librdkafka ignores it when group.protocol=classic");
        return;
    }
    for (const char *const *name = is_kip848 ? classic_only : consumer_only;
         *name != NULL && spec->behaviour.has_consumer_protocol; name++)
        if (is_stated(MEMBER(config, *name)))
            node_reject(
                MEMBER(config, *name), (Remedy){.setting = MEMBER(config, *name), .rival = &protocol},
                "the client refuses to start: this cannot be set when group.protocol=%s; unset it with null",
                is_kip848 ? "consumer" : "classic");
}

/* What KafkaConsumer's constructor checks. */
static void check_java_settings(const Node *config, const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    require_below(config, "heartbeat.interval.ms", settings->heartbeat_interval, "session.timeout.ms",
                  settings->session_timeout, true);
    if (spec->behaviour.request_timeout_bounds_join) {
        require_below(config, "session.timeout.ms", settings->session_timeout, "request.timeout.ms",
                      settings->request_timeout, false);
        require_below(config, "fetch.max.wait.ms", settings->fetch_max_wait, "request.timeout.ms",
                      settings->request_timeout, true);
    } else if (settings->fetch_max_wait >= settings->request_timeout) {
        node_warn(
            config,
            "fetch.max.wait.ms reaches request.timeout.ms; rebalsim does not model fetches that time out");
    }
}

static void require_at_least(const Node *config, const char *name, int64_t value, const char *limit_name,
                             int64_t limit)
{
    if (value < limit)
        node_reject(config,
                    (Remedy){MEMBER(config, name), whole(limit).text, MEMBER(config, limit_name), false},
                    "the client refuses to start: %s must be at least %s", name, limit_name);
}

/* rd_kafka_conf_finalize */
static void finish_rdkafka_settings(const Node *config, ClientSettings *settings)
{
    /* The default session follows the release. */
    const Node session = node_member(config, "session.timeout.ms");
    const Node rival = session.json != NULL ? session : node_member(config->parent, "client");
    if (settings->group_protocol == PROTOCOL_CLASSIC &&
        settings->max_poll_interval < settings->session_timeout)
        node_reject(
            config,
            (Remedy){MEMBER(config, "max.poll.interval.ms"),
                     whole(settings->session_timeout / MILLISECOND).text, &rival, false},
            "the client refuses to start: max.poll.interval.ms (%s) must be at least session.timeout.ms (%s)",
            units_exact(settings->max_poll_interval).text, units_exact(settings->session_timeout).text);
    require_at_least(config, "reconnect.backoff.max.ms", settings->reconnect_backoff_max / MILLISECOND,
                     "reconnect.backoff.ms", settings->reconnect_backoff / MILLISECOND);
    if (node_member(config, "fetch.max.bytes").json == NULL) {
        const int64_t queued = MIN(settings->fetch_max_bytes, settings->queued_kbytes * 1024);
        settings->fetch_max_bytes = MAX(queued, settings->message_max_bytes);
    }
    require_at_least(config, "fetch.max.bytes", settings->fetch_max_bytes, "message.max.bytes",
                     settings->message_max_bytes);
    if (settings->fetch_max_wait >= settings->request_timeout)
        node_warn(
            config,
            "fetch.wait.max.ms reaches socket.timeout.ms; rebalsim does not model fetches that time out");
}

static bool read_rebalance_callback(const Node *node, const ConsumerSpec *spec)
{
    const Node stated = node_member(node, "rebalance_callback");
    if (spec->behaviour.has_callback_on_request && !node_present(&stated))
        return node_present(MEMBER(node, "on_assigned")) || node_present(MEMBER(node, "on_revoked"));
    const bool has_callback = node_flag(&stated);
    if (spec->behaviour.always_has_callback && !has_callback)
        node_warn(&stated, "ignored: %s registers a rebalance callback even if the application gives none",
                  release_name(spec->release).text);
    return has_callback || spec->behaviour.always_has_callback;
}

/* How the application drives librdkafka. */
static void read_rdkafka_use(const Node *node, ConsumerSpec *spec)
{
    spec->settings.max_poll_records = node_integer(MEMBER(node, "batch"));
    spec->rebalance_callback = read_rebalance_callback(node, spec);
    for (const char *const *key = (const char *const[]){"on_assigned", "on_revoked", NULL}; *key != NULL;
         key++)
        if (!spec->rebalance_callback && node_present(MEMBER(node, *key)))
            node_refuse(MEMBER(node, *key),
                        "this is time in the rebalance callback, and rebalance_callback is false");
}

static void read_java_use(const Node *node, ConsumerSpec *spec)
{
    spec->rebalance_callback = spec->settings.auto_offset_store = true;
    if (node_present(MEMBER(node, "batch")))
        node_refuse(MEMBER(node, "batch"), "this is for librdkafka; the Java client has max.poll.records");
    if (node_present(MEMBER(node, "rebalance_callback")))
        node_refuse(
            MEMBER(node, "rebalance_callback"),
            "this is for librdkafka; the Java client rebalances inside poll, with a listener or without");
}

/* An application that asks to leave unsubscribes before it closes, whatever its binding does by itself. */
static void read_leave_on_close(const Node *stated, ConsumerSpec *spec)
{
    if (node_present(stated))
        spec->leaves_on_close = spec->behaviour.unsubscribes_on_close = node_flag(stated);
    else
        spec->leaves_on_close = spec->settings.instance_id == NULL || spec->behaviour.unsubscribes_on_close;
}

static void read_slow_records(const Node *node, WorkModel *work)
{
    if (!node_is_object(node, SLOW_RECORDS_FIELDS))
        return;
    work->slow_share = node_number(MEMBER(node, "share"));
    if (work->slow_share > 0 && work->slow_share < 1 / LIMIT_RECORDS)
        node_refuse(MEMBER(node, "share"), "it is too small; the least above 0 is %g", 1 / LIMIT_RECORDS);
    work->slow = read_distribution(MEMBER(node, "takes"));
}

static void read_gc_kind(const Node *node, GcSpec *gc)
{
    node_is_object(node, GC_FIELDS);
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
    const bool is_pool = cJSON_IsObject(node->json) && node_is_object(node, WORKERS_FIELDS);
    spec->workers = (int)node_integer(is_pool ? MEMBER(node, "size") : node);
    spec->worker_queue = node_integer(MEMBER(node, "queue"));
}

/* Such as ${HOSTNAME}, which would give every pod the same id. */
static void doubt_placeholders(const Node *config)
{
    static const char *const keys[] = {"group.id", "group.instance.id", "client.id"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Node node = node_member(config, keys[i]);
        const char *text = cJSON_GetStringValue(node.json);
        if (text != NULL && strpbrk(text, "${") != NULL &&
            g_regex_match_simple("\\$[({A-Za-z]|\\{(?!(name|pod|thread)\\})", text, 0, 0))
            node_warn(&node, "only {name}, {pod} and {thread} are filled in; the rest is the same text for "
                             "every consumer");
    }
}

static void doubt_assignor(const Node *node, const ConsumerSpec *spec)
{
    if (bug_needs_equal_subscriptions(spec->settings.assignors.items[0], spec->release) &&
        spec->topics.count < node->reader->scenario->topic_count)
        node_warn(
            MEMBER(node, "client"),
            "if the members' topics differ, roundrobin in %s deals unevenly, crashes or hangs; rebalsim "
            "does not model that, and plays it as it is from 1.5.3",
            release_name(spec->release).text);
}

const ConsumerSpec *read_consumer_spec(const Node *node)
{
    ConsumerSpec *spec = scenario_keep(node->reader->scenario, g_new0(ConsumerSpec, 1));
    const Node config = node_member(node, "config");
    node_is_object(node, CONSUMER_FIELDS);
    if (++node->reader->specs > LIMIT_ENTRIES)
        node_refuse(node,
                    "there are more than the limit of %d entries, counting each event's \"set\"; \"count\" "
                    "makes many consumers of one",
                    LIMIT_ENTRIES);
    spec->release = node_release(MEMBER(node, "client"), release_default_client());
    spec->behaviour = behaviour_of_client(spec->release);
    read_config(&config, settings_side_of_client(spec->release), spec->release, &spec->settings);
    doubt_placeholders(&config);
    read_commit_mode(node, spec);
    if (release_is_rdkafka(spec->release)) {
        finish_rdkafka_settings(&config, &spec->settings);
        read_rdkafka_use(node, spec);
    } else {
        check_java_settings(&config, spec);
        read_java_use(node, spec);
    }
    check_protocol(&config, spec);
    read_leave_on_close(MEMBER(node, "leave_on_close"), spec);
    spec->topics = read_subscription(MEMBER(node, "topics"));
    doubt_assignor(node, spec);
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
    spec->restart_after = node_duration(MEMBER(node, "restart_after"));
    return spec;
}
