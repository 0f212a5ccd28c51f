/* What `check` must know of the Java client. */
#include "model/client/java/family.h"

static bool uses_cooperative(const ClientUse *use)
{
    return assignor_list_is_cooperative(&use->settings->assignors);
}

static bool uses_sticky(const ClientUse *use)
{
    const Assignor first = use->settings->assignors.items[0];
    return first == ASSIGNOR_STICKY || first == ASSIGNOR_COOPERATIVE_STICKY;
}

static bool has_kafka_7026(const ClientUse *use)
{
    return uses_sticky(use) && !behaviour_of_client(use->release).assignor.compares_claims;
}

static bool has_kafka_12984(const ClientUse *use)
{
    const AssignorBehaviour assignor = behaviour_of_client(use->release).assignor;
    return uses_sticky(use) && assignor.has_equal_subscription_path && !assignor.voids_double_claims;
}

static bool has_kafka_12983(const ClientUse *use)
{
    return uses_cooperative(use) && !java_behaviour(use->release).prepares_again_after_reset;
}

static bool has_kafka_14639(const ClientUse *use)
{
    return uses_cooperative(use) && behaviour_of_client(use->release).assignor.ignores_older_generations;
}

static bool has_kafka_14024(const ClientUse *use)
{
    return use->settings->auto_commit && java_behaviour(use->release).join_commit_is_never_awaited;
}

static bool has_kafka_14196(const ClientUse *use)
{
    const JavaBehaviour behaviour = java_behaviour(use->release);
    return use->settings->auto_commit && !uses_cooperative(use) && behaviour.join_commit_leaves_poll_free &&
           !behaviour.join_commit_stops_fetching;
}

static bool has_kafka_13214(const ClientUse *use)
{
    return java_behaviour(use->release).join_failure_drops_identity;
}

static const KnownBug KNOWN_BUGS[] = {
    {BUG_LASTING_DOUBLE_OWNERSHIP, has_kafka_7026,
     "keeps the claim of a member that was expelled and comes back (KAFKA-7026, fixed in 2.3.0)"},
    {BUG_LASTING_DOUBLE_OWNERSHIP, has_kafka_12984,
     "accepts two claims to one partition (KAFKA-12984, fixed in 2.8.1 and 3.0.0)"},
    {BUG_PASSING_DOUBLE_OWNERSHIP, has_kafka_12983,
     "is told of partitions that an expelled member no longer owns "
     "(KAFKA-12983, fixed in 2.7.2, 2.8.1 and 3.0.0)"},
    {BUG_PASSING_DOUBLE_OWNERSHIP, has_kafka_14639,
     "gives away partitions that a late member still reads (KAFKA-14639, fixed in 3.4.1 and 3.5.0)"},
    {BUG_COSTLY_REBALANCE, has_kafka_14024,
     "can repeat its automatic commit before a join until it is expelled (KAFKA-14024, fixed in 3.2.1)"},
    {BUG_COSTLY_REBALANCE, has_kafka_14196,
     "reads on after its last commit before a rebalance, and those records are repeated "
     "(KAFKA-14196, fixed in 3.2.3)"},
    {BUG_COSTLY_REBALANCE, has_kafka_13214,
     "forgets its member id when a join fails, and the group then waits out its session "
     "(KAFKA-13214, fixed in 2.7.2, 2.8.1 and 3.0.0)"},
    {0},
};

static bool has_cooperative_bugs(Release release)
{
    const AssignorBehaviour assignor = behaviour_of_client(release).assignor;
    return !assignor.voids_double_claims || assignor.ignores_older_generations;
}

const ClientPitfalls JAVA_PITFALLS = {
    .bugs = KNOWN_BUGS,
    .ownership_cure = "Any release from 3.4.1 will do, on every member.",
    .has_cooperative_bugs = has_cooperative_bugs,
};
