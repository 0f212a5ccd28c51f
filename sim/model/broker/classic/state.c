#include "model/broker/classic/state.h"

#include <string.h>

/* Walking the members at every request would make a large group's rebalance quadratic. */
enum { MOST_MEMBERS_WALKED = 64 };

/* GroupState.validPreviousStates */
static bool may_follow(ClassicState next, ClassicState previous)
{
    switch (next) {
    case GROUP_PREPARING:
        return previous != GROUP_PREPARING;
    case GROUP_EMPTY:
    case GROUP_COMPLETING:
        return previous == GROUP_PREPARING;
    case GROUP_STABLE:
        return previous == GROUP_COMPLETING;
    }
    return false;
}

void classic_set_state(ClassicGroup *group, ClassicState next)
{
    SIM_ASSERT(group->engine, group_is_loaded(group->group));
    SIM_ASSERT(group->engine, may_follow(next, group->state));
    SIM_ASSERT(group->engine,
               next == GROUP_PREPARING || (next == GROUP_EMPTY) == (group->members.length == 0));
    group->state = next;
}

static void check_member(const ClassicGroup *group, const ClassicMember *member)
{
    const Engine *engine = group->engine;
    const bool is_parked = member->parked_join != NULL || member->parked_sync != NULL;
    SIM_ASSERT(engine, !member->is_pending && member->facts.subscription != NULL);
    SIM_ASSERT(engine, g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(member->facts.id)) == member);
    SIM_ASSERT(engine, !member->is_new || member->parked_join != NULL);
    SIM_ASSERT(engine,
               member->parked_sync == NULL || (group->state == GROUP_COMPLETING && !member->owes_sync));
    SIM_ASSERT(engine, group->state != GROUP_COMPLETING || member->owes_sync || member->parked_sync != NULL ||
                           member->facts.instance_id != NULL);
    SIM_ASSERT(engine, timer_is_set(&member->session) || (is_parked && !member->is_new));
}

static void check_members(const ClassicGroup *group)
{
    int parked_joins = 0;
    int owed_syncs = 0;
    guint statics = 0;
    bool has_leader = false;
    int supporters[ASSIGNOR_COUNT] = {0};
    FOR_EACH_MEMBER(member, group) {
        check_member(group, member);
        parked_joins += member->parked_join != NULL;
        owed_syncs += member->owes_sync;
        statics += member->facts.instance_id != NULL;
        has_leader |= member == group->leader;
        for (int i = 0; i < member->facts.subscription->assignors.count; i++)
            supporters[member->facts.subscription->assignors.items[i]]++;
    }
    SIM_ASSERT(group->engine, parked_joins == group->parked_joins && owed_syncs == group->owed_syncs);
    SIM_ASSERT(group->engine, has_leader == (group->leader != NULL));
    SIM_ASSERT(group->engine, statics == g_hash_table_size(group->by_instance));
    SIM_ASSERT(group->engine, memcmp(supporters, group->supporters, sizeof supporters) == 0);
}

void classic_check(const ClassicGroup *group)
{
    const Engine *engine = group->engine;
    const int members = (int)group->members.length;
    const bool is_joining = group->state == GROUP_PREPARING;
    SIM_ASSERT(engine, is_joining || (group->state == GROUP_EMPTY) == (members == 0));
    SIM_ASSERT(engine, (group->leader != NULL) == (members > 0));
    SIM_ASSERT(engine, group->members.length + group->pending.length == g_hash_table_size(group->by_id));
    SIM_ASSERT(engine, group->generation >= group->record.generation);

    SIM_ASSERT(engine, timer_is_set(&group->join_timer) == is_joining);
    SIM_ASSERT(engine, is_joining || (group->parked_joins == 0 && !group->in_initial_delay));
    /* A join phase goes on only while it has something to wait for. */
    SIM_ASSERT(engine, !is_joining || group->in_initial_delay || group->parked_joins < members ||
                           group->pending.length > 0);

    SIM_ASSERT(engine, group->owed_syncs >= 0 && group->owed_syncs <= (is_joining ? 0 : members));
    SIM_ASSERT(engine, timer_is_set(&group->sync_timer) ==
                           (group->owed_syncs > 0 && group->spec->behaviour.expires_sync));
    SIM_ASSERT(engine, timer_is_set(&group->write_timer) == (group->unwritten != NULL));
    SIM_ASSERT(engine, group->unwritten == NULL || group->state == GROUP_COMPLETING);

    if (COSTLY_ASSERTIONS && members <= MOST_MEMBERS_WALKED)
        check_members(group);
}
