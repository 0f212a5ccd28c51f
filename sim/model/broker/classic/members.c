#include "model/broker/classic/members.h"

#include "model/broker/classic/session.h"

ClassicMember *classic_member_new(ClassicGroup *group, RosterEntry facts)
{
    ClassicMember *member = g_new(ClassicMember, 1);
    *member = (ClassicMember){.group = group, .facts = facts, .place = {.data = member}, .is_pending = true};
    group_timer_init(group->group, &member->session, classic_expire_session, member);
    g_queue_push_tail_link(&group->pending, &member->place);
    if (facts.id != NO_MEMBER_ID)
        g_hash_table_insert(group->by_id, GUINT_TO_POINTER(facts.id), member);
    return member;
}

void classic_member_issue_id(ClassicMember *member, const char *prefix)
{
    ClassicGroup *group = member->group;
    g_hash_table_remove(group->by_id, GUINT_TO_POINTER(member->facts.id));
    g_clear_pointer(&member->facts.id_text, g_ref_string_release);
    member->facts.id = group_new_member_id(group->group);
    g_autofree char *text = g_strdup_printf("%s-%016" G_GINT64_MODIFIER "x", prefix,
                                            (guint64)random_bits(group->group->key, member->facts.id));
    member->facts.id_text = g_ref_string_new(text);
    g_hash_table_insert(group->by_id, GUINT_TO_POINTER(member->facts.id), member);
}

static void count_support(const ClassicMember *member, int change)
{
    const Subscription *subscription = member->facts.subscription;
    for (int i = 0; subscription != NULL && i < subscription->assignors.count; i++)
        member->group->supporters[subscription->assignors.items[i]] += change;
}

void classic_member_resubscribe(ClassicMember *member, Subscription *subscription)
{
    count_support(member, -1);
    subscription_unref(member->facts.subscription);
    member->facts.subscription = subscription_ref(subscription);
    count_support(member, +1);
}

void classic_member_admit(ClassicMember *member, Subscription *subscription)
{
    ClassicGroup *group = member->group;
    SIM_ASSERT(group->engine, member->is_pending);
    member->is_pending = false;
    g_queue_unlink(&group->pending, &member->place);
    g_queue_push_tail_link(&group->members, &member->place);
    if (member->facts.instance_id != NULL) {
        const bool is_only_holder =
            g_hash_table_insert(group->by_instance, (void *)member->facts.instance_id, member);
        SIM_ASSERT(group->engine, is_only_holder);
    }
    classic_member_resubscribe(member, subscription);
    if (group->leader == NULL)
        group->leader = member;
}

void classic_reset_session(ClassicMember *member)
{
    Engine *engine = member->group->engine;
    member->renewed_at = member->group->engine->now;
    if (member->is_resting)
        return;
    race_watch_deadline_met(member->group->group->world->races, RACE_SESSION, &member->session);
    timer_set(engine, &member->session, engine->now + member->facts.session_timeout);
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

Exchange *classic_member_unpark_join(ClassicMember *member)
{
    member->group->parked_joins -= member->parked_join != NULL;
    return g_steal_pointer(&member->parked_join);
}

void classic_member_park_join(ClassicMember *member, Exchange *exchange)
{
    SIM_ASSERT(member->group->engine, !member->is_pending);
    /* An earlier join came over a connection that the client has given up. */
    if (member->parked_join != NULL)
        exchange_reply(classic_member_unpark_join(member), ERROR_REBALANCE_IN_PROGRESS);
    member->parked_join = exchange;
    member->group->parked_joins++;
}

void classic_fill_join_reply(const ClassicMember *member, Exchange *exchange, bool as_leader)
{
    const ClassicGroup *group = member->group;
    exchange->reply.member_id = member->facts.id;
    exchange->reply.generation = group->generation;
    exchange->reply.assignor = group->assignor;
    exchange->reply.roster = as_leader ? classic_roster(group) : NULL;
}

void classic_answer_sync(ClassicMember *member, Exchange *exchange, KafkaError error)
{
    if (error == ERROR_NONE)
        exchange->reply.assignment = partition_list_ref(member->facts.assignment);
    exchange_reply(exchange, error);
    classic_reset_session(member);
}

void classic_member_turn_away(ClassicMember *member, KafkaError error)
{
    if (member->parked_join != NULL)
        exchange_reply(classic_member_unpark_join(member), error);
    if (member->parked_sync != NULL)
        exchange_reply(g_steal_pointer(&member->parked_sync), error);
}

void classic_member_free(ClassicMember *member)
{
    ClassicGroup *group = member->group;
    SIM_ASSERT(group->engine, !member->is_resting);
    timer_cancel(group->engine, &member->session);
    count_support(member, -1);
    group->owed_syncs -= member->owes_sync;
    g_queue_unlink(member->is_pending ? &group->pending : &group->members, &member->place);
    g_hash_table_remove(group->by_id, GUINT_TO_POINTER(member->facts.id));
    g_hash_table_remove(group->by_instance, member->facts.instance_id);
    if (group->leader == member)
        group->leader = NULL;
    g_ref_string_release(member->facts.id_text);
    subscription_unref(member->facts.subscription);
    partition_list_unref(member->facts.assignment);
    g_free(member);
}

void classic_member_remove(ClassicMember *member, TraceCause cause, Micros timeout)
{
    ClassicGroup *group = member->group;
    SIM_ASSERT(group->engine, !member->is_pending);
    group_note_removal(group->group, member->facts.consumer, cause, timeout);
    classic_member_turn_away(member, ERROR_UNKNOWN_MEMBER_ID);
    classic_member_free(member);
    if (group->leader == NULL)
        group->leader = classic_choose_leader(group, false);
}

KafkaError classic_find_member(const ClassicGroup *group, Identity identity, ClassicMember **member)
{
    if (identity.instance_id != NULL) {
        *member = g_hash_table_lookup(group->by_instance, identity.instance_id);
        if (*member != NULL && (*member)->facts.id != identity.member_id)
            return ERROR_FENCED_INSTANCE_ID;
    } else {
        *member = g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(identity.member_id));
    }
    return *member == NULL || (*member)->is_pending ? ERROR_UNKNOWN_MEMBER_ID : ERROR_NONE;
}

KafkaError classic_find_current_member(const ClassicGroup *group, Identity identity, ClassicMember **member)
{
    KafkaError error = classic_find_member(group, identity, member);
    return error == ERROR_NONE && identity.generation != group->generation ? ERROR_ILLEGAL_GENERATION : error;
}

/* Kafka takes the first key of a hash map. The ids are random, so a keyed draw stands in for that order. */
ClassicMember *classic_choose_leader(const ClassicGroup *group, bool joined_only)
{
    ClassicMember *first = NULL;
    const RandomKey order = random_bits(group->group->key, NO_MEMBER_ID);
    FOR_EACH_MEMBER(member, group) {
        if ((!joined_only || member->parked_join != NULL) &&
            (first == NULL || random_bits(order, member->facts.id) < random_bits(order, first->facts.id)))
            first = member;
    }
    return first;
}

static bool is_candidate(const ClassicGroup *group, Assignor assignor)
{
    return group->supporters[assignor] == (int)group->members.length;
}

bool classic_shares_an_assignor(const ClassicGroup *group, const AssignorList *assignors)
{
    for (int i = 0; i < assignors->count; i++)
        if (is_candidate(group, assignors->items[i]))
            return true;
    return false;
}

/* Each member votes for the first of its assignors that all members list, and a tie goes by hash order
 * (GroupMetadata.selectProtocol). */
Assignor classic_vote(const ClassicGroup *group)
{
    int votes[ASSIGNOR_COUNT] = {0};
    SIM_ASSERT(group->engine, group->members.length > 0);
    FOR_EACH_MEMBER(member, group) {
        const AssignorList *list = &member->facts.subscription->assignors;
        int choice = 0;
        while (choice < list->count - 1 && !is_candidate(group, list->items[choice]))
            choice++;
        votes[list->items[choice]]++;
    }
    Assignor winner = 0;
    for (Assignor assignor = 1; assignor < ASSIGNOR_COUNT; assignor++)
        if (votes[assignor] > votes[winner] ||
            (votes[assignor] == votes[winner] &&
             random_bits(~group->group->key, assignor) < random_bits(~group->group->key, winner)))
            winner = assignor;
    return winner;
}

GArray *classic_roster(const ClassicGroup *group)
{
    GArray *roster = roster_new();
    FOR_EACH_MEMBER(member, group) {
        RosterEntry entry = member->facts;
        g_ref_string_acquire(entry.id_text);
        subscription_ref(entry.subscription);
        partition_list_ref(entry.assignment);
        g_array_append_val(roster, entry);
    }
    return roster;
}

void classic_store(ClassicGroup *group)
{
    g_array_unref(group->record.roster);
    group->record = (ClassicRecord){.generation = group->generation,
                                    .assignor = group->assignor,
                                    .leader = group->leader != NULL ? group->leader->facts.id : NO_MEMBER_ID,
                                    .roster = classic_roster(group)};
}
