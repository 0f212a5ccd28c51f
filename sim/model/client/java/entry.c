/* What the constructor of KafkaConsumer checks, as rules for reading a consumer entry. */
#include "model/client/java/family.h"
#include "scenario/read/entry_rules.h"

/* The remedy is a third of the limit if the user chose the value and `may_fall`, or else a higher limit. */
static void require_below(const Node *config, const char *name, Micros value, const char *limit_name,
                          Micros limit, bool may_fall)
{
    const Node low = node_member(config, name);
    const Node high = node_member(config, limit_name);
    const bool falls = may_fall && low.json != NULL && limit >= SECOND;
    const Text mended = remedy_number(MIN((falls ? limit / 3 : value + 7 * SECOND) / MILLISECOND, INT32_MAX));
    if (value >= limit)
        node_reject(config, (Remedy){falls ? &low : &high, mended.text, falls ? &high : &low, false},
                    "the client refuses to start: %s (%s) must be below %s (%s)", name,
                    units_exact(value).text, limit_name, units_exact(limit).text);
}

static void check_timeouts(const Node *config, const ConsumerSpec *spec)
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

static void read_entry(const Node *entry, ConsumerSpec *spec)
{
    check_timeouts(MEMBER(entry, "config"), spec);
    spec->settings.auto_offset_store = true;
}

const EntryRules JAVA_ENTRY_RULES = {
    .read = read_entry,
    .without_callback_key = "rebalances inside poll, with a listener or without",
};
