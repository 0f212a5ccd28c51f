/* What depends on the client family is left to its EntryRules. */
#include "scenario/read/consumer_spec.h"

#include "scenario/application/dependencies.h"
#include "scenario/application/framework.h"
#include "scenario/application/processing.h"
#include "scenario/application/retry.h"
#include "scenario/application/subscription.h"
#include "scenario/read/config.h"
#include "scenario/read/distribution.h"
#include "scenario/read/entry_rules.h"
#include "scenario/scenario_limits.h"

#include <string.h>

Node setting_node(const Node *config, Release release, const char *name)
{
    const SettingTable *table = setting_table_of(release);
    const Setting *setting = settings_find(table, name);
    Node found = node_member(config, name);
    for (Node node = {0}; setting != NULL && setting->alias != NULL && node_next(config, &node);)
        if (node.key != NULL && !cJSON_IsNull(node.json) && settings_find(table, node.key) == setting)
            found =
                node_member(config, strcmp(node.key, setting->name) == 0 ? setting->name : setting->alias);
    return found;
}

static void read_commit_mode(const Node *node, ConsumerSpec *spec)
{
    const Node config = node_member(node, "config");
    const Node automatic = setting_node(&config, spec->release, "enable.auto.commit");
    /* Both frameworks switch automatic commits off, unless they are asked for. */
    if (spec->framework.kind != FRAMEWORK_NONE && automatic.json == NULL)
        spec->settings.auto_commit = false;
    spec->commit = (CommitMode)node_choice_among(
        MEMBER(node, "commit"), spec->settings.auto_commit ? COMMIT_AUTO : COMMIT_SYNC, COMMIT_MODES);
    if (automatic.json != NULL && spec->settings.auto_commit != (spec->commit == COMMIT_AUTO))
        node_refuse_clash(MEMBER(node, "commit"), &automatic, "\"%s\" contradicts %s=%s",
                          COMMIT_MODES[spec->commit], automatic.key,
                          spec->settings.auto_commit ? "true" : "false");
    spec->settings.auto_commit = spec->commit == COMMIT_AUTO;
}

Text remedy_number(int64_t number)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%" G_GINT64_FORMAT, (gint64)number);
    return text;
}

/* A client takes an empty value as none. */
static bool is_stated(const Node *setting)
{
    return node_present(setting) && g_strcmp0(cJSON_GetStringValue(setting->json), "") != 0;
}

static void reject_consumer_protocol(const Node *protocol, Release client)
{
    const Release first = behaviour_first_with_consumer_protocol(client);
    const Remedy remedy = {.setting = protocol, .rival = MEMBER(protocol->parent->parent, "client")};
    if (release_exists(first))
        node_reject(protocol, remedy, "the consumer protocol needs client %s or later, not %s",
                    release_name(first).text, release_name(client).text);
    else
        node_reject(protocol, remedy, "%s does not have the consumer protocol", client.family->name);
}

static void check_protocol(const Node *config, const ConsumerSpec *spec)
{
    static const char *const classic_only[] = {"partition.assignment.strategy", "session.timeout.ms",
                                               "heartbeat.interval.ms", NULL};
    static const char *const consumer_only[] = {"group.remote.assignor", NULL};
    const ClientFamily *family = spec->release.family;
    const bool is_kip848 = spec->settings.group_protocol == PROTOCOL_CONSUMER;
    const Node protocol = setting_node(config, spec->release, "group.protocol");
    if ((is_kip848 || g_ascii_strcasecmp(node_text(&protocol, ""), "consumer") == 0) &&
        !spec->behaviour.has_consumer_protocol)
        reject_consumer_protocol(&protocol, spec->release);
    if (family->entry_rules->takes_either_protocols_settings && is_kip848)
        return;
    if (!is_kip848 && family->entry_rules->ignores_remote_assignor) {
        if (node_present(MEMBER(config, consumer_only[0])))
            node_warn(MEMBER(config, consumer_only[0]),
                      "ignored, as %s ignores it when group.protocol=classic", family->name);
        return;
    }
    for (const char *const *name = is_kip848 ? classic_only : consumer_only;
         *name != NULL && spec->behaviour.has_consumer_protocol; name++)
        if (is_stated(MEMBER(config, *name)))
            node_reject_with_hint(MEMBER(config, *name),
                                  (Remedy){.setting = MEMBER(config, *name), .rival = &protocol},
                                  "unset it with null",
                                  "the client refuses to start: this cannot be set when group.protocol=%s",
                                  is_kip848 ? "consumer" : "classic");
}

/* A placeholder such as ${HOSTNAME} is not filled in, and so would give every pod the same id. */
static void doubt_placeholders(const Node *config, Release release)
{
    static const char *const keys[] = {"group.id", "group.instance.id", "client.id"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Node node = setting_node(config, release, keys[i]);
        const char *text = cJSON_GetStringValue(node.json);
        if (text != NULL && strpbrk(text, "${") != NULL &&
            g_regex_match_simple("\\$[({A-Za-z]|\\{(?!(name|pod|thread)\\})", text, 0, 0))
            node_warn(&node, "only {name}, {pod} and {thread} are filled in; the rest is the same text for "
                             "every consumer");
    }
}

static void refuse_other_families_keys(const Node *entry, const ClientFamily *family)
{
    for (const Field *field = CONSUMER_FIELDS; field->key != NULL; field++) {
        const Node node = node_member(entry, field->key);
        if (!node_present(&node) || family_takes_entry_key(family, field->key))
            continue;
        const char *owner = family_with_entry_key(field->key)->name;
        const char *without_callback = family->entry_rules->without_callback_key;
        if (strcmp(field->key, "batch") == 0)
            node_refuse(&node, "this is for %s; %s has %s", owner, family->name, family->batch_key);
        else if (strcmp(field->key, "rebalance_callback") == 0 && without_callback != NULL)
            node_refuse(&node, "this is for %s; %s %s", owner, family->name, without_callback);
        else
            node_refuse(&node, "this is for %s, and not for %s", owner, family->name);
    }
}

/* The client, its settings, and all that must be checked against them. */
static void read_client(const Node *entry, ConsumerSpec *spec)
{
    const Node config = node_member(entry, "config");
    read_framework_and_client(entry, spec);
    spec->behaviour = behaviour_of_client(spec->release);
    spec->rebalance_callback = true;
    read_settings(&config, spec->release, &spec->settings);
    doubt_placeholders(&config, spec->release);
    read_commit_mode(entry, spec);
    read_framework_settings(entry, spec);
    spec->release.family->entry_rules->read(entry, spec);
    refuse_other_families_keys(entry, spec->release.family);
    check_protocol(&config, spec);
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

ConsumerSpec *read_consumer_spec(const Node *node)
{
    ConsumerSpec *spec = scenario_keep(node->reader->scenario, g_new0(ConsumerSpec, 1));
    node_is_object(node, CONSUMER_FIELDS);
    if (++node->reader->specs > LIMIT_ENTRIES)
        node_refuse(node,
                    "there are more than the limit of %d entries, counting each event's \"set\"; \"count\" "
                    "makes many consumers of one",
                    LIMIT_ENTRIES);
    read_client(node, spec);
    read_leave_on_close(MEMBER(node, "leave_on_close"), spec);
    read_subscription(node, spec);
    const EntryRules *rules = spec->release.family->entry_rules;
    if (rules->warn_of_bugs != NULL)
        rules->warn_of_bugs(node, spec);
    read_slow_records(MEMBER(node, "slow_records"), &spec->work);
    read_processing(MEMBER(node, "processing"), spec);
    spec->dependency = read_dependency_name(MEMBER(node, "calls"));
    read_retry(node, spec);
    spec->batch_cost = read_distribution(MEMBER(node, "batch_cost"));
    spec->on_assigned = read_distribution(MEMBER(node, "on_assigned"));
    spec->on_revoked = read_distribution(MEMBER(node, "on_revoked"));
    read_gc(MEMBER(node, "gc"), spec);
    read_workers(MEMBER(node, "workers"), spec);
    check_framework_keys(node, spec);
    if (rules->check_loop != NULL)
        rules->check_loop(node, spec);
    if (spec->workers > 0 && spec->commit == COMMIT_RECORD)
        node_refuse(MEMBER(node, "commit"),
                    "\"record\" needs the polling thread to do the work; with workers use \"sync\"");
    spec->restart_after = node_duration(MEMBER(node, "restart_after"));
    spec->loop = loop_for(spec);
    spec->first_alike = spec;
    return spec;
}
