#include "model/broker/kip848/members.h"

#include "model/broker/kip848/migration.h"
#include "model/broker/kip848/patterns.h"
#include "model/broker/kip848/targets.h"

void kip848_reset_session(Kip848Member *member)
{
    member->renewed_at = member->group->engine->now;
    if (member->is_resting)
        return;
    race_watch_deadline_met(member->group->group->world->races, RACE_SESSION, &member->session);
    timer_set(member->group->engine, &member->session,
              member->group->engine->now + member->facts.session_timeout);
}

static void expire_session(void *owner)
{
    Kip848Member *member = owner;
    if (!group_defers(member->group->group, &member->session))
        kip848_member_fence(member, CAUSE_SESSION_EXPIRED, member->facts.session_timeout);
}

static void miss_deadline(void *owner)
{
    Kip848Member *member = owner;
    if (!group_defers(member->group->group, &member->deadline))
        kip848_member_fence(member, member->is_classic ? CAUSE_JOIN_TIMED_OUT : CAUSE_REVOKE_TIMED_OUT,
                            member->facts.rebalance_timeout);
}

/* Kafka's member ids are random, and so is the order in which an assignor meets them. */
void kip848_member_rename(Kip848Member *member, MemberId id)
{
    Kip848Group *group = member->group;
    g_autofree char *text =
        g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)random_bits(group->group->key, id));
    g_hash_table_remove(group->by_id, GUINT_TO_POINTER(member->facts.id));
    g_clear_pointer(&member->facts.id_text, g_ref_string_release);
    member->facts.id = id;
    member->facts.id_text = g_ref_string_new(text);
    g_hash_table_insert(group->by_id, GUINT_TO_POINTER(id), member);
}

Kip848Member *kip848_member_new(Kip848Group *group, MemberId id, const char *instance_id)
{
    Kip848Member *member = g_new(Kip848Member, 1);
    *member =
        (Kip848Member){.group = group, .facts = {.instance_id = instance_id}, .place = {.data = member}};
    group_timer_init(group->group, &member->session, expire_session, member);
    group_timer_init(group->group, &member->deadline, miss_deadline, member);
    kip848_member_rename(member, id);
    g_queue_push_tail_link(&group->members, &member->place);
    if (instance_id != NULL) {
        const bool is_only_holder = g_hash_table_insert(group->by_instance, (void *)instance_id, member);
        SIM_ASSERT(group->engine, is_only_holder);
    }
    return member;
}

void kip848_member_update(Kip848Member *member, const Request *request, bool is_classic)
{
    Kip848Group *group = member->group;
    const Subscription *before = member->facts.subscription;
    const TraceCause cause = before == NULL ? CAUSE_JOINED : CAUSE_REJOINED;
    Subscription *subscription = patterns_admit(member, request->subscription);
    const bool changed = before == NULL || !topic_set_equal(&before->topics, &subscription->topics);
    group->classic_members += is_classic - member->is_classic;
    member->is_classic = is_classic;
    member->is_away = false;
    member->preferred_assignor = request->server_assignor;
    member->facts.consumer = request->consumer;
    member->facts.session_timeout =
        is_classic ? request->session_timeout : group->spec->settings.consumer_session_timeout;
    member->facts.rebalance_timeout = request->rebalance_timeout;
    subscription_unref(member->facts.subscription);
    member->facts.subscription = subscription;
    if (changed)
        kip848_raise_epoch(group, (RebalanceTrigger){cause, request->consumer, request->reason});
}

void kip848_member_resubscribe(Kip848Member *member, Subscription *subscription)
{
    if (topic_set_equal(&member->facts.subscription->topics, &subscription->topics))
        return;
    subscription_unref(member->facts.subscription);
    member->facts.subscription = subscription_ref(subscription);
    kip848_raise_epoch(member->group,
                       (RebalanceTrigger){CAUSE_REJOINED, member->facts.consumer, JOIN_METADATA_CHANGED});
}

void kip848_member_free(Kip848Member *member)
{
    Kip848Group *group = member->group;
    group->classic_members -= member->is_classic;
    kip848_set_assignment(member, NULL, NULL, member->epoch);
    SIM_ASSERT(group->engine, !member->is_resting);
    timer_cancel(group->engine, &member->session);
    timer_cancel(group->engine, &member->deadline);
    g_queue_unlink(&group->members, &member->place);
    g_hash_table_remove(group->by_id, GUINT_TO_POINTER(member->facts.id));
    g_hash_table_remove(group->by_instance, member->facts.instance_id);
    g_ref_string_release(member->facts.id_text);
    subscription_unref(member->facts.subscription);
    partition_list_unref(member->target);
    g_free(member);
}

/* A removal only raises the epoch. The new target waits for somebody's heartbeat. */
void kip848_member_fence(Kip848Member *member, TraceCause cause, Micros timeout)
{
    Kip848Group *group = member->group;
    const RebalanceTrigger trigger = {.cause = cause, .consumer = member->facts.consumer};
    group_note_removal(group->group, trigger.consumer, cause, timeout);
    kip848_member_free(member);
    if (!migration_downgrade_if_due(group, &trigger))
        kip848_raise_epoch(group, trigger);
    kip848_check(group);
}

bool kip848_has_room(const Kip848Group *group, MemberId id)
{
    return group->members.length < group->spec->settings.consumer_max_size ||
           g_hash_table_contains(group->by_id, GUINT_TO_POINTER(id));
}

KafkaError kip848_find_member(const Kip848Group *group, Identity identity, Kip848Member **member)
{
    *member = identity.instance_id != NULL
                  ? g_hash_table_lookup(group->by_instance, identity.instance_id)
                  : g_hash_table_lookup(group->by_id, GUINT_TO_POINTER(identity.member_id));
    if (*member == NULL)
        return ERROR_UNKNOWN_MEMBER_ID;
    return (*member)->facts.id == identity.member_id ? ERROR_NONE : ERROR_FENCED_INSTANCE_ID;
}
