#include "model/broker/classic/classic.h"

#include "model/broker/classic/join.h"
#include "model/broker/classic/members.h"
#include "model/broker/classic/rebalance.h"
#include "model/broker/classic/session.h"
#include "model/broker/classic/sync.h"

ClassicGroup *classic_new(Group *host)
{
    ClassicGroup *group = g_new(ClassicGroup, 1);
    *group = (ClassicGroup){.group = host,
                            .engine = host->world->engine,
                            .spec = host->cluster->spec,
                            .by_id = g_hash_table_new(NULL, NULL),
                            .by_instance = g_hash_table_new(NULL, NULL),
                            .record = {.roster = roster_new()}};
    group_timer_init(group->group, &group->join_timer, classic_join_timer_fired, group);
    group_timer_init(group->group, &group->sync_timer, classic_expire_syncs, group);
    timer_init(&group->write_timer, classic_finish_write, group, NULL);
    return group;
}

static void free_members(ClassicGroup *group)
{
    while (group->members.head != NULL)
        classic_member_free(group->members.head->data);
    while (group->pending.head != NULL)
        classic_member_free(group->pending.head->data);
}

void classic_free(ClassicGroup *group)
{
    free_members(group);
    g_hash_table_unref(group->by_id);
    g_hash_table_unref(group->by_instance);
    g_clear_pointer(&group->unwritten, g_array_unref);
    g_array_unref(group->record.roster);
    g_free(group);
}

void classic_serve(ClassicGroup *group, Exchange *exchange)
{
    const Api api = exchange->request.api;
    if (api == API_HEARTBEAT) {
        /* A heartbeat changes nothing but one session, so there is nothing to check. */
        classic_heartbeat(group, exchange);
        return;
    }
    SIM_ASSERT(group->engine, api == API_JOIN_GROUP || api == API_SYNC_GROUP || api == API_LEAVE_GROUP);
    if (api == API_JOIN_GROUP)
        classic_join(group, exchange);
    else if (api == API_SYNC_GROUP)
        classic_sync(group, exchange);
    else
        classic_leave(group, exchange);
    classic_check(group);
}

void classic_unload(ClassicGroup *group, KafkaError for_parked_requests)
{
    FOR_EACH_MEMBER(member, group) {
        classic_member_turn_away(member, for_parked_requests);
    }
    classic_abandon_syncs(group, for_parked_requests);
    timer_cancel(group->engine, &group->join_timer);
    free_members(group);
    group->state = GROUP_EMPTY;
    group->in_initial_delay = false;
    classic_check(group);
}

/* Only the chosen assignor's metadata was written, so until members rejoin, their others are forgotten. */
void classic_load(ClassicGroup *group)
{
    const ClassicRecord *record = &group->record;
    SIM_ASSERT(group->engine, g_hash_table_size(group->by_id) == 0);
    group->generation = record->generation;
    group->assignor = record->assignor;
    group->state = record->roster->len > 0 ? GROUP_STABLE : GROUP_EMPTY;
    for (guint i = 0; i < record->roster->len; i++) {
        const RosterEntry *entry = &g_array_index(record->roster, RosterEntry, i);
        Subscription *subscription = subscription_for_assignor(entry->subscription, record->assignor);
        ClassicMember *member = classic_member_restore(group, entry, subscription);
        subscription_unref(subscription);
        if (entry->id == record->leader)
            group->leader = member;
    }
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GROUP_LOADED,
                                            .consumer = TRACE_NOBODY,
                                            .broker = group->group->host,
                                            .generation = group->generation,
                                            .members = (int)group->members.length});
    classic_check(group);
}
