/* What both client families say when they join, and the assignment that a leader of either makes. */
#include "model/client/internal.h"
#include "scenario/in_force.h"

Exchange *joining_request(Client *client, Subscription *subscription)
{
    Exchange *exchange = client_request(client, API_JOIN_GROUP);
    Request *request = &exchange->request;
    request->client_id = client->client_id;
    request->session_timeout = client->settings->session_timeout;
    request->rebalance_timeout = spec_poll_limit(client->spec);
    request->subscription = subscription;
    request->reason = client->membership.reason;
    request->accepts_member_id_required = client->behaviour->joins_in_two_steps;
    request->accepts_skip_assignment = client->behaviour->can_skip_assignment;
    return exchange;
}

Exchange *joining_kip848_heartbeat(Client *client, int epoch)
{
    Exchange *exchange = client_request(client, API_CONSUMER_GROUP_HEARTBEAT);
    Request *request = &exchange->request;
    exchange->serial = client->membership.resets;
    request->identity.generation = epoch;
    if (epoch == EPOCH_JOINING) {
        request->subscription = subscription_new(client->spec->topics, &(AssignorList){0});
        request->rebalance_timeout = client->settings->max_poll_interval;
        request->server_assignor = client->settings->server_assignor;
        request->reason = client->membership.reason;
    }
    return exchange;
}

bool joining_gives_up_place(const Client *client)
{
    return client->call == CALL_CLOSE ? client->spec->leaves_on_close
                                      : client->membership.identity.instance_id == NULL;
}

bool joining_announces_leave(const Client *client)
{
    return joining_gives_up_place(client) || client->membership.identity.instance_id != NULL;
}

int joining_leave_epoch(const Client *client)
{
    return joining_gives_up_place(client) ? EPOCH_LEAVING : EPOCH_LEAVING_FOR_NOW;
}

bool joining_assign(const Client *client, GArray *roster)
{
    const Scenario *scenario = client->world->scenario;
    g_autofree TopicExtent *topics = world_topic_extents(client->world, client->directory.topics_as_of);
    g_autofree AssignMember *members = g_new(AssignMember, roster->len);
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        members[i] = (AssignMember){entry->id_text, entry->instance_id, entry->subscription};
    }
    g_autoptr(GPtrArray) shares =
        assign(client->membership.assignor, &(AssignInput){&client->behaviour->assignor, members,
                                                           (int)roster->len, topics, scenario->topic_count});
    for (guint i = 0; shares != NULL && i < roster->len; i++) {
        RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        partition_list_unref(entry->assignment);
        entry->assignment = partition_list_ref(shares->pdata[i]);
    }
    return shares != NULL;
}
