/* What `check` must know of librdkafka. */
#include "model/client/rdkafka/family.h"

#define CROSSING_COMMIT                                                                                      \
    "a commit that crosses a cooperative rebalance fails with ILLEGAL_GENERATION. The member then loses "    \
    "all its partitions, and their records are repeated (fixed in 2.10.0)"

static bool is_hurt_by_crossing_commit(const ClientUse *use)
{
    return assignor_list_is_cooperative(&use->settings->assignors) &&
           !rdkafka_behaviour(use->release).ignores_outdated_errors;
}

static bool is_not_sticky_either(const ClientUse *use)
{
    return is_hurt_by_crossing_commit(use) && behaviour_of_client(use->release).assignor.hears_no_claims;
}

/* Later releases hold their automatic commits back during a rebalance, so that those seldom cross one. */
static bool makes_crossing_commits(const ClientUse *use)
{
    return is_hurt_by_crossing_commit(use) && (use->had_crossing_commit || !use->settings->auto_commit ||
                                               rdkafka_behaviour(use->release).auto_commits_in_rebalance);
}

static const KnownBug KNOWN_BUGS[] = {
    {BUG_OF_CROSSING_COMMIT, is_not_sticky_either,
     CROSSING_COMMIT ". Its cooperative-sticky is not sticky either (fixed in 1.7.0)"},
    {BUG_OF_CROSSING_COMMIT, makes_crossing_commits, CROSSING_COMMIT},
    {0},
};

/* Its assignor never had the flaws of the Java client's. It is sound once it reads generations. */
static bool has_cooperative_bugs(Release release)
{
    return !behaviour_of_client(release).assignor.reads_subscription_generation;
}

const ClientPitfalls RDKAFKA_PITFALLS = {
    .bugs = KNOWN_BUGS,
    .has_cooperative_bugs = has_cooperative_bugs,
    .eager_assignors = "librdkafka's range and roundrobin are eager",
    .has_slow_second_round = true,
    .commit_queue_ends_session = true,
};
