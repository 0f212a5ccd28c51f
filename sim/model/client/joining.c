#include "model/client/joining.h"

#include "kafka/wire.h"
#include "model/client/driver.h"
#include "scenario/in_force.h"

void joining_init(Client *client)
{
    const char *instance_id = world_expand(client->world, client->settings->instance_id, client->consumer);
    client->membership = (Membership){.identity = {NO_MEMBER_ID, NO_GENERATION, instance_id},
                                      .reason = JOIN_SUBSCRIBED,
                                      .cooperative_generation = NO_GENERATION};
}

void joining_clear(Client *client)
{
    Membership *membership = &client->membership;
    partition_list_unref(membership->reconciling);
    partition_list_unref(membership->acknowledged);
    g_clear_pointer(&membership->roster, g_array_unref);
}

Exchange *joining_request(Client *client, Subscription *subscription)
{
    SIM_ASSERT(client->world->engine, client->settings->group_protocol == PROTOCOL_CLASSIC);
    Exchange *exchange = client_request(client, API_JOIN_GROUP);
    Request *request = &exchange->request;
    request->client_id = client->client_id;
    request->session_timeout = client->settings->session_timeout;
    request->rebalance_timeout = client->settings->rebalance_timeout > 0 ? client->settings->rebalance_timeout
                                                                         : spec_poll_limit(client->spec);
    request->subscription = subscription;
    subscription->form = wire_form_of(client->spec->release);
    client->directory.joined_topics = subscription->topics.count;
    request->reason = client->membership.reason;
    request->accepts_member_id_required = client->behaviour->joins_in_two_steps;
    request->accepts_skip_assignment = client->behaviour->can_skip_assignment;
    return exchange;
}

void joining_ensure_member_id(Client *client)
{
    Identity *identity = &client->membership.identity;
    if (identity->member_id == NO_MEMBER_ID)
        identity->member_id = group_new_member_id(&client->cluster->groups[client->group]);
}

Exchange *joining_kip848_heartbeat(Client *client, int epoch)
{
    SIM_ASSERT(client->world->engine, client->membership.identity.member_id != NO_MEMBER_ID);
    Exchange *exchange = client_request(client, API_CONSUMER_GROUP_HEARTBEAT);
    Request *request = &exchange->request;
    exchange->serial = client->membership.resets;
    request->identity.generation = epoch;
    if (epoch == EPOCH_JOINING)
        metadata_match_pattern(client);
    if (epoch == EPOCH_JOINING || (epoch > EPOCH_JOINING && spec_matches_own_pattern(client->spec))) {
        request->subscription = subscription_new(client->directory.subscribed, &(AssignorList){0});
        request->subscription->pattern =
            spec_matches_own_pattern(client->spec) ? NULL : client->spec->pattern;
    }
    if (epoch == EPOCH_JOINING) {
        request->rebalance_timeout = client->settings->max_poll_interval;
        request->server_assignor = client->settings->server_assignor;
        request->reason = client->membership.reason;
    }
    return exchange;
}

bool joining_gives_up_place(const Client *client, LeaveCause cause)
{
    return cause == LEAVE_FOR_CLOSE ? client->spec->leaves_on_close
                                    : client->membership.identity.instance_id == NULL;
}

bool joining_announces_leave(const Client *client, LeaveCause cause)
{
    return joining_gives_up_place(client, cause) || client->membership.identity.instance_id != NULL;
}

int joining_leave_epoch(const Client *client, LeaveCause cause)
{
    return joining_gives_up_place(client, cause) ? EPOCH_LEAVING : EPOCH_LEAVING_FOR_NOW;
}

KafkaError joining_assign(const Client *client, GArray *roster)
{
    SIM_ASSERT(client->world->engine, roster->len > 0);
    const Scenario *scenario = client->world->scenario;
    g_autofree TopicExtent *topics = world_topic_extents(client->world, client->directory.topics_as_of);
    g_autofree AssignMember *members = g_new(AssignMember, roster->len);
    int count = 0;
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        const ShortSubscription reading = wire_reading_of(client->spec->release, entry->subscription->form);
        if (reading == SHORT_IS_FATAL)
            return ERROR_UNREADABLE_SUBSCRIPTION;
        if (reading == SHORT_IS_READ)
            members[count++] = (AssignMember){entry->id_text, entry->instance_id, entry->subscription};
    }
    g_autoptr(GPtrArray) shares = assign(
        client->membership.assignor, &(AssignInput){&client->behaviour->assignor, members, count, topics,
                                                    scenario->topic_count, &client->directory.subscribed});
    for (guint i = 0, share = 0; shares != NULL && i < roster->len; i++) {
        RosterEntry *entry = &g_array_index(roster, RosterEntry, i);
        partition_list_unref(entry->assignment);
        entry->assignment = wire_reading_of(client->spec->release, entry->subscription->form) == SHORT_IS_READ
                                ? partition_list_ref(shares->pdata[share++])
                                : partition_list_new(0);
    }
    return shares != NULL ? ERROR_NONE : ERROR_ASSIGNOR_FAILED;
}
