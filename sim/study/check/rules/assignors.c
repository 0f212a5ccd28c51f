/* Lists of assignors that are eager where cooperation would pay, or cooperative where that is a risk. */
#include "kafka/pitfalls.h"
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

/* A log prints the default list as if it had been chosen, so that list counts as no choice wherever it
 * stands. */
static bool begins_with_default_list(const Subject *subject)
{
    const AssignorList *list = &subject->settings->assignors;
    return subject_family(subject) == family_default() && list->count >= 2 &&
           list->items[0] == ASSIGNOR_RANGE && list->items[1] == ASSIGNOR_COOPERATIVE_STICKY;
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

/* Whether an entry of the group with another library would have no assignor in common with the cooperative
 * one alone. */
static bool has_partner_without_cooperative(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    const int group = scenario_group_of(scenario, subject->spec, subject->entry->first_consumer);
    for (const EntrySpec *entry = scenario->entries; entry < scenario->entries + scenario->entry_count;
         entry++)
        if (entry != subject->entry &&
            scenario_group_of(scenario, entry->spec, entry->first_consumer) == group &&
            entry->spec->release.family != subject_family(subject) &&
            !assignor_list_has(&entry->spec->settings.assignors, ASSIGNOR_COOPERATIVE_STICKY))
            return true;
    return false;
}

/* A user who has listed the cooperative assignor beside an eager one means to have it, and gets a warning.
 * Any other eager list gets a note, and only if the cooperative assignor clearly gains. */
static void rule_eager(const Subject *subject)
{
    const AssignorList *list = &subject->settings->assignors;
    const char *name = assignor_name(ASSIGNOR_COOPERATIVE_STICKY, subject->spec->release);
    const bool lists_cooperative = assignor_list_has(list, ASSIGNOR_COOPERATIVE_STICKY);
    const ClientPitfalls *pitfalls = pitfalls_of(subject->spec->release);
    const bool means_cooperative = lists_cooperative && !begins_with_default_list(subject);
    if (!family_has_assignor(subject_family(subject), ASSIGNOR_COOPERATIVE_STICKY) ||
        (pitfalls->cooperates_by_vote && list->items[0] == ASSIGNOR_COOPERATIVE_STICKY))
        return;
    g_autofree char *sticky = g_strdup_printf("%s is eager despite its name",
                                              assignor_name(ASSIGNOR_STICKY, subject->spec->release));
    if (assignor_list_is_cooperative(list) || subject->event != NULL || moves_to_cooperative(subject) ||
        (!means_cooperative &&
         (subject_has_unequal_topics(subject) || has_partner_without_cooperative(subject))) ||
        (!lists_cooperative && list->items[0] != ASSIGNOR_STICKY && pitfalls->eager_assignors == NULL))
        return;
    /* A deploy that loses members has a graver cause, which would swamp the gain. Static members would trade
     * it for static-with-cooperative. */
    const DrillRun *deploy = check_drill(subject->check, DRILL_DEPLOY);
    if (!means_cooperative &&
        (deploy == NULL || drill_run_expulsions(deploy) > 0 || subject->settings->instance_id != NULL))
        return;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_own_dearer = pitfalls->has_slow_second_round && own != NULL && deploy != NULL &&
                               own->result->metrics[METRIC_UNOWNED_PARTITION_S] >
                                   2 * deploy->result->metrics[METRIC_UNOWNED_PARTITION_S];
    const FixTest test = {is_own_dearer && own->scenario->event_count > 0 ? AS_WRITTEN : DRILL_DEPLOY,
                          .measure = MEASURE_IDLE, .demand = means_cooperative ? DEMAND_NOTHING : DEMAND_GAIN,
                          .confirms_finding = !means_cooperative, .needs_other_seeds = !means_cooperative};
    Proposals *fixes =
        raise_finding(subject, "eager-not-cooperative", means_cooperative ? SEVERITY_WARNING : SEVERITY_NOTE,
                      STRATEGY_KEY, test, "%s, so every rebalance stops all partitions.",
                      means_cooperative && pitfalls->cooperates_by_vote
                          ? "The group chooses the first of the list, which is eager"
                      : means_cooperative ? "The client stays eager while the list holds any eager assignor"
                      : lists_cooperative ? "The default list names CooperativeStickyAssignor but is eager"
                      : pitfalls->eager_assignors != NULL ? pitfalls->eager_assignors
                                                          : sticky);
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
    if (!release_exists(behaviour_first_with_consumer_protocol(subject->spec->release)))
        fixes->finding->advice = "alert on partitions without an owner";
    if (is_seen)
        propose(fixes, 0, subject, "group.instance.id", value_unset());
}

void rules_of_assignors(const Subject *subject)
{
    if (subject->settings->group_protocol != PROTOCOL_CLASSIC)
        return;
    rule_eager(subject);
    rule_static_cooperative(subject);
}
