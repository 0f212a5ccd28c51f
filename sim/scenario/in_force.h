/* What is in force for a consumer, whichever setting of whichever party decides it. */
#pragma once

#include "scenario/scenario.h"

/* Under the consumer protocol these two are the brokers' settings, and otherwise the client's. */
Micros spec_session(const Scenario *scenario, const ConsumerSpec *spec);
Micros spec_heartbeat(const Scenario *scenario, const ConsumerSpec *spec);

/* How long the consumer may stay away from poll, and its name for the setting that says so. */
Micros spec_poll_limit(const ConsumerSpec *spec);
const char *spec_poll_limit_key(const ConsumerSpec *spec);

/* Whether other threads process its records, so that it goes on polling however long they take. */
static inline bool spec_polls_while_working(const ConsumerSpec *spec)
{
    return spec->workers > 0;
}

/* Whether an automatic commit may cover a record that is not finished, which a crash then loses. */
static inline bool spec_commits_early(const ConsumerSpec *spec)
{
    return spec->commit == COMMIT_AUTO && spec->settings.auto_offset_store &&
           (spec_polls_while_working(spec) || spec->behaviour.auto_commits_outside_poll);
}

/* Whether slow work by itself can cost it its place. If not, spec_poll_limit counts only in a rebalance. */
static inline bool spec_has_poll_limit(const ConsumerSpec *spec)
{
    return !spec_polls_while_working(spec) &&
           !(spec->behaviour.has_heartbeat_thread && spec->behaviour.has_no_poll_timeout);
}

/* Whether slow work costs it its place only when a rebalance has to wait for that work. */
static inline bool spec_is_limited_in_rebalance(const ConsumerSpec *spec)
{
    return !spec_has_poll_limit(spec) && !spec_polls_while_working(spec) && spec->rebalance_callback;
}

/* How long a rebalance waits for it to rejoin, and its name for the setting that says so. */
Micros spec_rejoin_limit(const ConsumerSpec *spec);
const char *spec_rejoin_limit_key(const ConsumerSpec *spec);

/* The time between its commits if it commits by the clock, and otherwise 0. */
Micros spec_commit_interval(const ConsumerSpec *spec);

/* How often it looks for new partitions; not above 0 if it never does. */
Micros spec_topic_refresh(const ConsumerSpec *spec);

/* The most partitions that its topics ever have together. */
int spec_partitions(const Scenario *scenario, const ConsumerSpec *spec);

/* How long a healthy coordinator takes to write one commit. It serves nothing else of that member meanwhile.
 */
Micros scenario_commit_write(const Scenario *scenario);
