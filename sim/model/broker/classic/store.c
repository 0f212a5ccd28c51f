/* What is written of a classic group, and what a new coordinator makes of it. A failover loses an unfinished
 * rebalance, starts every session afresh, and by itself causes no rebalance. */
#include "model/broker/group.h"

void classic_init(ClassicGroup *group, Group *host)
{
    *group = (ClassicGroup){.group = host,
                            .engine = host->world->engine,
                            .spec = host->cluster->spec,
                            .by_id = g_hash_table_new(NULL, NULL),
                            .by_instance = g_hash_table_new(NULL, NULL),
                            .record = {.roster = roster_new()}};
    timer_init(&group->join_timer, classic_join_timer_fired, group, NULL);
}

static void free_members(ClassicGroup *group)
{
    while (group->members.head != NULL)
        classic_member_free(group->members.head->data);
    while (group->pending.head != NULL)
        classic_member_free(group->pending.head->data);
}

void classic_clear(ClassicGroup *group)
{
    free_members(group);
    g_hash_table_unref(group->by_id);
    g_hash_table_unref(group->by_instance);
    g_clear_pointer(&group->unwritten, g_array_unref);
    g_array_unref(group->record.roster);
}

void classic_store(ClassicGroup *group)
{
    g_array_unref(group->record.roster);
    group->record = (ClassicRecord){.generation = group->generation,
                                    .assignor = group->assignor,
                                    .leader = group->leader != NULL ? group->leader->facts.id : NO_MEMBER_ID,
                                    .roster = classic_roster(group)};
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
}

ClassicMember *classic_member_restore(ClassicGroup *group, const RosterEntry *entry,
                                      Subscription *subscription)
{
    RosterEntry facts = *entry;
    facts.subscription = NULL;
    g_ref_string_acquire(facts.id_text);
    partition_list_ref(facts.assignment);
    ClassicMember *member = classic_member_new(group, facts);
    classic_member_admit(member, subscription);
    classic_reset_session(member);
    return member;
}

/* Only the chosen assignor's metadata was written, so until members rejoin, their others are forgotten. */
void classic_load(ClassicGroup *group)
{
    const ClassicRecord *record = &group->record;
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
                                            .count = group->members.length});
}
