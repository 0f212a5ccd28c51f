#include "scenario/application/framework.h"

#include "kafka/spring_behaviour.h"
#include "scenario/read/distribution.h"

#include <string.h>

#define ACK_MODE_KEY "spring.kafka.listener.ack-mode"

void read_framework_and_client(const Node *entry, ConsumerSpec *spec)
{
    const Node client = node_member(entry, "client");
    const Node framework = node_member(entry, "framework");
    spec->release = node_release(&client, release_default_client());
    const char *text = node_text(&framework, NULL);
    if (text == NULL)
        return;
    Release bundled = spec->release;
    GError *error = NULL;
    if (framework_parse(text, &spec->framework, &bundled, &error)) {
        spec->release = node_present(&client) ? spec->release : bundled;
        if (!framework_check_client(&spec->framework, spec->release, &error))
            node_refuse_clash(&framework, &client, "%s", error->message);
        else if (framework_release_caveat(&spec->framework) != NULL)
            node_warn(&framework, "%s %s", text, framework_release_caveat(&spec->framework));
        g_clear_error(&error);
    }
    node_adopt(&framework, &error);
}

static void read_own_settings(const Node *config, ConsumerSpec *spec)
{
    const SettingTable *table = framework_facts(spec->framework.kind)->settings;
    for (Node node = {0}; node_next(config, &node);) {
        const Setting *setting = settings_find(table, node.key);
        const UnmodelledSetting *unmodelled = settings_find_unmodelled(table, node.key);
        GError *error = NULL;
        if (cJSON_IsNull(node.json))
            continue;
        if (setting != NULL)
            setting_parse(setting, node_text(&node, ""), spec->release, &spec->framework, &error);
        else if (unmodelled != NULL && unmodelled->effect != NULL)
            node_warn(&node, "ignored: rebalsim does not model %s", unmodelled->effect);
        node_adopt(&node, &error);
    }
}

/* ConcurrentMessageListenerContainer numbers its consumers, even if it has only one. */
static const char *with_thread_suffix(const Node *entry, const char *id)
{
    if (id == NULL || id[0] == '\0' || strstr(id, "{thread}") != NULL)
        return id;
    return scenario_keep(entry->reader->scenario, g_strconcat(id, "-{thread}", NULL));
}

static void warn_of_idle_setting(const Node *config, const char *key, bool is_read, const char *when)
{
    if (!is_read && node_present(MEMBER(config, key)))
        node_warn(MEMBER(config, key), "ignored, as Spring ignores it %s", when);
}

static void warn_of_idle_settings(const Node *config, const ConsumerSpec *spec)
{
    const SpringAckMode mode = (SpringAckMode)spec->framework.spring.ack_mode;
    warn_of_idle_setting(config, ACK_MODE_KEY, spec->commit != COMMIT_AUTO, "under automatic commits");
    warn_of_idle_setting(config, "spring.kafka.listener.ack-count",
                         mode == ACK_COUNT || mode == ACK_COUNT_TIME,
                         "unless ack-mode is count or count_time");
    warn_of_idle_setting(config, "spring.kafka.listener.ack-time", mode == ACK_TIME || mode == ACK_COUNT_TIME,
                         "unless ack-mode is time or count_time");
    const bool takes_batches = spec->framework.spring.listener_type == LISTENER_BATCH;
    if (spec->framework.spring.immediate_stop)
        warn_of_idle_setting(config, "spring.kafka.listener.immediate-stop",
                             !takes_batches && spring_behaviour(&spec->framework).has_immediate_stop,
                             takes_batches ? "for a batch listener" : "before 2.5.11 and 2.6.5");
}

/* "commit" gives the ack mode if none is stated. Beside a stated one, it says only whether commits wait. */
static void settle_ack_mode(const Node *entry, ConsumerSpec *spec)
{
    const Node config = node_member(entry, "config");
    const Node stated = node_member(&config, ACK_MODE_KEY);
    const Node commit = node_member(entry, "commit");
    SpringSpec *spring = &spec->framework.spring;
    if (!node_present(&stated) && spec->commit == COMMIT_RECORD)
        spring->ack_mode = ACK_RECORD;
    const bool is_per_record = spring->ack_mode == ACK_RECORD || spring->ack_mode == ACK_MANUAL_IMMEDIATE;
    const bool is_manual = spring->ack_mode == ACK_MANUAL || spring->ack_mode == ACK_MANUAL_IMMEDIATE;
    const bool takes_batches = spring->listener_type == LISTENER_BATCH;
    const Node *culprit = node_present(&stated) ? &stated : &commit;
    if (spec->commit == COMMIT_RECORD && !is_per_record)
        node_refuse_clash(&commit, &stated, "\"record\" contradicts ack-mode %s", node_text(&stated, ""));
    else if (spec->commit == COMMIT_AUTO && is_manual)
        node_reject(&stated, (Remedy){.setting = &stated},
                    "Spring refuses to start: a manual ack-mode needs automatic commits off");
    else if (spring->ack_mode == ACK_RECORD && takes_batches)
        node_reject(culprit, (Remedy){.setting = culprit},
                    "Spring refuses to start: a commit after each record does not go with a batch listener");
    if (spec->commit == COMMIT_SYNC || spec->commit == COMMIT_RECORD)
        spec->commit = is_per_record && !takes_batches ? COMMIT_RECORD : COMMIT_SYNC;
    warn_of_idle_settings(&config, spec);
}

/* The worker gives a sink task's consumer these defaults (Worker.baseConsumerConfigs). */
static void settle_sink_task(const Node *entry, ConsumerSpec *spec)
{
    const Node config = node_member(entry, "config");
    const Node commit = node_member(entry, "commit");
    if (node_present(&commit) && (spec->commit == COMMIT_SYNC || spec->commit == COMMIT_ASYNC))
        node_warn(&commit, "ignored, as a sink task commits by itself, every offset.flush.interval.ms");
    else if (node_present(&commit))
        node_refuse_clash(
            &commit, MEMBER(entry, "framework"),
            "a sink task commits by itself, every offset.flush.interval.ms; unset this with null");
    if (spec->commit == COMMIT_AUTO)
        node_refuse_clash(MEMBER(&config, "enable.auto.commit"), MEMBER(entry, "framework"),
                          "rebalsim does not model a sink task whose consumer also commits by itself");
    if (!node_present(MEMBER(&config, "auto.offset.reset")))
        spec->settings.offset_reset = RESET_EARLIEST;
    spec->commit = COMMIT_ASYNC;
    spec->framework.connect.on_commit = read_distribution(MEMBER(entry, "on_commit"));
}

void read_framework_settings(const Node *entry, ConsumerSpec *spec)
{
    if (spec->framework.kind == FRAMEWORK_NONE)
        return;
    read_own_settings(MEMBER(entry, "config"), spec);
    spec->framework.has_usual_shutdown = !node_present(MEMBER(entry, "shutdown_timeout"));
    if (spec->framework.kind == FRAMEWORK_CONNECT) {
        settle_sink_task(entry, spec);
        return;
    }
    settle_ack_mode(entry, spec);
    spec->settings.client_id = with_thread_suffix(entry, spec->settings.client_id);
    spec->settings.instance_id = with_thread_suffix(entry, spec->settings.instance_id);
}

static void require_framework(const Node *node, const Node *entry, const ConsumerSpec *spec,
                              FrameworkKind owner)
{
    if (owner != FRAMEWORK_NONE && owner != spec->framework.kind && node->json != NULL &&
        !cJSON_IsNull(node->json))
        node_refuse_clash(node, MEMBER(entry, "framework"),
                          "this belongs to %s, and needs \"framework\": \"%s\"; or unset it with null",
                          framework_facts(owner)->name, framework_facts(owner)->id);
}

void check_framework_keys(const Node *entry, const ConsumerSpec *spec)
{
    const Node config = node_member(entry, "config");
    for (Node node = {0}; node_next(&config, &node);)
        require_framework(&node, entry, spec, framework_with_setting(node.key));
    require_framework(MEMBER(entry, "on_commit"), entry, spec, FRAMEWORK_CONNECT);
    if (spec->retry.pauses && spec->framework.spring.listener_type == LISTENER_BATCH)
        warn_of_idle_setting(MEMBER(entry, "retry"), "wait", false,
                             "for a batch listener, whose handler has a back-off of its own");
    if (spec->framework.kind != FRAMEWORK_NONE && spec->workers > 0)
        node_refuse_clash(
            MEMBER(entry, "workers"), MEMBER(entry, "framework"),
            "%s processes records on the thread that polls; use \"threads\" for more consumers, "
            "or unset \"framework\" with null",
            framework_facts(spec->framework.kind)->name);
}
