/* Settings that Kafka accepts, and that do harm. */
#include "kafka/pitfalls.h"
#include "scenario/assumed.h"
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

#include <string.h>

#define LONG_SESSION (2 * MINUTE)
#define QUICK_REFRESH (30 * SECOND)

static void rule_heartbeat(const Subject *subject)
{
    const Micros session = subject->settings->session_timeout;
    const Micros heartbeat = subject->settings->heartbeat_interval;
    /* Kafka advises at most a third of the session. Users often round that up, so this allows 5/14. */
    if (14 * heartbeat <= 5 * session)
        return;
    const bool never_arrives = heartbeat >= session;
    Proposals *fixes = raise_finding(
        subject, "heartbeat-too-slow", never_arrives ? SEVERITY_ERROR : SEVERITY_WARNING,
        "heartbeat.interval.ms",
        (FixTest){DRILL_REST,
                  .measure =
                      subject->check->service->runs_at_rest ? MEASURE_PAUSE_MARGIN : MEASURE_EXPULSIONS,
                  .demand = DEMAND_NOTHING},
        "A heartbeat every %s %s the session of %s, so %s.", units_readable(heartbeat).text,
        never_arrives ? "cannot keep up" : "is more than a third of", units_readable(session).text,
        never_arrives ? "healthy members are expelled"
                      : "a late one can expel a healthy member, and rebalances start slowly");
    finding_rests_on(subject->check, fixes->finding, "session.timeout.ms");
    propose_number(fixes, 0, subject, "heartbeat.interval.ms", MIN(session / 3, 3 * SECOND) / MILLISECOND);
}

static void rule_long_session(const Subject *subject)
{
    const Micros session = subject->settings->session_timeout;
    if (session <= LONG_SESSION || !subject->spec->behaviour.has_heartbeat_thread)
        return;
    /* A static member needs it to outlast a restart. */
    const bool is_static = subject->settings->instance_id != NULL;
    Proposals *fixes = raise_finding(
        subject, "long-session", is_static ? SEVERITY_NOTE : SEVERITY_WARNING, "session.timeout.ms",
        (FixTest){DRILL_CRASH, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN, .confirms_finding = true},
        "After a crash nobody reads that pod's partitions for up to %s. Slow processing needs no long "
        "session: that is what max.poll.interval.ms is for.",
        units_readable(session).text);
    propose_session(fixes, 0, subject, is_static ? 2 * USUAL_SESSION : USUAL_SESSION);
}

/* A log prints the default list as if it had been chosen, so that list counts as no choice wherever it
 * stands. */
static bool begins_with_default_list(const AssignorList *list)
{
    return list->count >= 2 && list->items[0] == ASSIGNOR_RANGE &&
           list->items[1] == ASSIGNOR_COOPERATIVE_STICKY;
}

/* Whether an event makes the entry cooperative. A list with both kinds of assignor is the right first step of
 * that move. */
static bool moves_to_cooperative(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->has_own_spec &&
            scenario_process_of(scenario, event->first_consumer)->entry == subject->entry &&
            assignor_list_is_cooperative(&event->spec->settings.assignors))
            return true;
    return false;
}

static void rule_eager(const Subject *subject)
{
    const AssignorList *list = &subject->settings->assignors;
    const char *name = assignor_name(ASSIGNOR_COOPERATIVE_STICKY, subject->spec->release);
    const bool lists_it = assignor_list_has(list, ASSIGNOR_COOPERATIVE_STICKY);
    const ClientPitfalls *pitfalls = pitfalls_of(subject->spec->release);
    const bool expects_it = lists_it && !begins_with_default_list(list);
    if (assignor_list_is_cooperative(list) || subject->event != NULL || moves_to_cooperative(subject) ||
        (!expects_it && subject_has_unequal_topics(subject)) ||
        (!lists_it && list->items[0] != ASSIGNOR_STICKY && pitfalls->eager_assignors == NULL))
        return;
    /* A deploy that loses members has a graver cause, which would swamp the gain. Static members would trade
     * it for static-with-cooperative. */
    const DrillRun *deploy = check_drill(subject->check, DRILL_DEPLOY);
    if (!expects_it &&
        (deploy == NULL || drill_run_expulsions(deploy) > 0 || subject->settings->instance_id != NULL))
        return;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_own_dearer = pitfalls->has_slow_second_round && own != NULL && deploy != NULL &&
                               own->result->metrics[METRIC_UNOWNED_PARTITION_S] >
                                   2 * deploy->result->metrics[METRIC_UNOWNED_PARTITION_S];
    const FixTest test = {is_own_dearer && own->scenario->event_count > 0 ? AS_WRITTEN : DRILL_DEPLOY,
                          .measure = MEASURE_IDLE, .demand = expects_it ? DEMAND_NOTHING : DEMAND_GAIN,
                          .confirms_finding = !expects_it, .needs_other_seeds = !expects_it};
    Proposals *fixes =
        raise_finding(subject, "eager-not-cooperative", expects_it ? SEVERITY_WARNING : SEVERITY_NOTE,
                      STRATEGY_KEY, test, "%s, so every rebalance stops all partitions.",
                      expects_it ? "The client stays eager while the list holds any eager assignor"
                      : lists_it ? "The default list names CooperativeStickyAssignor but is eager"
                      : pitfalls->eager_assignors != NULL ? pitfalls->eager_assignors
                                                          : "StickyAssignor is eager despite its name");
    propose(fixes, 0, subject, STRATEGY_KEY, value_of_text(name));
    /* Alone in the list, the cooperative assignor would bring this release's bugs into play. */
    g_autofree char *steps = steps_to_cooperative(subject);
    g_autofree char *with_upgrade =
        g_strjoin(" ", "Upgrade first: this release has bugs in cooperative rebalances.", steps, NULL);
    if (subject_has_cooperative_bugs(subject))
        propose_upgrade(fixes, 0, subject);
    propose_remark(fixes, 0, subject_has_cooperative_bugs(subject) ? with_upgrade : steps);
}

/* Whether a static member's return is the last thing that happened to the group, and a partition still has no
 * owner. */
static bool ends_with_orphan(const Subject *subject, const DrillRun *own)
{
    const GArray *episodes = own->result->episodes;
    const int group = scenario_group_of(subject->scenario, subject->spec, subject->entry->first_consumer);
    const Episode *last = NULL;
    for (guint i = 0; i < episodes->len; i++)
        if (g_array_index(episodes, Episode, i).group == group)
            last = &g_array_index(episodes, Episode, i);
    if (last == NULL || last->kind != EPISODE_STATIC_RETURN)
        return false;
    const EntrySpec *returned = scenario_process_of(own->scenario, last->consumer)->entry;
    /* Any other wait for an owner would have ended with the session. */
    return own->result->unowned_at_end > 0 &&
           own->result->metrics[METRIC_MISOWNED_END_S] >
               micros_to_seconds(spec_session(own->scenario, returned->spec) +
                                 spec_heartbeat(own->scenario, returned->spec));
}

/* The second round is asked for by the member that gave partitions up, and its successor knows nothing of
 * that. */
static void rule_static_cooperative(const Subject *subject)
{
    if (subject->settings->instance_id == NULL ||
        !assignor_list_is_cooperative(&subject->settings->assignors))
        return;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_seen = own != NULL && ends_with_orphan(subject, own);
    Proposals *fixes = raise_finding(
        subject, "static-with-cooperative", is_seen ? SEVERITY_ERROR : SEVERITY_NOTE, "group.instance.id",
        (FixTest){is_seen ? AS_WRITTEN : DRILL_REST, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN},
        "%s between the two rounds of a cooperative rebalance. Its successor causes no rebalance, so the "
        "partitions that were to move stay with nobody until something else does.",
        is_seen ? "In the run as written a static member is replaced" : "A static member may be replaced");
    if (is_seen)
        propose(fixes, 0, subject, "group.instance.id", value_unset());
}

static const char *refresh_key(const ConsumerSpec *spec)
{
    return spec->behaviour.has_topic_refresh_interval ? "topic.metadata.refresh.interval.ms"
                                                      : "metadata.max.age.ms";
}

static bool has_growing_topic(const Subject *subject)
{
    for (int i = 0; i < subject->spec->topics.count; i++)
        if (subject->scenario->topics[subject->spec->topics.topics[i]].traffic.size_count > 1)
            return true;
    return false;
}

/* Under the consumer protocol the coordinator finds new partitions, and tells the members. */
static void rule_refresh(const Subject *subject)
{
    const Micros refresh = spec_topic_refresh(subject->spec);
    const bool grows = has_growing_topic(subject);
    const bool never_looks = refresh <= 0 && subject->spec->behaviour.has_topic_refresh_interval;
    if (!never_looks && !(grows && refresh > MINUTE))
        return;
    g_autofree char *wait =
        never_looks
            ? g_strdup("never, as that is switched off; only a rebalance brings them in")
            : g_strdup_printf("every %s, and their records wait that long", units_readable(refresh).text);
    Proposals *fixes = raise_finding(
        subject, "new-partitions-unread", grows ? SEVERITY_WARNING : SEVERITY_NOTE,
        refresh_key(subject->spec),
        (FixTest){grows ? AS_WRITTEN : DRILL_GROWTH, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN,
                  .confirms_finding = true},
        "The client looks for new partitions by %s%s: %s.", refresh_key(subject->spec),
        subject->spec->behaviour.has_topic_refresh_interval ? ", and not by metadata.max.age.ms" : "", wait);
    propose_number(fixes, 0, subject, refresh_key(subject->spec), QUICK_REFRESH / MILLISECOND);
}

static void rule_reset(const Subject *subject)
{
    const bool grows = has_growing_topic(subject);
    if (subject->settings->offset_reset != RESET_LATEST)
        return;
    const Micros refresh = spec_topic_refresh(subject->spec);
    const bool is_kip848 = subject->settings->group_protocol == PROTOCOL_CONSUMER;
    g_autofree char *wait = is_kip848 || refresh <= 0
                                ? g_strdup("")
                                : g_strdup_printf(", for up to %s (%s)", units_readable(refresh).text,
                                                  refresh_key(subject->spec));
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_seen = own != NULL && verdict_has(&own->result->verdict, VERDICT_SKIPPED);
    const FixTest test = {grows || is_seen ? AS_WRITTEN : DRILL_GROWTH, .measure = MEASURE_LOST,
                          .demand = DEMAND_GAIN, .confirms_finding = !grows && !is_seen};
    Proposals *fixes =
        is_seen && !grows
            ? raise_finding(subject, "latest-skips-records", SEVERITY_ERROR, "auto.offset.reset", test,
                            "In the run as written a partition changes hands before its first commit, and "
                            "`latest` skips what was written meanwhile.")
            : raise_finding(
                  subject, "latest-skips-records", grows ? SEVERITY_ERROR : SEVERITY_NOTE,
                  "auto.offset.reset", test,
                  "%s, `latest` skips what is written to new partitions until the group notices them%s.",
                  grows ? "When the topic grows" : "If a topic ever gains a partition", wait);
    propose(fixes, 0, subject, "auto.offset.reset", value_of_text("earliest"));
}

static void rule_static_id(const Subject *subject)
{
    const char *id = subject->settings->instance_id;
    const char *earlier = subject->entry->spec->settings.instance_id;
    g_autofree char *place = subject_place(subject, "group.instance.id");
    const char *const cost = "A static member does not leave, so its partitions wait out the session";
    if (id != NULL && earlier != NULL && strcmp(id, earlier) != 0) {
        propose(raise_finding(subject, "static-id-changes", SEVERITY_ERROR, "group.instance.id",
                              (FixTest){AS_WRITTEN, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN,
                                        .confirms_finding = true},
                              "The process comes back with another id. %s.", cost),
                0, subject, "group.instance.id", value_of_text(earlier));
    } else if (id != NULL && strstr(id, "{pod}") != NULL && !subject->entry->is_statefulset) {
        const bool is_known = drill_first_deploy(subject->scenario, subject->entry) != NULL;
        Proposals *fixes = raise_finding(
            subject, "static-id-changes", is_known ? SEVERITY_ERROR : SEVERITY_WARNING, "group.instance.id",
            (FixTest){DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_GAIN},
            "The id follows the pod's name, which %s. %s, at every pod of every deploy.",
            is_known ? "changes in a Deployment"
                     : "changes unless this is a StatefulSet (give its manifest too)",
            cost);
        propose(fixes, 0, subject, "group.instance.id", value_unset());
        if (subject->settings->group_protocol == PROTOCOL_CLASSIC)
            propose_remark(fixes, 0, "Or keep it, and run the pods as a StatefulSet.");
    } else if (id != NULL && strstr(id, "{pod}") == NULL && strstr(id, "{name}") == NULL &&
               subject->entry->threads == 1 && document_is_assumed(subject->check->given, "count")) {
        Finding *finding = check_add_finding(subject->check, "static-id-shared", SEVERITY_NOTE, place,
                                             g_strdup("The id is a fixed text. If a second process runs from "
                                                      "this file, the two fence each other."));
        finding_rests_on(subject->check, finding, "count");
    }
}

void rules_of_settings(const Subject *subject)
{
    if (subject->settings->group_protocol == PROTOCOL_CLASSIC) {
        rule_heartbeat(subject);
        rule_long_session(subject);
        rule_eager(subject);
        rule_static_cooperative(subject);
        rule_refresh(subject);
    }
    rule_reset(subject);
    rule_static_id(subject);
}
