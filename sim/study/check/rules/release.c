/* Bugs and gaps of a client's release that these settings run into. */
#include "study/check/fixes/remedies.h"
#include "study/check/rules/rules.h"

static bool is_cooperative(const Subject *subject)
{
    return assignor_list_is_cooperative(&subject->settings->assignors);
}

static bool is_sticky(const Subject *subject)
{
    const Assignor first = subject->settings->assignors.items[0];
    return first == ASSIGNOR_STICKY || first == ASSIGNOR_COOPERATIVE_STICKY;
}

/* What gives one partition to two members for good; NULL if nothing does. */
static const char *lasting_double_ownership(const Subject *subject)
{
    const AssignorBehaviour *assignor = &subject->spec->behaviour.assignor;
    if (is_sticky(subject) && !assignor->compares_claims)
        return "keeps the claim of a member that was expelled and comes back (KAFKA-7026, fixed in 2.3.0)";
    if (is_sticky(subject) && assignor->has_equal_subscription_path && !assignor->voids_double_claims)
        return "accepts two claims to one partition (KAFKA-12984, fixed in 2.8.1 and 3.0.0)";
    return NULL;
}

static const char *passing_double_ownership(const Subject *subject)
{
    const ClientBehaviour *behaviour = &subject->spec->behaviour;
    if (is_cooperative(subject) && !behaviour->prepares_again_after_reset)
        return "is told of partitions that an expelled member no longer owns (KAFKA-12983, fixed in 2.7.2, "
               "2.8.1 and 3.0.0)";
    if (is_cooperative(subject) && behaviour->assignor.ignores_older_generations)
        return "gives away partitions that a late member still reads (KAFKA-14639, fixed in 3.4.1 and 3.5.0)";
    return NULL;
}

static const char *other_bug(const Subject *subject)
{
    const ClientBehaviour *behaviour = &subject->spec->behaviour;
    const bool commits_itself = subject->settings->auto_commit;
    if (commits_itself && behaviour->join_commit_is_never_awaited)
        return "can repeat its automatic commit before a join until it is expelled (KAFKA-14024, fixed in "
               "3.2.1)";
    if (commits_itself && !is_cooperative(subject) && behaviour->join_commit_leaves_poll_free &&
        !behaviour->join_commit_stops_fetching)
        return "reads on after its last commit before a rebalance, and those records are repeated "
               "(KAFKA-14196, "
               "fixed in 3.2.3)";
    if (behaviour->join_failure_drops_identity)
        return "forgets its member id when a join fails, and the group then waits out its session "
               "(KAFKA-13214, "
               "fixed in 2.7.2, 2.8.1 and 3.0.0)";
    return NULL;
}

static void check_ownership(const Subject *subject)
{
    const char *lasting = lasting_double_ownership(subject);
    const char *bug = lasting != NULL ? lasting : passing_double_ownership(subject);
    const DrillRun *own = check_drill(subject->check, AS_WRITTEN);
    if (bug == NULL)
        return;
    const bool is_seen = own != NULL && own->result->metrics[METRIC_DOUBLE_ASSIGNED] > 0;
    const FixTest test = {is_seen ? AS_WRITTEN : DRILL_PAUSE,
                          is_seen ? 0 : subject->settings->session_timeout + 10 * SECOND,
                          .measure = MEASURE_DOUBLE_OWNERS};
    Proposals *fixes = raise_finding(
        subject, "ownership-bug", lasting != NULL ? SEVERITY_ERROR : SEVERITY_WARNING, "client", test,
        "In client %s, %s %s. With unlucky timing two consumers read one partition%s.",
        release_name(subject->spec->release).text, assignor_class_name(subject->settings->assignors.items[0]),
        bug, lasting != NULL ? ", and every record is processed twice from then on" : " for a while");
    if (lasting != NULL && passing_double_ownership(subject) != NULL) {
        g_autofree char *second = g_strdup_printf("It also %s.", passing_double_ownership(subject));
        finding_explain_once(fixes->finding, "second bug", second);
    }
    finding_rests_on(subject->check, fixes->finding, STRATEGY_KEY);
    propose_upgrade(fixes, 0, subject);
    propose_remark(fixes, 0, "Any release from 3.4.1 will do, on every member.");
}

/* The play in which the most commits crossed a rebalance; NULL if none did. */
static const DrillRun *find_crossed_commits(const ServiceCheck *check)
{
    const DrillRun *worst = NULL;
    for (guint i = 0; i < check->runs->len; i++) {
        const DrillRun *run = check->runs->pdata[i];
        if (drill_was_run(run) && (run->kind == AS_WRITTEN || run->kind == DRILL_DEPLOY) &&
            run->result->rdkafka_log.commit_failures[ERROR_ILLEGAL_GENERATION] > 0)
            worst = run;
    }
    return worst;
}

static void check_librdkafka(const Subject *subject)
{
    const ClientBehaviour *behaviour = &subject->spec->behaviour;
    const DrillRun *seen = find_crossed_commits(subject->check);
    const bool commits_in_rebalance = !subject->settings->auto_commit || behaviour->auto_commits_in_rebalance;
    if (!is_cooperative(subject) || behaviour->ignores_outdated_errors ||
        (seen == NULL && !commits_in_rebalance && !behaviour->assignor.hears_no_claims))
        return;
    propose_upgrade(
        raise_finding(
            subject, "client-bug", SEVERITY_WARNING, "client",
            (FixTest){seen != NULL ? seen->kind : DRILL_DEPLOY, .measure = MEASURE_DUPLICATES,
                      .demand = DEMAND_NOTHING},
            "In %s a commit that crosses a cooperative rebalance fails with ILLEGAL_GENERATION. The member "
            "then loses all its partitions, and their records are repeated (fixed in 2.10.0).%s",
            release_name(subject->spec->release).text,
            behaviour->assignor.hears_no_claims
                ? " Its cooperative-sticky is not sticky either (fixed in 1.7.0)."
                : ""),
        0, subject);
}

void rules_of_release(const Subject *subject)
{
    const Text release = release_name(subject->spec->release);
    if (subject->settings->group_protocol == PROTOCOL_CONSUMER)
        return;
    if (release_is_rdkafka(subject->spec->release)) {
        check_librdkafka(subject);
        return;
    }
    check_ownership(subject);
    if (other_bug(subject) != NULL)
        propose_upgrade(
            raise_finding(subject, "client-bug", SEVERITY_WARNING, "client",
                          (FixTest){DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_NOTHING},
                          "Client %s %s.", release.text, other_bug(subject)),
            0, subject);
    if (!subject->spec->behaviour.has_heartbeat_thread)
        propose_upgrade(
            raise_finding(subject, "no-heartbeat-thread", SEVERITY_WARNING, "client",
                          (FixTest){DRILL_REST, .measure = MEASURE_BATCH_MARGIN, .demand = DEMAND_GAIN},
                          "Client %s sends heartbeats only while it polls, so every batch must end within "
                          "the session of %s.",
                          release.text, units_readable(subject->settings->session_timeout).text),
            0, subject);
}
