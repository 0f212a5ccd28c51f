#include "model/broker/resting.h"

#include "model/broker/classic/members.h"
#include "model/broker/kip848/members.h"
#include "model/broker/offsets.h"

static bool find_in_classic_group(const ClassicGroup *group, Identity identity, RestingMember *resting)
{
    ClassicMember *member = NULL;
    if (classic_find_current_member(group, identity, &member) != ERROR_NONE || member->owes_sync)
        return false;
    resting->session = &member->session;
    resting->session_timeout = member->facts.session_timeout;
    resting->renewed_at = &member->renewed_at;
    resting->is_resting = &member->is_resting;
    resting->assignment = NULL;
    resting->steady_until = NEVER;
    return true;
}

/* It is a heartbeat that makes this coordinator look for new partitions and topics. */
static bool find_in_kip848_group(const Kip848Group *group, Identity identity, RestingMember *resting)
{
    Kip848Member *member = NULL;
    if (kip848_find_member(group, identity, &member) != ERROR_NONE || member->is_classic || member->is_away)
        return false;
    resting->session = &member->session;
    resting->session_timeout = member->facts.session_timeout;
    resting->renewed_at = &member->renewed_at;
    resting->is_resting = &member->is_resting;
    resting->assignment = member->facts.assignment;
    resting->steady_until = MIN(group->next_growth_at, group->has_patterns ? group->next_match_at : NEVER);
    return true;
}

bool resting_find(Group *group, Identity identity, const Connection *connection, RestingMember *resting)
{
    if (!group_is_loaded(group) || group->cluster->unnoticed_crashes > 0 ||
        !connection_is_at_rest(connection, group->host) || !offsets_is_stable_member(group, identity))
        return false;
    return group->kip848->active ? find_in_kip848_group(group->kip848, identity, resting)
                                 : find_in_classic_group(group->classic, identity, resting);
}

void resting_begin(Group *group, RestingMember *resting)
{
    SIM_ASSERT(group->world->engine, !*resting->is_resting && timer_is_set(resting->session));
    *resting->is_resting = true;
    resting->place = (GList){.data = resting};
    g_queue_push_tail_link(&group->resting_members, &resting->place);
    timer_set(group->world->engine, resting->session, NEVER);
}

void resting_end(Group *group, RestingMember *resting)
{
    Engine *engine = group->world->engine;
    SIM_ASSERT(engine, *resting->is_resting);
    *resting->is_resting = false;
    g_queue_unlink(&group->resting_members, &resting->place);
    /* The timer is unset only once the run is over. */
    if (timer_is_set(resting->session))
        timer_set(engine, resting->session, *resting->renewed_at + resting->session_timeout);
}

void resting_settle_all(Group *group)
{
    for (const GList *place = group->resting_members.head; place != NULL; place = place->next) {
        const RestingMember *resting = place->data;
        resting->settle(resting->context);
    }
}

static int lowest_rank_first(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const uint64_t one = ((const RestingMember *)a)->rank;
    const uint64_t other = ((const RestingMember *)b)->rank;
    return (one > other) - (one < other);
}

void resting_wake_all(Group *group)
{
    g_queue_sort(&group->resting_members, lowest_rank_first, NULL);
    while (group->resting_members.head != NULL) {
        const RestingMember *resting = group->resting_members.head->data;
        const guint before = group->resting_members.length;
        resting->wake(resting->context);
        SIM_ASSERT(group->world->engine, group->resting_members.length < before);
    }
}
