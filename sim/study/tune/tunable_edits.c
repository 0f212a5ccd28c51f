#include "study/tune/tunable_edits.h"

#include "engine/text_list.h"
#include "scenario/in_force.h"
#include "study/check/fixes/remedies.h"
#include "study/check/places.h"
#include "study/range.h"

#include <string.h>

#define AUTO_COMMIT_KEY "enable.auto.commit"

/* The option of `protocols` that the value stands for, or NULL. */
static const ProtocolOption *option_of(const Retuning *retuning)
{
    const double number = retuning->value->number;
    const OptionKind kind = retuning->kind == TUNE_PROTOCOL && number == PROTOCOL_CONSUMER ? OPTION_KIP_848
                            : retuning->kind == TUNE_STATIC_IDS && number == STATIC_IDS_ON ? OPTION_STATIC
                            : retuning->kind == TUNE_ASSIGNOR && number == ASSIGNOR_COOPERATIVE_STICKY
                                ? OPTION_COOPERATIVE
                                : OPTION_PRESENT;
    return kind != OPTION_PRESENT ? &retuning->options[kind] : NULL;
}

static char *obstacle_of_releases(const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const ProtocolOption *option = option_of(retuning);
    if (option == NULL || option->obstacle != NULL)
        return option != NULL ? g_strdup(option->obstacle) : NULL;
    const char *feature = option->kind == OPTION_KIP_848  ? "The consumer protocol (KIP-848)"
                          : option->kind == OPTION_STATIC ? "Static membership"
                                                          : "The cooperative assignor";
    bool needs_client = option->kind == OPTION_KIP_848 && !subject->spec->behaviour.has_consumer_protocol;
    for (guint i = 0; i < option->overrides->len; i++)
        needs_client |= g_str_equal(key_field(overrides_at(option->overrides, i)->key), "client");
    if (needs_client || edits_change(option->overrides, "version"))
        return g_strdup_printf("%s needs %s; `rebalsim protocols` plays it so.", feature,
                               needs_client ? "a newer client" : "newer brokers");
    if (option->kind == OPTION_COOPERATIVE && subject_has_cooperative_bugs(subject))
        return g_strdup_printf("%s has known bugs in %s.", feature,
                               release_name(subject->spec->release).text);
    if (option->kind == OPTION_STATIC && subject->spec->framework.kind == FRAMEWORK_CONNECT)
        return g_strdup("The tasks of one connector would share a static id.");
    return NULL;
}

char *retuning_obstacle(const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const BrokerSettings *broker = &subject->scenario->cluster.settings;
    const Import *import = subject->check->options->import;
    const double number = retuning->value->number;
    char *obstacle = obstacle_of_releases(retuning);
    AssignorList list;
    if (obstacle != NULL)
        return obstacle;
    if (import != NULL && import_is_fixed_by_framework(import, tunable_key(retuning->kind, subject)))
        return g_strdup_printf("The framework decides %s.", tunable_key(retuning->kind, subject));
    if (retuning->kind == TUNE_ASSIGNOR &&
        !assignor_list_parse(assignor_name((Assignor)number, subject->spec->release), subject->spec->release,
                             &list, NULL))
        return g_strdup_printf("%s has no %s assignor.", release_name(subject->spec->release).text,
                               assignor_wire_name((Assignor)number));
    if (retuning->kind == TUNE_SESSION &&
        (number < (double)broker->min_session_timeout || number > (double)broker->max_session_timeout))
        return g_strdup_printf("The brokers take sessions from %s to %s.",
                               units_readable(broker->min_session_timeout).text,
                               units_readable(broker->max_session_timeout).text);
    if (retuning->kind == TUNE_COMMIT && subject->spec->framework.kind == FRAMEWORK_SPRING &&
        (number == COMMIT_AUTO || number == COMMIT_ASYNC))
        return g_strdup("Spring's container is left to make the commits, and to wait for them.");
    return NULL;
}

static void propose_unstated(Proposals *fixes, const Subject *subject, const char *key)
{
    if (subject_states(subject, key))
        propose(fixes, 0, subject, key, value_unset());
}

/* An option's override has a bare key if it is for all entries. */
static void propose_option(Proposals *fixes, const Subject *subject, const ProtocolOption *option)
{
    g_autofree char *own = g_strdup_printf("consumers/%s/", subject->entry->name);
    for (guint i = 0; i < option->overrides->len; i++) {
        const Override *override = overrides_at(option->overrides, i);
        if (strchr(override->key, '/') == NULL || g_str_has_prefix(override->key, own))
            propose(fixes, 0, subject, key_field(override->key), override->value);
    }
}

static void propose_in_deploys(Proposals *fixes, const Subject *subject, const char *key, Value value)
{
    const Scenario *scenario = subject->scenario;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        g_autofree char *place = g_strdup_printf("events/%d/%s", event->number, key);
        if (event->kind == EVENT_DEPLOY && event->first_consumer == subject->entry->first_consumer)
            propose_at(fixes, 0, place, value);
    }
}

static void propose_static_ids(Proposals *fixes, const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    if (retuning->value->number == STATIC_IDS_OFF) {
        propose_unstated(fixes, subject, tunable_name(TUNE_STATIC_IDS));
        return;
    }
    propose_option(fixes, subject, option_of(retuning));
    propose_in_deploys(fixes, subject, "strategy", value_of_text("statefulset"));
    for (const char *const *key = (const char *const[]){"surge", "unavailable", "steps", NULL}; *key != NULL;
         key++)
        propose_in_deploys(fixes, subject, *key, value_unset());
}

/* Kafka advises three heartbeats in a session. */
static void propose_tuned_session(Proposals *fixes, const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const Micros session = (Micros)retuning->value->number;
    const Micros third = MIN(session / 3, 3 * SECOND);
    if (session > subject->settings->session_timeout)
        propose_session(fixes, 0, subject, session);
    else if (!retuning->keeps_heartbeat && 3 * subject->settings->heartbeat_interval > session)
        propose_number(fixes, 0, subject, tunable_name(TUNE_HEARTBEAT),
                       third >= SECOND ? third / SECOND * 1000 : third / MILLISECOND);
}

static void propose_commits(Proposals *fixes, const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const CommitMode mode = (CommitMode)retuning->value->number;
    const bool switches = (mode == COMMIT_AUTO) != (subject->spec->commit == COMMIT_AUTO);
    /* A user's file can hold only the client's own switch, and their code does the rest. */
    if (switches && settings_find(subject_family(subject)->settings, AUTO_COMMIT_KEY) != NULL &&
        (subject_states(subject, AUTO_COMMIT_KEY) || subject->check->options->import != NULL))
        propose(fixes, 0, subject, AUTO_COMMIT_KEY, value_of_flag(mode == COMMIT_AUTO));
    if (subject->spec->framework.kind == FRAMEWORK_SPRING && subject_states(subject, ACK_MODE_KEY))
        propose_ack_mode(fixes, 0, subject, mode == COMMIT_RECORD ? "record" : "batch");
    propose(fixes, 0, subject, "commit", value_of_text(retuning->value->text.text));
}

static void propose_rollout(Proposals *fixes, const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const char *text = retuning->value->text.text;
    if (drill_first_deploy(subject->scenario, subject->entry)->rollout.strategy == STRATEGY_RECREATE)
        propose_in_deploys(fixes, subject, "strategy", value_of_text("rolling"));
    propose_in_deploys(fixes, subject, tunable_name(retuning->kind),
                       strchr(text, '%') != NULL ? value_of_text(text)
                                                 : value_of_number(retuning->value->number));
}

/* A pod has the shorter of two times to close in: Kubernetes' grace, and its framework's own timeout. */
static void propose_grace(Proposals *fixes, const Subject *subject, Micros grace)
{
    g_autoptr(GPtrArray) removals = subject_removals(subject);
    for (guint i = 0; i < removals->len; i++) {
        g_autofree char *place = g_strconcat(removals->pdata[i], "/grace", NULL);
        propose_at(fixes, 0, place, value_of_duration(grace));
    }
    if (subject->entry->shutdown_timeout < grace - EXIT_TIME)
        propose(fixes, 0, subject, "shutdown_timeout", value_of_duration(grace - EXIT_TIME));
}

static void propose_of_scaler(Proposals *fixes, const Retuning *retuning)
{
    g_autofree char *key = g_strconcat("autoscale/", tunable_name(retuning->kind), NULL);
    const double number = retuning->value->number;
    propose(fixes, 0, retuning->subject, key,
            retuning->kind == TUNE_LAG_THRESHOLD ? value_of_number(number)
                                                 : value_of_duration((Micros)number));
}

static void propose_setting(Proposals *fixes, const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const TunableKind kind = retuning->kind;
    const double number = retuning->value->number;
    const char *key = tunable_key(kind, subject);
    if (kind == TUNE_PROTOCOL && number == PROTOCOL_CONSUMER) {
        propose_option(fixes, subject, option_of(retuning));
        return;
    }
    if (kind == TUNE_PROTOCOL)
        propose_unstated(fixes, subject, tunable_name(TUNE_SERVER_ASSIGNOR));
    else if (kind == TUNE_SESSION)
        propose_tuned_session(fixes, retuning);
    else if (g_str_equal(key, spec_rejoin_limit_key(subject->spec)))
        propose_rejoin_limit(fixes, 0, subject, number);
    propose(fixes, 0, subject, kind == TUNE_BATCH ? key : tunable_name(kind),
            kind == TUNE_ASSIGNOR ? value_of_text(assignor_name((Assignor)number, subject->spec->release))
            : !tunable_is_ordered(kind)
                ? value_of_text(retuning->value->text.text)
                : value_of_number(kind == TUNE_BATCH ? number : number / MILLISECOND));
}

void retuning_add_edits(const Retuning *retuning, Overrides *edits)
{
    const TunableKind kind = retuning->kind;
    Proposals fixes = {.edits_by_rank = {edits}};
    if (kind == TUNE_STATIC_IDS)
        propose_static_ids(&fixes, retuning);
    else if (kind == TUNE_COMMIT)
        propose_commits(&fixes, retuning);
    else if (kind == TUNE_SURGE || kind == TUNE_UNAVAILABLE)
        propose_rollout(&fixes, retuning);
    else if (kind == TUNE_GRACE)
        propose_grace(&fixes, retuning->subject, (Micros)retuning->value->number);
    else if (kind > TUNE_GRACE)
        propose_of_scaler(&fixes, retuning);
    else
        propose_setting(&fixes, retuning);
    g_free(fixes.remarks[0]);
}

/* Old and new members must share an assignor while the pods roll. */
static const char *steps_to_eager(const Subject *subject, Assignor assignor)
{
    const AssignorList *present = &subject->settings->assignors;
    if (subject->settings->group_protocol != PROTOCOL_CLASSIC || assignor_list_has(present, assignor))
        return NULL;
    return assignor_list_is_cooperative(present)
               ? "A stop of the whole group, as the change is from a cooperative assignor to an eager one."
               : "Two rolling restarts: first add the new assignor to the end of the list, then remove the "
                 "others.";
}

static char *need_of(const Retuning *retuning)
{
    const Subject *subject = retuning->subject;
    const double number = retuning->value->number;
    const double present = tunable_number(retuning->kind, subject);
    const int policy = subject->scenario->cluster.settings.migration_policy;
    switch (retuning->kind) {
    case TUNE_PROTOCOL:
        return g_strdup(policy == MIGRATION_BIDIRECTIONAL || policy == MIGRATION_DOWNGRADE
                            ? "One rolling restart, back to the classic protocol."
                            : "A stop of the whole group, as group.consumer.migration.policy forbids "
                              "converting it back.");
    case TUNE_ASSIGNOR:
        return g_strdup(steps_to_eager(subject, (Assignor)number));
    case TUNE_COMMIT:
        return subject->spec->framework.kind != FRAMEWORK_NONE ? NULL
               : number == COMMIT_AUTO
                   ? g_strdup("A change to your code, which then makes no commits itself.")
                   : g_strdup("A change to the way in which your code commits.");
    case TUNE_SURGE:
        return number > present ? g_strdup_printf("Room in the cluster for %.0f more pod%s during a deploy.",
                                                  number, number == 1 ? "" : "s")
                                : NULL;
    case TUNE_UNAVAILABLE:
        return number > present
                   ? g_strdup_printf("Trust in each release: up to %.0f old pod%s stopped before "
                                     "any new one is ready.",
                                     number, number == 1 ? " is" : "s are")
                   : NULL;
    default:
        return NULL;
    }
}

void retuning_add_needs(const Retuning *retuning, GPtrArray *needs)
{
    const ProtocolOption *option = option_of(retuning);
    g_autofree char *need = option == NULL ? need_of(retuning) : NULL;
    for (guint i = 0; option != NULL && i < option->needs->len; i++)
        text_list_add_once(needs, option->needs->pdata[i]);
    if (need != NULL)
        text_list_add_once(needs, need);
}
