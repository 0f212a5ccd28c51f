#include "study/protocols/options.h"

#include "engine/text_list.h"
#include "kafka/family.h"
#include "kafka/pitfalls.h"
#include "kafka/spelling.h"
#include "scenario/override/derive.h"
#include "study/drills/drill.h"
#include "study/protocols/entry_notes.h"

#include <string.h>

#define STRATEGY "partition.assignment.strategy"
#define RESTART_MARGIN (15 * SECOND)

/* The defaults of the Java client from 3.0 and of librdkafka from 1.7. */
#define USUAL_HEARTBEAT (3 * SECOND)
#define USUAL_SESSION (45 * SECOND)

/* The move of one consumer entry to an option. */
typedef struct Move {
    const Scenario *scenario;
    const EntrySpec *entry;
    const ClientSettings *settings;
    const Document *document;
    Release client; /* after any upgrade */
    bool needs_newer_brokers;
    bool leaves_timers;
    EntryNotes *overrides; /* these three are shared by the moves of all entries */
    EntryNotes *needs;
    EntryNotes *drops;
} Move;

G_GNUC_PRINTF(2, 3) static void need(const Move *move, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    entry_notes_add_text(move->needs, move->entry->name, text);
}

static void set(const Move *move, const char *key, Value value)
{
    if (value.kind == VALUE_TEXT)
        value.text = spelling_own_value(move->client.family, key, value.text);
    entry_notes_add_override(move->overrides, move->entry->name, spelling_own(move->client.family, key),
                             value);
}

static void drop(const Move *move, const char *key)
{
    const Value value = document_value(move->document, in_entry(move->entry->name), key);
    if (value_is_absent(value))
        return;
    g_autoptr(Override) dropped = override_new(spelling_own(move->client.family, key), value);
    entry_notes_add_text(move->drops, move->entry->name, dropped->text);
    set(move, key, value_unset());
}

static void upgrade_client(Move *move)
{
    const Release newest = release_newest_like(move->client);
    need(move, "A newer client than %s; played with %s, and its defaults.", release_name(move->client).text,
         release_name(newest).text);
    set(move, "client", value_of_text(release_name(newest).text));
    Text framework;
    if (framework_needs_upgrade(&move->entry->spec->framework, newest, &framework)) {
        need(move, "A newer %s to go with that client; played with %s.",
             framework_facts(move->entry->spec->framework.kind)->name, framework.text);
        set(move, "framework", value_of_text(framework.text));
    }
    move->client = newest;
    if (!release_check_pair(newest, move->scenario->cluster.release, NULL))
        move->needs_newer_brokers = true;
}

static void warn_of_orphans(const Move *move)
{
    need(move,
         "An alert on partitions without an owner: a static member that is replaced between the two rounds "
         "of a cooperative rebalance leaves some.");
}

/* KIP-848 leaves a client's timers behind. It would win by that alone if the classic options kept slow ones.
 */
static void tune_heartbeat(const Move *move)
{
    if (move->leaves_timers || move->settings->group_protocol != PROTOCOL_CLASSIC ||
        move->settings->heartbeat_interval <= USUAL_HEARTBEAT)
        return;
    set(move, "heartbeat.interval.ms", value_of_duration(USUAL_HEARTBEAT));
    need(move, "A heartbeat every %s instead of %s, so that members hear of a rebalance sooner.",
         units_readable(USUAL_HEARTBEAT).text, units_readable(move->settings->heartbeat_interval).text);
}

/* A static member's session must outlast a restart, and without a heartbeat thread it must outlast a batch.
 */
static bool has_slow_session(const Move *move)
{
    return move->settings->group_protocol == PROTOCOL_CLASSIC && move->settings->instance_id == NULL &&
           behaviour_of_client(move->client).has_heartbeat_thread &&
           move->settings->session_timeout > USUAL_SESSION &&
           USUAL_SESSION >= move->scenario->cluster.settings.min_session_timeout;
}

static void tune_timers(Move *move)
{
    tune_heartbeat(move);
    if (move->leaves_timers || !has_slow_session(move))
        return;
    set(move, "session.timeout.ms", value_of_duration(USUAL_SESSION));
    need(move, "A session of %s instead of %s: a crash is noticed sooner, but no pause may last that long.",
         units_readable(USUAL_SESSION).text, units_readable(move->settings->session_timeout).text);
}

static void move_to_cooperative(Move *move)
{
    const bool is_kip848 = move->settings->group_protocol == PROTOCOL_CONSUMER;
    const char *name = assignor_name(ASSIGNOR_COOPERATIVE_STICKY, move->client);
    AssignorList list;
    if (!is_kip848 && assignor_list_is_cooperative(&move->settings->assignors))
        return;
    tune_timers(move);
    if (!assignor_list_parse(name, move->client, &list, NULL))
        upgrade_client(move);
    if (behaviour_of_client(move->client).assignor.ignores_older_generations)
        need(move, "Better a later client: in %s two members can read one partition. %s",
             release_name(move->client).text, pitfalls_of(move->client)->ownership_cure);
    if (is_kip848) {
        drop(move, "group.remote.assignor");
        set(move, "group.protocol", value_of_text("classic"));
        need(move, "One rolling restart, back to the classic protocol.");
    } else if (move->client.family->assignors->refuses_mixed_list) {
        need(move, "A stop of the whole group: %s cannot list eager and cooperative assignors together.",
             move->client.family->name);
    } else if (assignor_list_has(&move->settings->assignors, ASSIGNOR_COOPERATIVE_STICKY)) {
        need(move, "One rolling restart, as every member lists %s already.", name);
    } else {
        need(move, "Two rolling restarts: first add %s to the end of the list, then remove the others.",
             name);
    }
    if (move->settings->instance_id != NULL)
        warn_of_orphans(move);
    set(move, STRATEGY, value_of_text(name));
}

/* A static member keeps its partitions only if it is back within its session. */
static void make_room_for_restart(const Move *move)
{
    const PodTimes times = drill_pod_times(move->scenario, move->entry);
    const Micros restart = distribution_quantile(&times.startup, 0.99) + RESTART_MARGIN;
    const Micros wanted = micros_align_up(restart, 0, 5 * SECOND);
    const BrokerSettings *broker = &move->scenario->cluster.settings;
    if (move->settings->group_protocol == PROTOCOL_CONSUMER) {
        if (wanted > broker->consumer_session_timeout)
            need(move, "A restart within the brokers' session of %s, which is tight here.",
                 units_readable(broker->consumer_session_timeout).text);
    } else if (has_slow_session(move) && wanted < move->settings->session_timeout) {
        set(move, "session.timeout.ms", value_of_duration(MAX(wanted, USUAL_SESSION)));
        need(move, "A session of %s instead of %s, which still outlasts a restart.",
             units_readable(MAX(wanted, USUAL_SESSION)).text,
             units_readable(move->settings->session_timeout).text);
    } else if (wanted > move->settings->session_timeout &&
               wanted <= MIN(broker->max_session_timeout, move->settings->max_poll_interval)) {
        set(move, "session.timeout.ms", value_of_duration(wanted));
        need(move, "A session that outlasts a restart: %s instead of %s. A crash is noticed that much later.",
             units_readable(wanted).text, units_readable(move->settings->session_timeout).text);
    }
}

/* Whether a deploy runs a new pod beside the old one that has its static id. */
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
    const Setting *static_id = settings_find(setting_table_of(move->client), "group.instance.id");
    if (id != NULL && (move->entry->is_statefulset || strstr(id, "{pod}") == NULL) &&
        !rolls_over_own_id(move))
        return;
    tune_heartbeat(move);
    if (!setting_exists_in(static_id, move->client))
        upgrade_client(move);
    if (!move->scenario->cluster.behaviour.has_static_members)
        move->needs_newer_brokers = true;
    set(move, "group.instance.id", value_of_text("{name}"));
    need(move, "An id for each consumer that outlives its pod, and never two pods with one id: a "
               "StatefulSet, which deploys one pod at a time.");
    if (move->entry->spec->framework.kind == FRAMEWORK_CONNECT)
        need(move,
             "A connector for each task: consumer.override.group.instance.id gives all the tasks of one "
             "the same id, and they would fence each other.");
    if (!move->leaves_timers)
        make_room_for_restart(move);
    if (move->settings->group_protocol == PROTOCOL_CLASSIC &&
        assignor_list_is_cooperative(&move->settings->assignors))
        warn_of_orphans(move);
}

/* The drills show no failed commit then, but the user's brokers may be older than those that were played. */
static void warn_of_stale_epochs(const Move *move)
{
    const ClusterSpec *cluster = &move->scenario->cluster;
    if (move->entry->spec->commit == COMMIT_AUTO ||
        (cluster->behaviour.has_consumer_protocol && !cluster->behaviour.accepts_older_epochs))
        return;
    Release first = behaviour_first_with_consumer_protocol(release_newest_known());
    while (!behaviour_of_broker(first).accepts_older_epochs)
        first = release_next_line(first);
    const Text line = release_line_name(first);
    need(move,
         "Brokers from %s, as played. Older ones fail a commit that crosses a change of the group with "
         "STALE_MEMBER_EPOCH, and %s ends that (KIP-1251); --set version plays yours.",
         line.text, line.text);
}

static void move_to_kip_848(Move *move)
{
    const ClusterSpec *cluster = &move->scenario->cluster;
    if (move->settings->group_protocol == PROTOCOL_CONSUMER)
        return;
    if (!behaviour_of_client(move->client).has_consumer_protocol)
        upgrade_client(move);
    if (!cluster->behaviour.has_consumer_protocol)
        move->needs_newer_brokers = true;
    drop(move, STRATEGY);
    drop(move, "session.timeout.ms");
    drop(move, "heartbeat.interval.ms");
    drop(move, "group.protocol.type");
    set(move, "group.protocol", value_of_text("consumer"));
    const int policy = cluster->settings.migration_policy;
    need(move, "%s",
         policy == MIGRATION_BIDIRECTIONAL || policy == MIGRATION_UPGRADE
             ? "One rolling restart; the group converts while it runs."
             : "A stop of the whole group, as group.consumer.migration.policy forbids converting it.");
    warn_of_stale_epochs(move);
    if (rolls_over_own_id(move))
        need(move,
             "A StatefulSet, or no static ids: as played, a new pod whose id is still in use fails with %s.",
             error_name_for(ERROR_UNRELEASED_INSTANCE_ID, move->client));
    if (cluster->settings.consumer_session_timeout != move->settings->session_timeout)
        need(move, "The brokers' session of %s instead of your %s, and so that long to notice a crash.",
             units_readable(cluster->settings.consumer_session_timeout).text,
             units_readable(move->settings->session_timeout).text);
}

/* Brokers come first, in a real upgrade too. */
static void upgrade_brokers(ProtocolOption *option, Release present)
{
    const Text newest = release_name(release_newest_known());
    g_ptr_array_insert(option->overrides, 0, override_new("version", value_of_text(newest.text)));
    g_ptr_array_insert(
        option->needs, 0,
        g_strdup_printf("Newer brokers than %s; played with %s.", release_name(present).text, newest.text));
}

/* The family that keeps an entry from an option, as none of its releases has that; NULL if there is none. All
 * members of a group must have its assignor. */
static const ClientFamily *family_in_the_way(const Scenario *scenario, const EntrySpec *entry,
                                             OptionKind kind)
{
    const Release client = entry->spec->release;
    if (kind == OPTION_STATIC)
        return settings_name_of(client.family->settings, CLIENT_FIELD(instance_id)) == NULL ? client.family
                                                                                            : NULL;
    if (kind == OPTION_KIP_848)
        return behaviour_of_client(release_newest_like(client)).has_consumer_protocol ? NULL : client.family;
    for (int i = 0; i < scenario->entry_count && kind == OPTION_COOPERATIVE; i++) {
        const EntrySpec *other = &scenario->entries[i];
        if (!family_has_assignor(other->spec->release.family, ASSIGNOR_COOPERATIVE_STICKY) &&
            scenario_group_of(scenario, other->spec, other->first_consumer) ==
                scenario_group_of(scenario, entry->spec, entry->first_consumer))
            return other->spec->release.family;
    }
    return NULL;
}

static ProtocolOption make_option(const Document *document, const Scenario *scenario, OptionKind kind,
                                  bool leaves_timers)
{
    static const struct {
        const char *name;
        void (*move)(Move *move);
        const char *feature;
    } OPTIONS[OPTION_COUNT] = {{"present", NULL, NULL},
                               {"cooperative", move_to_cooperative, "cooperative assignor"},
                               {"static", move_to_static, "static membership"},
                               {"KIP-848", move_to_kip_848, "consumer protocol (KIP-848)"},
                               {"tuned", tune_timers, NULL}};
    g_autoptr(EntryNotes) overrides = entry_notes_new();
    g_autoptr(EntryNotes) needs = entry_notes_new();
    g_autoptr(EntryNotes) drops = entry_notes_new();
    bool needs_newer_brokers = false;
    g_autoptr(GPtrArray) lacks = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    int staying = 0;
    for (int i = 0; i < scenario->entry_count && kind != OPTION_PRESENT; i++) {
        const EntrySpec *entry = &scenario->entries[i];
        Move move = {.scenario = scenario,
                     .entry = entry,
                     .settings = &entry->spec->settings,
                     .document = document,
                     .client = entry->spec->release,
                     .leaves_timers = leaves_timers,
                     .overrides = overrides,
                     .needs = needs,
                     .drops = drops};
        const ClientFamily *family = family_in_the_way(scenario, entry, kind);
        if (family != NULL) {
            g_autofree char *lack = g_strdup_printf("%s has no %s.", family->name, OPTIONS[kind].feature);
            text_list_add_once(lacks, lack);
            need(&move, "No change, as %s", lack);
            staying++;
            continue;
        }
        OPTIONS[kind].move(&move);
        needs_newer_brokers |= move.needs_newer_brokers;
    }
    ProtocolOption option = {
        kind,
        OPTIONS[kind].name,
        staying > 0 && staying == scenario->entry_count ? g_strjoinv(" ", (char **)lacks->pdata) : NULL,
        overrides_new(),
        g_ptr_array_new_with_free_func(g_free),
        g_ptr_array_new_with_free_func(g_free)};
    entry_notes_list_overrides(overrides, scenario->entry_count, option.overrides);
    entry_notes_list_texts(needs, scenario->entry_count, option.needs);
    entry_notes_list_texts(drops, scenario->entry_count, option.drops);
    if (needs_newer_brokers)
        upgrade_brokers(&option, scenario->cluster.release);
    return option;
}

ProtocolOption protocol_option_make(const Document *document, const Scenario *scenario, OptionKind kind)
{
    return make_option(document, scenario, kind, false);
}

ProtocolOption protocol_option_make_bare(const Document *document, const Scenario *scenario, OptionKind kind)
{
    return make_option(document, scenario, kind, true);
}

void protocol_option_clear(ProtocolOption *option)
{
    g_free(option->obstacle);
    g_ptr_array_unref(option->overrides);
    g_ptr_array_unref(option->needs);
    g_ptr_array_unref(option->drops);
}
