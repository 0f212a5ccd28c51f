#include "study/protocol_options.h"

#include "study/drill.h"

#include <string.h>

#define STRATEGY "partition.assignment.strategy"
#define RESTART_MARGIN (15 * SECOND)

/* One entry's move. */
typedef struct Move {
    ProtocolOption *option;
    const Scenario *scenario;
    const EntrySpec *entry;
    const ClientSettings *settings;
    const cJSON *config;
    Release client; /* after any upgrade */
} Move;

G_GNUC_PRINTF(2, 3) static void add_once(GPtrArray *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, g_steal_pointer(&text));
}

static void set(const Move *move, const char *key, const char *value)
{
    g_ptr_array_add(move->option->assignments,
                    g_strdup_printf("consumers/%s/%s=%s", move->entry->name, key, value));
}

static const char *bare(const char *assignment)
{
    return strchr(assignment, '/') != NULL ? strrchr(assignment, '/') + 1 : assignment;
}

/* What every entry gets is written once, with a bare key. */
static void shorten(ProtocolOption *option, int entries)
{
    g_autoptr(GPtrArray) all = g_steal_pointer(&option->assignments);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < all->len; i++) {
        const char *key = bare(all->pdata[i]);
        g_hash_table_insert(counts, (void *)key,
                            GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + 1));
    }
    option->assignments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++) {
        const char *assignment = all->pdata[i];
        const bool is_for_all = GPOINTER_TO_INT(g_hash_table_lookup(counts, bare(assignment))) == entries;
        add_once(option->assignments, "%s", is_for_all ? bare(assignment) : assignment);
    }
}

static void drop(const Move *move, const char *key)
{
    const cJSON *value = json_get(move->config, key);
    if (value == NULL || cJSON_IsNull(value))
        return;
    g_autofree char *text =
        cJSON_IsString(value) ? g_strdup(value->valuestring) : cJSON_PrintUnformatted(value);
    add_once(move->option->drops, "%s=%s", key, text);
    set(move, key, "null");
}

static void upgrade_brokers(const Move *move)
{
    const Text newest = release_name(release_newest_known());
    add_once(move->option->assignments, "version=%s", newest.text);
    add_once(move->option->needs, "Newer brokers than %s; played with %s.",
             release_name(move->scenario->cluster.release).text, newest.text);
}

static void upgrade_client(Move *move)
{
    const Release newest = release_newest_like(move->client);
    add_once(move->option->needs, "A newer client than %s; played with %s, and its defaults.",
             release_name(move->client).text, release_name(newest).text);
    set(move, "client", release_name(newest).text);
    move->client = newest;
    if (!release_check_pair(newest, move->scenario->cluster.release, NULL))
        upgrade_brokers(move);
}

static void move_to_cooperative(Move *move)
{
    const bool is_modern = move->settings->group_protocol == PROTOCOL_CONSUMER;
    const char *name = assignor_name(ASSIGNOR_COOPERATIVE_STICKY, move->client);
    GPtrArray *needs = move->option->needs;
    AssignorList list;
    if (!is_modern && assignor_list_is_cooperative(&move->settings->assignors))
        return;
    if (!assignor_list_parse(name, move->client, &list, NULL))
        upgrade_client(move);
    if (behaviour_of_client(move->client).assignor.ignores_older_generations)
        add_once(needs, "Better a client from 3.4.1: in %s two members can read one partition.",
                 release_name(move->client).text);
    if (is_modern) {
        drop(move, "group.remote.assignor");
        set(move, "group.protocol", "classic");
        add_once(needs, "One rolling restart, back to the classic protocol.");
    } else if (release_is_rdkafka(move->client)) {
        add_once(
            needs,
            "A stop of the whole group: librdkafka cannot list eager and cooperative assignors together.");
    } else if (assignor_list_has(&move->settings->assignors, ASSIGNOR_COOPERATIVE_STICKY)) {
        add_once(needs, "One rolling restart, as every member lists %s already.", name);
    } else {
        add_once(needs, "Two rolling restarts: first add %s to the end of the list, then remove the others.",
                 name);
    }
    set(move, STRATEGY, name);
}

/* A static member keeps its partitions only if it is back within its session. */
static void make_room_for_restart(const Move *move)
{
    const PodTimes times = drill_pod_times(move->scenario, move->entry);
    const Micros restart = distribution_quantile(&times.startup, 0.99) + RESTART_MARGIN;
    const Micros wanted = (restart + 5 * SECOND - 1) / (5 * SECOND) * 5 * SECOND;
    const BrokerSettings *broker = &move->scenario->cluster.settings;
    if (move->settings->group_protocol == PROTOCOL_CONSUMER) {
        if (wanted > broker->consumer_session_timeout)
            add_once(move->option->needs, "A restart within the brokers' session of %s, which is tight here.",
                     units_readable(broker->consumer_session_timeout).text);
    } else if (wanted > move->settings->session_timeout &&
               wanted <= MIN(broker->max_session_timeout, move->settings->max_poll_interval)) {
        set(move, "session.timeout.ms", units_exact(wanted).text);
        add_once(move->option->needs,
                 "A session that outlasts a restart: %s instead of %s. A crash is noticed that much later.",
                 units_readable(wanted).text, units_readable(move->settings->session_timeout).text);
    }
}

/* Then a new pod runs beside the old one that has its static id. */
static bool rolls_over_own_id(const Move *move)
{
    const char *id = move->settings->instance_id;
    const EventSpec *deploy = drill_first_deploy(move->scenario, move->entry);
    return id != NULL && strstr(id, "{pod}") == NULL && deploy != NULL &&
           deploy->rollout.strategy == STRATEGY_ROLLING;
}

static void move_to_static(Move *move)
{
    const char *id = move->settings->instance_id;
    const SettingSide side = settings_side_of_client(move->client);
    if (id != NULL && (move->entry->is_statefulset || strstr(id, "{pod}") == NULL) &&
        !rolls_over_own_id(move))
        return;
    if (!setting_exists_in(setting_find(side, "group.instance.id"), move->client))
        upgrade_client(move);
    if (!move->scenario->cluster.behaviour.has_static_members)
        upgrade_brokers(move);
    set(move, "group.instance.id", "{name}");
    add_once(move->option->needs,
             "An id for each consumer that outlives its pod, and never two pods with one id: a "
             "StatefulSet, which deploys one pod at a time.");
    make_room_for_restart(move);
}

static void move_to_kip_848(Move *move)
{
    const ClusterSpec *cluster = &move->scenario->cluster;
    if (move->settings->group_protocol == PROTOCOL_CONSUMER)
        return;
    if (!behaviour_of_client(move->client).has_consumer_protocol)
        upgrade_client(move);
    if (!cluster->behaviour.has_consumer_protocol)
        upgrade_brokers(move);
    drop(move, STRATEGY);
    drop(move, "session.timeout.ms");
    drop(move, "heartbeat.interval.ms");
    drop(move, "group.protocol.type");
    set(move, "group.protocol", "consumer");
    const int policy = cluster->settings.migration_policy;
    add_once(move->option->needs, "%s",
             policy == MIGRATION_BIDIRECTIONAL || policy == MIGRATION_UPGRADE
                 ? "One rolling restart; the group converts while it runs."
                 : "A stop of the whole group, as group.consumer.migration.policy forbids converting it.");
    if (rolls_over_own_id(move))
        add_once(move->option->needs,
                 "A StatefulSet, or no static ids: as played, a new pod whose id is still in use fails with "
                 "UnreleasedInstanceIdException.");
    if (cluster->settings.consumer_session_timeout != move->settings->session_timeout)
        add_once(move->option->needs,
                 "The brokers' session of %s instead of your %s, and so that long to notice a crash.",
                 units_readable(cluster->settings.consumer_session_timeout).text,
                 units_readable(move->settings->session_timeout).text);
}

ProtocolOption protocol_option_make(const Document *document, const Scenario *scenario, OptionKind kind)
{
    static const struct {
        const char *name;
        void (*move)(Move *move);
    } OPTIONS[OPTION_COUNT] = {{"present", NULL},
                               {"cooperative", move_to_cooperative},
                               {"static", move_to_static},
                               {"KIP-848", move_to_kip_848}};
    ProtocolOption option = {OPTIONS[kind].name, g_ptr_array_new_with_free_func(g_free),
                             g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    const cJSON *json = json_get(document->json, "consumers")->child;
    for (const EntrySpec *entry = scenario->entries; json != NULL && kind != OPTION_PRESENT;
         json = json->next, entry++)
        OPTIONS[kind].move(&(Move){&option, scenario, entry, &entry->spec->settings, json_get(json, "config"),
                                   entry->spec->release});
    shorten(&option, scenario->entry_count);
    return option;
}

void protocol_option_clear(ProtocolOption *option)
{
    g_ptr_array_unref(option->assignments);
    g_ptr_array_unref(option->needs);
    g_ptr_array_unref(option->drops);
}
