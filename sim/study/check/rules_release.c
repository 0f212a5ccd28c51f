/* Bugs and gaps of a client's release that these settings run into. */
#include "study/check/internal.h"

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
        return "accepts two claims to one partition (KAFKA-12984, fixed in 2.8.1)";
    return NULL;
}

static const char *passing_double_ownership(const Subject *subject)
{
    const ClientBehaviour *behaviour = &subject->spec->behaviour;
    if (is_cooperative(subject) && !behaviour->prepares_again_after_reset)
        return "is told of partitions that an expelled member no longer owns (KAFKA-12983, fixed in 2.8.1)";
    if (is_cooperative(subject) && behaviour->assignor.ignores_older_generations)
        return "gives away partitions that a late member still reads (KAFKA-14639, fixed in 3.4.1)";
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
               "fixed in 2.7.2 and 2.8.1)";
    return NULL;
}

bool subject_has_cooperative_bugs(const Subject *subject)
{
    const AssignorBehaviour *assignor = &subject->spec->behaviour.assignor;
    return !assignor->voids_double_claims || assignor->ignores_older_generations;
}

void case_edit_cooperative(Case *item, int remedy, const Subject *subject)
{
    if (subject_has_cooperative_bugs(subject) || subject->settings->instance_id != NULL)
        return;
    case_edit(item, remedy, subject, STRATEGY,
              assignor_name(ASSIGNOR_COOPERATIVE_STICKY, subject->spec->release));
    if (!assignor_list_has(&subject->settings->assignors, ASSIGNOR_COOPERATIVE_STICKY))
        case_remark(item, remedy, "One rolling restart is not enough; `rebalsim protocols` gives the steps.");
}

static void offer_upgrade(Case *item, const Subject *subject)
{
    case_edit(item, 0, subject, "client", release_name(release_served_by_all(subject->spec->release)).text);
}

static void check_ownership(const Subject *subject)
{
    const char *lasting = lasting_double_ownership(subject);
    const char *bug = lasting != NULL ? lasting : passing_double_ownership(subject);
    const Play *own = audit_play(subject->audit, AS_WRITTEN);
    if (bug == NULL)
        return;
    const bool is_seen = own != NULL && own->result->metrics[METRIC_DOUBLE_ASSIGNED] > 0;
    const Proof proof = {is_seen ? AS_WRITTEN : DRILL_PAUSE,
                         is_seen ? 0 : subject->settings->session_timeout + 10 * SECOND,
                         .measure = MEASURE_DOUBLE_OWNERS};
    Case *item = case_open(
        subject, "ownership-bug", lasting != NULL ? SEVERITY_ERROR : SEVERITY_WARNING, "client", proof,
        "In client %s, %s %s. With unlucky timing two consumers read one partition%s.",
        release_name(subject->spec->release).text, assignor_class_name(subject->settings->assignors.items[0]),
        bug, lasting != NULL ? ", and every record is processed twice from then on" : " for a while");
    finding_rests_on(subject->audit, item->finding, STRATEGY);
    offer_upgrade(item, subject);
    case_remark(item, 0, "Any release from 3.4.1 will do, on every member.");
}

void rules_of_release(const Subject *subject)
{
    const Text release = release_name(subject->spec->release);
    if (release_is_rdkafka(subject->spec->release) || subject->settings->group_protocol == PROTOCOL_CONSUMER)
        return;
    check_ownership(subject);
    if (other_bug(subject) != NULL)
        offer_upgrade(case_open(subject, "client-bug", SEVERITY_WARNING, "client",
                                (Proof){DRILL_DEPLOY, .measure = MEASURE_IDLE, .demand = DEMAND_NO_HARM},
                                "Client %s %s.", release.text, other_bug(subject)),
                      subject);
    if (!subject->spec->behaviour.has_heartbeat_thread)
        offer_upgrade(
            case_open(subject, "no-heartbeat-thread", SEVERITY_WARNING, "client",
                      (Proof){DRILL_REST, .measure = MEASURE_BATCH_MARGIN, .demand = DEMAND_GAIN},
                      "Client %s sends heartbeats only while it polls, so every batch must end within "
                      "the session of %s.",
                      release.text, units_readable(subject->settings->session_timeout).text),
            subject);
}
