/* Bugs and gaps of a client's release that these settings run into. Each family lists its own bugs
 * (kafka/pitfalls.h). */
#include "kafka/pitfalls.h"
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

/* The last of the deploy drill and the run as written in which a commit of the subject's family crossed a
 * rebalance; NULL if that happened in neither. */
static const DrillRun *find_crossing_commit(const Subject *subject)
{
    const DrillRun *found = NULL;
    for (guint i = 0; i < subject->check->runs->len; i++) {
        const DrillRun *run = subject->check->runs->pdata[i];
        if (drill_was_run(run) && (run->kind == AS_WRITTEN || run->kind == DRILL_DEPLOY) &&
            run_result_logged_by(run->result, subject_family(subject))
                    ->commit_failures[ERROR_ILLEGAL_GENERATION] > 0)
            found = run;
    }
    return found;
}

static const char *find_bug(const Subject *subject, BugEffect effect)
{
    const ClientUse use = {subject->spec->release, subject->settings, find_crossing_commit(subject) != NULL};
    return pitfalls_find_bug(&use, effect);
}

static void rule_ownership(const Subject *subject)
{
    const char *lasting = find_bug(subject, BUG_LASTING_DOUBLE_OWNERSHIP);
    const char *passing = find_bug(subject, BUG_PASSING_DOUBLE_OWNERSHIP);
    if (lasting == NULL && passing == NULL)
        return;
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    const bool is_seen = own != NULL && own->result->metrics[METRIC_DOUBLE_ASSIGNED] > 0;
    const FixTest test = {is_seen ? AS_WRITTEN : DRILL_PAUSE,
                          is_seen ? 0 : subject->settings->session_timeout + 10 * SECOND,
                          .measure = MEASURE_DOUBLE_OWNERS};
    Proposals *fixes = raise_finding(
        subject, "ownership-bug", lasting != NULL ? SEVERITY_ERROR : SEVERITY_WARNING, "client", test,
        "In client %s, %s %s. With unlucky timing two consumers read one partition%s.",
        release_name(subject->spec->release).text,
        assignor_name(subject->settings->assignors.items[0], subject->spec->release),
        lasting != NULL ? lasting : passing,
        lasting != NULL ? ", and every record is processed twice from then on" : " for a while");
    if (lasting != NULL && passing != NULL) {
        g_autofree char *second = g_strdup_printf("It also %s.", passing);
        finding_explain_once(fixes->finding, "second bug", second);
    }
    finding_rests_on(subject->check, fixes->finding, STRATEGY_KEY);
    propose_upgrade(fixes, 0, subject);
    propose_remark(fixes, 0, pitfalls_of(subject->spec->release)->ownership_cure);
}

static void rule_costly_rebalance(const Subject *subject)
{
    const char *bug = find_bug(subject, BUG_COSTLY_REBALANCE);
    if (bug == NULL)
        return;
    const FixTest test = {DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_NOTHING};
    Proposals *fixes = raise_finding(subject, "client-bug", SEVERITY_WARNING, "client", test, "Client %s %s.",
                                     release_name(subject->spec->release).text, bug);
    propose_upgrade(fixes, 0, subject);
}

static void rule_crossing_commit(const Subject *subject)
{
    const char *bug = find_bug(subject, BUG_OF_CROSSING_COMMIT);
    if (bug == NULL)
        return;
    const DrillRun *seen = find_crossing_commit(subject);
    const FixTest test = {seen != NULL ? seen->kind : DRILL_DEPLOY, .measure = MEASURE_DUPLICATES,
                          .demand = DEMAND_NOTHING};
    Proposals *fixes = raise_finding(subject, "client-bug", SEVERITY_WARNING, "client", test, "In %s %s.",
                                     release_name(subject->spec->release).text, bug);
    propose_upgrade(fixes, 0, subject);
}

static void rule_heartbeat_thread(const Subject *subject)
{
    /* A library that never got one is judged by the work that it has. */
    const Release client = subject->spec->release;
    if (behaviour_of_client(client).has_heartbeat_thread ||
        !behaviour_of_client(release_newest_like(client)).has_heartbeat_thread)
        return;
    const FixTest test = {DRILL_REST, .measure = MEASURE_BATCH_MARGIN, .demand = DEMAND_GAIN};
    Proposals *fixes = raise_finding(
        subject, "no-heartbeat-thread", SEVERITY_WARNING, "client", test,
        "Client %s sends heartbeats only while it polls, so every batch must end within the session of %s.",
        release_name(subject->spec->release).text, units_readable(subject->settings->session_timeout).text);
    propose_upgrade(fixes, 0, subject);
}

void rules_of_release(const Subject *subject)
{
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER)
        return;
    rule_ownership(subject);
    rule_costly_rebalance(subject);
    rule_crossing_commit(subject);
    rule_heartbeat_thread(subject);
}
