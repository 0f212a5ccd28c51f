#include "model/broker/kip848/kip848.h"

#include "model/broker/kip848/classic_members.h"
#include "model/broker/kip848/members.h"
#include "model/broker/kip848/requests.h"

Kip848Group *kip848_new(Group *host)
{
    Kip848Group *group = g_new(Kip848Group, 1);
    *group = (Kip848Group){.group = host,
                           .engine = host->world->engine,
                           .spec = host->cluster->spec,
                           .by_id = g_hash_table_new(NULL, NULL),
                           .by_instance = g_hash_table_new(NULL, NULL)};
    return group;
}

void kip848_free(Kip848Group *group)
{
    while (group->members.head != NULL)
        kip848_member_free(group->members.head->data);
    g_hash_table_unref(group->by_id);
    g_hash_table_unref(group->by_instance);
    g_free(group->holders);
    g_free(group);
}

void kip848_serve(Kip848Group *group, Exchange *exchange)
{
    if (exchange->request.api == API_CONSUMER_GROUP_HEARTBEAT)
        kip848_heartbeat(group, exchange);
    else
        kip848_serve_classic(group, exchange);
    kip848_check(group);
}

void kip848_unload(Kip848Group *group)
{
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        timer_cancel(group->engine, &((Kip848Member *)place->data)->session);
        timer_cancel(group->engine, &((Kip848Member *)place->data)->deadline);
    }
}

void kip848_load(Kip848Group *group)
{
    for (const GList *place = group->members.head; place != NULL; place = place->next) {
        Kip848Member *member = place->data;
        kip848_reset_session(member);
        if (member->state == MEMBER_UNREVOKED)
            timer_set(group->engine, &member->deadline, group->engine->now + member->facts.rebalance_timeout);
    }
    group_trace(group->group, &(TraceEvent){.kind = TRACE_GROUP_LOADED,
                                            .consumer = TRACE_NOBODY,
                                            .broker = group->group->host,
                                            .generation = group->epoch,
                                            .members = (int)group->members.length});
    if (group->epoch > group->target_epoch)
        group_trace_rebalance(group->group, group->trigger);
    kip848_check(group);
}
