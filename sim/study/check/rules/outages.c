/* The verdict OUTAGE, of the deploy drill or the run as written. It is laid at the finding that explains it,
 * or else told with the setting that causes it. */
#include "scenario/in_force.h"
#include "scenario/override/value.h"
#include "study/check/fixes/remedies.h"
#include "study/check/fixes/verdicts.h"
#include "study/check/rules/rules.h"

#include <string.h>

static bool has_outage(const DrillRun *run)
{
    return run != NULL && verdict_has(&run->result->verdict, VERDICT_OUTAGE);
}

/* The entry whose deploy was going on when the outage began; NULL if there was none. */
static const EntrySpec *deployed_entry(const ServiceCheck *check, const DrillRun *run)
{
    const Spell *outage = &run->result->accounts.outages.worst;
    const Mishap *cause = &outage->cause;
    const GArray *operations = run->result->operations;
    for (guint i = 0; i < operations->len; i++) {
        const Operation *operation = &g_array_index(operations, Operation, i);
        const bool is_its = cause->incident.known
                                ? cause->incident.operation == (int)i + 1
                                : operation->began <= outage->from && outage->from <= operation->rolled_out;
        if (operation->is_deploy && is_its)
            return &check->service->scenario->entries[operation->entry];
    }
    return NULL;
}

/* No setting helps a group that the scenario stops altogether, or keeps from its brokers. */
static bool is_scripted(const DrillRun *run)
{
    const Scenario *scenario = run->scenario;
    const Spell *outage = &run->result->accounts.outages.worst;
    if (outage->cause.incident.known && mishap_cuts_off(&outage->cause))
        return true;
    int stopped = 0;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        const bool stops = event->kind == EVENT_STOP || event->kind == EVENT_CRASH ||
                           (event->kind == EVENT_SCALE && event->count == 0);
        if (!stops || event->at >= outage->until)
            continue;
        const EntrySpec *entry = scenario_process_of(scenario, event->first_consumer)->entry;
        stopped += event->consumer_count;
        /* A static member that is stopped for a while keeps its partitions by design. */
        const bool is_awaited = event->kind == EVENT_STOP && entry->spec->settings.instance_id != NULL;
        if (incident_ends_process(&outage->cause.incident) &&
            (is_awaited || stopped >= entry->count * entry->threads))
            return true;
    }
    return false;
}

static Proposals *open_outage(ServiceCheck *check, const DrillRun *run, const char *place, const char *cause)
{
    const Spell *outage = &run->result->accounts.outages.worst;
    g_autofree char *evidence = g_strdup_printf(
        "In %s %d %s no running consumer for up to %s. %s", drill_phrase(run->kind).text,
        outage->group_partitions, outage->group_partitions == 1 ? "partition has" : "partitions have",
        units_readable(outage->worst).text, cause);
    /* Two causes have a finding each, and one cause has one however many runs show it. */
    for (guint i = 0; i < check->proposals->len; i++) {
        Proposals *known = check->proposals->pdata[i];
        if (strcmp(known->finding->id, "outage") == 0 && strcmp(known->finding->place, place) == 0)
            return known;
    }
    Proposals *fixes = proposals_new(
        check, check_add_finding(check, "outage", SEVERITY_WARNING, place, g_strdup(g_strchomp(evidence))),
        (FixTest){run->kind, .measure = MEASURE_OUTAGE, .demand = DEMAND_GAIN});
    fixes->finding->drill = run->kind;
    return fixes;
}

static void propose_for_deploys(Proposals *fixes, int rank, const Subject *subject, const char *key,
                                Value value)
{
    const Scenario *scenario = subject->scenario;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        g_autofree char *place = g_strdup_printf("events/%d/%s", event->number, key);
        if (event->kind == EVENT_DEPLOY && event->first_consumer == subject->entry->first_consumer)
            propose_at(fixes, rank, place, value);
    }
}

/* The first of the entry's deploys that takes all its pods down at once; NULL if none does. */
static const EventSpec *find_full_stop(const Subject *subject)
{
    const Scenario *scenario = subject->scenario;
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count;
         event++) {
        if (event->kind != EVENT_DEPLOY || event->first_consumer != subject->entry->first_consumer)
            continue;
        const PodShare missing = event->rollout.unavailable;
        if (event->rollout.strategy == STRATEGY_RECREATE ||
            (event->rollout.strategy == STRATEGY_ROLLING &&
             missing.amount >= (missing.is_percent ? 100 : subject->entry->count)))
            return event;
    }
    return NULL;
}

static void propose_rolling_deploy(Proposals *fixes, const Subject *subject, const EventSpec *deploy)
{
    for (int rank = 0; rank < 3 && deploy->rollout.strategy == STRATEGY_RECREATE; rank++) {
        propose_for_deploys(fixes, rank, subject, "strategy", value_of_text("rolling"));
        propose_remark(fixes, rank, "Old and new pods then run side by side for a while.");
    }
    for (int rank = 1; rank < 3; rank++) {
        propose_for_deploys(fixes, rank, subject, "surge", value_of_text("25%"));
        propose_for_deploys(fixes, rank, subject, "unavailable", value_of_number(0));
    }
    if (deploy->times->lacks_probe)
        propose_for_deploys(fixes, 2, subject, "readiness_probe", value_of_flag(true));
}

/* A run shows only its worst outage, so the fix is for every entry that is deployed in that way. */
static void report_full_stop(ServiceCheck *check, const DrillRun *run, const EventSpec *deploy)
{
    const bool recreates = deploy->rollout.strategy == STRATEGY_RECREATE;
    g_autofree char *place =
        g_strdup_printf("events/%d/%s", deploy->number, recreates ? "strategy" : "unavailable");
    Proposals *fixes = open_outage(
        check, run, place,
        recreates ? "The strategy recreate stops every pod before it starts a new one, at each deploy."
                  : "The deploy may take every pod down before a new one is ready.");
    /* The run as written may have other outages as well. */
    if (has_outage(check_drill(check, DRILL_DEPLOY)))
        fixes->test = (FixTest){DRILL_DEPLOY, .measure = MEASURE_OUTAGE};
    finding_rests_on(check, fixes->finding, "startup");
    for (int i = 0; i < check->service->scenario->entry_count; i++) {
        const Subject subject = subject_of(check, i);
        if (find_full_stop(&subject) != NULL)
            propose_rolling_deploy(fixes, &subject, find_full_stop(&subject));
    }
}

static void report_missing_probe(const Subject *subject, const DrillRun *run, const EventSpec *deploy)
{
    g_autofree char *place = g_strdup_printf("events/%d/readiness_probe", deploy->number);
    Proposals *fixes =
        open_outage(subject->check, run, place,
                    "Without a readiness probe the last old pod is stopped before a new one has subscribed.");
    finding_rests_on(subject->check, fixes->finding, "startup");
    propose_for_deploys(fixes, 0, subject, "readiness_probe", value_of_flag(true));
}

static void report_slow_return(const Subject *subject, const DrillRun *run)
{
    const bool is_alone = subject->entry->count == 1;
    const bool is_static = subject->settings->instance_id != NULL;
    g_autofree char *place = subject_place(subject, is_alone    ? "count"
                                                    : is_static ? "group.instance.id"
                                                                : session_key(subject->spec));
    Proposals *fixes = open_outage(
        subject->check, run, place,
        is_alone    ? "Its only pod is gone, and no other is there to take over."
        : is_static ? "A static member keeps its partitions until it is back, or its session ends."
                    : "A member that goes without leaving keeps its partitions until its session ends.");
    finding_rests_on(subject->check, fixes->finding, "startup count");
    /* The drill's start-up time is a guess. */
    if (run->kind == DRILL_DEPLOY && drill_first_deploy(subject->scenario, subject->entry) == NULL)
        fixes->finding->severity = SEVERITY_NOTE;
    if (is_alone && subject->entry->autoscale == NULL)
        propose_number(fixes, 0, subject, "count", 2);
    if (spec_session(subject->scenario, subject->spec) > USUAL_SESSION && !is_static)
        propose_session(fixes, 1, subject, USUAL_SESSION);
    if (is_static)
        propose(fixes, 1, subject, "group.instance.id", value_unset());
}

static void rule_outage(ServiceCheck *check, const DrillRun *run)
{
    if (!has_outage(run))
        return;
    const Spell *outage = &run->result->accounts.outages.worst;
    const EntrySpec *entries = check->service->scenario->entries;
    const EntrySpec *deployed = deployed_entry(check, run);
    const EntrySpec *entry = deployed == NULL && incident_ends_process(&outage->cause.incident)
                                 ? &entries[drill_run_entry_of(run, outage->cause.consumer)]
                                 : deployed;
    const Subject subject = entry != NULL ? subject_of(check, (int)(entry - entries)) : (Subject){0};
    if (deployed != NULL && find_full_stop(&subject) != NULL) {
        report_full_stop(check, run, find_full_stop(&subject));
        return;
    }
    /* A grave verdict has a finding of its own. */
    if ((run->kind == AS_WRITTEN && verdict_is_grave(run->result->verdict.code)) ||
        (deployed == NULL && is_scripted(run)))
        return;
    const EventSpec *deploy = deployed != NULL ? drill_first_deploy(subject.scenario, deployed) : NULL;
    Finding *cause = verdict_cause(check, VERDICT_OUTAGE);
    if (cause != NULL) {
        g_autofree char *sentence =
            g_strdup_printf("In %s that is an outage of %s.", drill_phrase(run->kind).text,
                            units_readable(outage->worst).text);
        finding_explain_once(cause, "outage", sentence);
    } else if (deploy != NULL && deploy->times->lacks_probe && deployed->count > 1 &&
               outage->worst < LONG_SPELL) {
        /* So short an outage is one in which no pod ran at all. */
        report_missing_probe(&subject, run, deploy);
    } else if (entry != NULL &&
               (entry->count == 1 || !subject.spec->leaves_on_close ||
                subject.settings->instance_id != NULL || outage->cause.incident.kind == TRACE_CRASHED)) {
        report_slow_return(&subject, run);
    } else {
        open_outage(check, run, "consumers", "")->finding->advice = "see the cause with `rebalsim run`";
    }
}

void rules_of_outages(ServiceCheck *check)
{
    rule_outage(check, check_drill(check, AS_WRITTEN));
    rule_outage(check, check_drill(check, DRILL_DEPLOY));
}
