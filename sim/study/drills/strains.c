/* The drills that strain a service's settings: pauses, slow records, backlogs, and changes in the cluster. */
#include "scenario/in_force.h"
#include "scenario/work_estimate.h"
#include "study/drills/setup.h"

#define BROKER_DOWN (30 * SECOND)
#define USUAL_PAUSE (30 * SECOND)
#define QUICKEST_RECORD 10 /* microseconds, in a flood */
#define HIGHEST_DRAINING_LOAD 0.95
#define SETTLING (15 * SECOND)
#define CONTAINER_RESTART (10 * SECOND)

enum { PAUSE_PHASES = 4, USUAL_BROKERS = 3, FLOOD_BATCHES = 10, FLOOD_RECORDS = 500, FEW_PODS = 8 };

static void set_length(cJSON *object, const char *key, Micros length)
{
    json_set(object, key, json_duration(length));
}

static cJSON *topic_json(const Setup *setup, int topic)
{
    return json_get(json_get(setup->json, "topics"), setup->scenario->topics[topic].name);
}

static cJSON *entry_json(const Setup *setup, const EntrySpec *entry)
{
    return json_get(json_get(setup->json, "consumers"), entry->name);
}

/* All start together, behind that many records in each partition. */
static void begin_behind(Setup *setup, int64_t records, bool keeps_traffic)
{
    setup->warmup = setup->at = setup->aftermath = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);)
        set_length(entry_json(setup, entry), "start", 0);
    for (int i = 0; i < setup->scenario->topic_count; i++) {
        cJSON *topic = topic_json(setup, i);
        json_set(topic, "backlog",
                 cJSON_CreateNumber((double)records *
                                    traffic_most_partitions(&setup->scenario->topics[i].traffic)));
        if (!keeps_traffic) {
            cJSON_DeleteItemFromObjectCaseSensitive(topic, "rate");
            cJSON_DeleteItemFromObjectCaseSensitive(topic, "weights");
        }
    }
}

static Micros time_to_join(const Scenario *scenario)
{
    Micros longest = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);)
        longest = MAX(longest, entry->spec->settings.group_protocol == PROTOCOL_CONSUMER
                                   ? 3 * spec_heartbeat(scenario, entry->spec)
                                   : 2 * scenario->cluster.settings.initial_rebalance_delay);
    return longest + SECOND;
}

static void set_up_backlog(Setup *setup)
{
    const Scenario *scenario = setup->scenario;
    const int64_t records = setup->options->amount > 0 ? setup->options->amount : drill_backlog(scenario);
    const Micros aftermath = setup->aftermath;
    begin_behind(setup, records, true);
    setup->aftermath = aftermath + drill_callback_time(scenario);
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);) {
        const double batch_us = estimate_full_batch_us(scenario, entry->spec);
        const double batches = (double)records / (double)estimate_full_batch(scenario, entry->spec) *
                               ceil((double)scenario->partition_count / (entry->count * entry->threads));
        const double load = estimate_busy_threads(scenario, entry).mean /
                            (entry->count * entry->threads * MAX(entry->spec->workers, 1));
        const double spare = load < HIGHEST_DRAINING_LOAD ? 1 - load : 1;
        /* Twice the time to drain it beside the traffic, and at least to see a batch fail several times. */
        const double length_us = fmax(fmin(2 * batches * batch_us / spare, (double)(6 * HOUR)), 4 * batch_us);
        setup->length = MAX(setup->length, micros_round(fmin(length_us, (double)DAY)));
    }
    g_string_printf(setup->description, "the group starts %s records behind",
                    units_count((double)records * scenario->partition_count).text);
}

/* A callback is paid once for each rebalance. It is no part of what a record or a batch costs. */
static void leave_callbacks_out(Setup *setup, const EntrySpec *entry)
{
    cJSON_DeleteItemFromObjectCaseSensitive(entry_json(setup, entry), "on_assigned");
    cJSON_DeleteItemFromObjectCaseSensitive(entry_json(setup, entry), "on_revoked");
}

/* More than can be read in the time, which is some batches long. */
static void set_up_flood(Setup *setup)
{
    const Scenario *scenario = setup->scenario;
    double length_us = (double)SECOND;
    double quickest_us = HUGE_VAL;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);) {
        const double batch_us = estimate_full_batch_us(scenario, entry->spec);
        const double record_us = batch_us / (double)estimate_full_batch(scenario, entry->spec);
        length_us = fmax(length_us, fmax(FLOOD_BATCHES * batch_us, FLOOD_RECORDS * record_us));
        quickest_us = fmin(quickest_us, fmax(record_us, QUICKEST_RECORD));
        leave_callbacks_out(setup, entry);
        if (record_us < QUICKEST_RECORD)
            set_length(entry_json(setup, entry), "processing",
                       (Micros)QUICKEST_RECORD * MAX(entry->spec->workers, 1));
    }
    const Micros length = micros_round(fmin(length_us, (double)(2 * HOUR)));
    const Micros warmup = time_to_join(scenario) + length / 4;
    begin_behind(setup,
                 (int64_t)(1.5 * (double)(warmup + length) / quickest_us) + 2 * drill_largest_batch(scenario),
                 false);
    setup->warmup = setup->at = warmup;
    setup->length = length;
}

/* A member's timers do not depend on how many others there are, so a few pods show a margin as well as all.
 */
static void keep_few_pods(Setup *setup, const EntrySpec *entry)
{
    if (entry->count > FEW_PODS)
        json_set(entry_json(setup, entry), "count", cJSON_CreateNumber(FEW_PODS));
}

static void set_up_slow_record(Setup *setup)
{
    begin_behind(setup, 1, false);
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);) {
        keep_few_pods(setup, entry);
        leave_callbacks_out(setup, entry);
        set_length(entry_json(setup, entry), "processing", 0);
        set_length(drill_add_event(setup, EVENT_STALL, entry->name, 1), "for", setup->options->amount);
    }
    setup->length = time_to_join(setup->scenario) + setup->options->amount + SETTLING;
}

static void set_up_slow_batch(Setup *setup)
{
    const int64_t batch = drill_largest_batch(setup->scenario);
    begin_behind(setup, 2 * batch, false);
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);) {
        /* With more partitions each, a batch that the fetches limit would grow. */
        if (estimate_full_batch(setup->scenario, entry->spec) == entry->spec->settings.max_poll_records)
            keep_few_pods(setup, entry);
        leave_callbacks_out(setup, entry);
        set_length(entry_json(setup, entry), "processing", setup->options->amount);
    }
    setup->length = time_to_join(setup->scenario) + 2 * batch * setup->options->amount + SETTLING;
}

/* A member sends a heartbeat as it wakes, so the gaps put each next pause at another point between two. A
 * quiet time is the worst, as commits renew the session too. */
static void set_up_pauses(Setup *setup)
{
    for (int i = 0; i < setup->scenario->topic_count; i++)
        cJSON_DeleteItemFromObjectCaseSensitive(topic_json(setup, i), "rate");
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);) {
        const Micros heartbeat = spec_heartbeat(setup->scenario, entry->spec);
        Micros after = 0;
        keep_few_pods(setup, entry);
        for (int phase = PAUSE_PHASES; phase >= 0; phase--) {
            set_length(drill_add_event(setup, EVENT_PAUSE, entry->name, after), "for",
                       setup->options->amount);
            after += setup->options->amount + heartbeat + heartbeat * phase / PAUSE_PHASES - heartbeat / 50;
        }
        setup->length = MAX(setup->length, after);
    }
    setup->aftermath = SETTLING;
}

static void set_up_pause(Setup *setup)
{
    setup->length = setup->options->amount > 0 ? setup->options->amount : USUAL_PAUSE;
    set_length(drill_add_event(setup, EVENT_PAUSE, drill_victim(setup), 0), "for", setup->length);
    g_string_printf(setup->description, "%s freezes for %s", drill_victim(setup),
                    units_readable(setup->length).text);
}

/* In a pod of every entry a record holds its thread up, and the kill comes after an automatic commit. */
static void set_up_busy_crash(Setup *setup)
{
    Micros interval = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);)
        interval = MAX(interval, entry->spec->settings.auto_commit_interval);
    setup->length = 2 * MIN(interval, MINUTE) + SECOND;
    const char *victim = drill_victim(setup);
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);) {
        const char *name = scenario_replica(setup->scenario, entry, 0)->name;
        for (int replica = 0; replica < entry->count; replica++)
            if (g_str_equal(scenario_replica(setup->scenario, entry, replica)->name, victim))
                name = victim;
        set_length(drill_add_event(setup, EVENT_STALL, name, 0), "for", 2 * setup->length);
        drill_add_event(setup, EVENT_CRASH, name, setup->length);
    }
}

static void set_up_coordinator(Setup *setup)
{
    cJSON *cluster = json_ensure_object(setup->json, "cluster");
    if (json_get(cluster, "brokers") == NULL)
        cJSON_AddNumberToObject(cluster, "brokers", USUAL_BROKERS);
    setup->length = BROKER_DOWN;
    cJSON_AddStringToObject(drill_add_event(setup, EVENT_BROKER_STOP, NULL, 0), "broker", "coordinator");
    drill_add_event(setup, EVENT_BROKER_START, NULL, BROKER_DOWN);
    g_string_printf(setup->description, "its broker restarts in %s", units_readable(BROKER_DOWN).text);
}

/* It lasts long enough for batches to fill, and for a full one to end or pass its limit several times. */
static void set_up_slow_dependency(Setup *setup)
{
    double length_us = (double)(2 * MINUTE);
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);)
        length_us =
            fmax(length_us, 4 * fmin(DRILL_SLOWDOWN * estimate_full_batch_us(setup->scenario, entry->spec),
                                     (double)spec_poll_limit(entry->spec)));
    setup->length = micros_align_up(micros_round(fmin(length_us, (double)(2 * HOUR))), 0, MINUTE);
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);) {
        cJSON *event = drill_add_event(setup, EVENT_SLOW, entry->name, 0);
        cJSON_AddNumberToObject(event, "factor", DRILL_SLOWDOWN);
        set_length(event, "for", setup->length);
    }
    g_string_printf(setup->description, "work is %d times slower for %s", DRILL_SLOWDOWN,
                    units_readable(setup->length).text);
}

/* One pod of each entry of static members is killed, as for want of memory, and starts again in place. */
static void set_up_restart(Setup *setup)
{
    for (const EntrySpec *entry = NULL; drill_next_entry(setup->scenario, &entry);) {
        const char *name = scenario_replica(setup->scenario, entry, 0)->name;
        const Micros down = MIN(CONTAINER_RESTART, spec_session(setup->scenario, entry->spec) / 3);
        if (entry->spec->settings.instance_id == NULL)
            continue;
        drill_add_event(setup, EVENT_CRASH, name, 0);
        drill_add_event(setup, EVENT_START, name, down);
        setup->length = MAX(setup->length, down);
    }
    g_string_printf(setup->description, "a pod is killed, and back in %s",
                    units_readable(setup->length).text);
}

static void set_up_restart_and_failover(Setup *setup)
{
    set_up_restart(setup);
    setup->at += setup->length + SETTLING;
    set_up_coordinator(setup);
}

static void set_up_growth(Setup *setup)
{
    const Scenario *scenario = setup->scenario;
    int number = 0;
    for (const EntrySpec *entry = NULL; drill_next_entry(scenario, &entry);) {
        const Micros refresh = spec_topic_refresh(entry->spec);
        setup->length = CLAMP(refresh, setup->length, MAX(setup->length, HOUR));
        if (entry->spec->settings.offset_reset == RESET_LATEST)
            number = entry->spec->topics.topics[0];
    }
    cJSON_DeleteItemFromObjectCaseSensitive(topic_json(setup, number), "weights");
    cJSON *event = drill_add_event(setup, EVENT_ADD_PARTITIONS, NULL, 0);
    cJSON_AddStringToObject(event, "topic", scenario->topics[number].name);
    cJSON_AddNumberToObject(event, "partitions",
                            traffic_most_partitions(&scenario->topics[number].traffic) + 1);
}

/* The group's forming counts, as that is when Kafka turns consumers away. */
static void set_up_rest(Setup *setup)
{
    setup->length = 2 * setup->warmup + drill_patience(setup->scenario);
    setup->warmup = setup->at = setup->aftermath = 0;
}

void drill_set_up_strain(Setup *setup, DrillKind kind)
{
    static void (*const set_up[DRILL_KIND_COUNT])(Setup *) = {
        [DRILL_PAUSE] = set_up_pause,
        [DRILL_BACKLOG] = set_up_backlog,
        [DRILL_COORDINATOR] = set_up_coordinator,
        [DRILL_SLOW_DEPENDENCY] = set_up_slow_dependency,
        [DRILL_RESTART] = set_up_restart,
        [DRILL_RESTART_AND_FAILOVER] = set_up_restart_and_failover,
        [DRILL_REST] = set_up_rest,
        [DRILL_GROWTH] = set_up_growth,
        [DRILL_BUSY_CRASH] = set_up_busy_crash,
        [DRILL_PAUSES] = set_up_pauses,
        [DRILL_SLOW_RECORD] = set_up_slow_record,
        [DRILL_SLOW_BATCH] = set_up_slow_batch,
        [DRILL_FLOOD] = set_up_flood,
    };
    set_up[kind](setup);
}
