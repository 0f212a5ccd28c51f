/* What librdkafka checks as it starts, and the keys of an entry that say how the application drives it. */
#include "model/client/rdkafka/family.h"
#include "scenario/read/entry_rules.h"

static void require_at_least(const Node *config, const char *name, int64_t value, const char *limit_name,
                             int64_t limit)
{
    if (value < limit)
        node_reject(
            config,
            (Remedy){MEMBER(config, name), remedy_number(limit).text, MEMBER(config, limit_name), false},
            "the client refuses to start: %s must be at least %s", name, limit_name);
}

/* This follows rd_kafka_conf_finalize. */
static void finish_settings(const Node *config, ClientSettings *settings)
{
    const int64_t message_max_bytes = settings->own[OWN_MESSAGE_MAX_BYTES].number;
    /* The default session follows the release, so without a stated one the release is the rival. */
    const Node session = node_member(config, "session.timeout.ms");
    const Node rival = session.json != NULL ? session : node_member(config->parent, "client");
    if (settings->group_protocol == PROTOCOL_CLASSIC &&
        settings->max_poll_interval < settings->session_timeout)
        node_reject(
            config,
            (Remedy){MEMBER(config, "max.poll.interval.ms"),
                     remedy_number(settings->session_timeout / MILLISECOND).text, &rival, false},
            "the client refuses to start: max.poll.interval.ms (%s) must be at least session.timeout.ms (%s)",
            units_exact(settings->max_poll_interval).text, units_exact(settings->session_timeout).text);
    require_at_least(config, "reconnect.backoff.max.ms", settings->reconnect_backoff_max / MILLISECOND,
                     "reconnect.backoff.ms", settings->reconnect_backoff / MILLISECOND);
    if (node_member(config, "fetch.max.bytes").json == NULL) {
        const int64_t queued = MIN(settings->fetch_max_bytes, settings->queued_kbytes * 1024);
        settings->fetch_max_bytes = MAX(queued, message_max_bytes);
    }
    require_at_least(config, "fetch.max.bytes", settings->fetch_max_bytes, "message.max.bytes",
                     message_max_bytes);
    if (settings->fetch_max_wait >= settings->request_timeout)
        node_warn(
            config,
            "fetch.wait.max.ms reaches socket.timeout.ms; rebalsim does not model fetches that time out");
}

static bool read_rebalance_callback(const Node *node, const ConsumerSpec *spec)
{
    const RdkafkaBehaviour behaviour = rdkafka_behaviour(spec->release);
    const Node stated = node_member(node, "rebalance_callback");
    if (behaviour.has_callback_on_request && !node_present(&stated))
        return node_present(MEMBER(node, "on_assigned")) || node_present(MEMBER(node, "on_revoked"));
    const bool has_callback = node_flag(&stated);
    if (behaviour.always_has_callback && !has_callback)
        node_warn(&stated, "ignored: %s registers a rebalance callback even if the application gives none",
                  release_name(spec->release).text);
    return has_callback || behaviour.always_has_callback;
}

static void read_entry(const Node *node, ConsumerSpec *spec)
{
    finish_settings(MEMBER(node, "config"), &spec->settings);
    spec->settings.max_poll_records = node_integer(MEMBER(node, "batch"));
    spec->rebalance_callback = read_rebalance_callback(node, spec);
    for (const char *const *key = (const char *const[]){"on_assigned", "on_revoked", NULL}; *key != NULL;
         key++)
        if (!spec->rebalance_callback && node_present(MEMBER(node, *key)))
            node_refuse(MEMBER(node, *key),
                        "this is time in the rebalance callback, and rebalance_callback is false");
}

static void warn_of_bugs(const Node *node, const ConsumerSpec *spec)
{
    if (spec->settings.assignors.items[0] == ASSIGNOR_ROUND_ROBIN &&
        spec->release.version < VERSION(1, 5, 3) && spec->topics.count < node->reader->scenario->topic_count)
        node_warn(
            MEMBER(node, "client"),
            "if the members' topics differ, roundrobin in %s deals unevenly, crashes or hangs; rebalsim "
            "does not model that, and plays it as it is from 1.5.3",
            release_name(spec->release).text);
}

const EntryRules RDKAFKA_ENTRY_RULES = {
    .read = read_entry, .warn_of_bugs = warn_of_bugs, .ignores_remote_assignor = true};
