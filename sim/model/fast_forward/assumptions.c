#include "model/fast_forward/assumptions.h"

#include "engine/assertion.h"
#include "model/broker/offsets.h"
#include "model/fast_forward/thread.h"

#include <string.h>

void assumptions_record(Assumptions *assumed, const FastForward *forward, Micros until)
{
    const ForwardedThread *thread = &forward->thread;
    const ClientStanding standing = client_standing(thread->client);
    PartitionList *assignment = partition_list_new(client_partition_count(thread->client));
    for (; assignment->count < client_partition_count(thread->client); assignment->count++)
        assignment->ids[assignment->count] = client_position(thread->client, assignment->count).partition;
    *assumed = (Assumptions){.assignment = assignment,
                             .leaders = g_rc_box_acquire(thread->cluster->leadership),
                             .identity = standing.identity,
                             .coordinator = standing.coordinator,
                             .link_cut_until = thread->link->cut_until,
                             .link_slow_until = thread->link->slow_until,
                             .paused_until = thread->link->pause.closed_until,
                             .slow_factor = forward_conditions(forward).slow_factor,
                             .traffic_holds_until = until};
}

/* An election that moves nothing still makes a new table. That one is kept, so that it is compared only once.
 */
static bool has_same_leaders(Assumptions *assumed, const Cluster *cluster)
{
    if (cluster->unnoticed_crashes > 0)
        return false;
    if (assumed->leaders == cluster->leadership)
        return true;
    if (memcmp(assumed->leaders, cluster->leadership, g_rc_box_get_size(assumed->leaders)) != 0)
        return false;
    g_rc_box_release(assumed->leaders);
    assumed->leaders = g_rc_box_acquire(cluster->leadership);
    return true;
}

static bool has_same_link(const Assumptions *assumed, const Link *link)
{
    return link->cut_until == assumed->link_cut_until && link->slow_until == assumed->link_slow_until;
}

static bool has_same_assignment(const Assumptions *assumed, const Client *client)
{
    if (client_partition_count(client) != assumed->assignment->count)
        return false;
    for (int i = 0; i < assumed->assignment->count; i++)
        if (client_position(client, i).partition != assumed->assignment->ids[i])
            return false;
    return true;
}

/* A member whose commits are all sent may skip on into a later generation. */
static bool has_same_identity(const Assumptions *assumed, const ClientStanding *client)
{
    const int generation = client->identity.generation;
    return client->identity.member_id == assumed->identity.member_id &&
           (client->leaves_out_commits ? generation == assumed->identity.generation
                                       : generation != NO_GENERATION);
}

static bool would_accept_commits(const Assumptions *assumed, const ForwardedThread *thread)
{
    return offsets_accepts_commits(&thread->cluster->groups[thread->group], assumed->identity);
}

/* The message says which assumption it was. Causes come before their effects, so that it names the interrupt
 * that was forgotten. */
#define ASSUME(assumption, condition)                                                                        \
    (G_LIKELY(condition)                                                                                     \
         ? (void)0                                                                                           \
         : assertion_fail("a skip was not interrupted when " #assumption " ended", __FILE__, __LINE__))

/* For an assumption whose interrupt may come just after the change. */
#define ASSUME_UNLESS(ended, assumption, condition) ASSUME(assumption, (ended) == (assumption) || (condition))

void assumptions_assert(Assumptions *assumed, const FastForward *forward, Assumption ended)
{
    const ForwardedThread *thread = &forward->thread;
    const Link *link = thread->link;
    const ThreadConditions conditions = forward_conditions(forward);
    const ClientStanding client = client_standing(thread->client);
    ASSUME(ASSUMED_RUNNING, !conditions.is_stopping);
    ASSUME(ASSUMED_SPEED, conditions.slow_factor == assumed->slow_factor && !conditions.is_stalled);
    ASSUME(ASSUMED_SUCCESS, !conditions.is_failing);
    ASSUME(ASSUMED_TRAFFIC, forward_now(forward) <= assumed->traffic_holds_until);
    ASSUME_UNLESS(ended, ASSUMED_NO_PAUSE, link->pause.closed_until == assumed->paused_until);
    ASSUME_UNLESS(ended, ASSUMED_LINK, has_same_link(assumed, link));
    ASSUME_UNLESS(ended, ASSUMED_LEADERS, has_same_leaders(assumed, thread->cluster));
    ASSUME_UNLESS(ended, ASSUMED_COORDINATOR, client.coordinator == assumed->coordinator);
    ASSUME_UNLESS(ended, ASSUMED_MEMBERSHIP, client.driver_can_go_on);
    ASSUME(ASSUMED_MEMBERSHIP, has_same_identity(assumed, &client));
    ASSUME(ASSUMED_ASSIGNMENT, has_same_assignment(assumed, thread->client));
    ASSUME(ASSUMED_IN_POLL, client.waits_in_poll);
    ASSUME(ASSUMED_STABLE_GROUP, !client.leaves_out_commits || would_accept_commits(assumed, thread));
}

void assumptions_clear(Assumptions *assumed)
{
    g_clear_pointer(&assumed->assignment, partition_list_unref);
    g_clear_pointer(&assumed->leaders, g_rc_box_release);
}
