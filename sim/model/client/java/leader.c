/* The leader's duties: to assign, and to watch the group's topics for new partitions. */
#include "model/client/java/java.h"

static PartitionList *topics_of_group(const Client *client, const GArray *roster)
{
    const int topic_count = client->world->scenario->topic_count;
    g_autofree bool *read = g_new0(bool, (size_t)topic_count);
    for (guint i = 0; i < roster->len; i++) {
        const TopicSet *topics = &g_array_index(roster, RosterEntry, i).subscription->topics;
        for (int j = 0; j < topics->count; j++)
            read[topics->topics[j]] = true;
    }
    PartitionList *topics = partition_list_new(topic_count);
    for (int topic = 0; topic < topic_count; topic++)
        if (read[topic])
            topics->ids[topics->count++] = topic;
    return topics;
}

static int count_watched_partitions(const Client *client)
{
    const PartitionList *topics = java_of(client)->join.watched_topics;
    int partitions = 0;
    for (int i = 0; i < topics->count; i++)
        partitions += metadata_partitions(client, topics->ids[i]);
    return partitions;
}

/* The leader goes by the metadata that it has, unless others read topics that it does not. */
void leader_begin(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    partition_list_unref(join->watched_topics);
    join->watched_topics = topics_of_group(client, membership->roster);
    if (join->watched_topics->count > client->directory.subscribed.count ||
        client->directory.leadership == NULL)
        metadata_request(client);
    else
        leader_assign_if_waiting(client);
}

void leader_assign_if_waiting(Client *client)
{
    Membership *membership = &client->membership;
    JoinState *join = &java_of(client)->join;
    if (membership->roster == NULL)
        return;
    g_autoptr(GArray) roster = g_steal_pointer(&membership->roster);
    join->watched_partitions = count_watched_partitions(client);
    const KafkaError error = join->skip_assignment ? ERROR_NONE : joining_assign(client, roster);
    if (error != ERROR_NONE)
        membership_fail_join(client, error);
    else
        membership_send_sync(client, join->skip_assignment ? NULL : g_steal_pointer(&roster));
}

/* Followers never rejoin for new partitions, but any member does when its pattern matches a new topic
 * (ConsumerCoordinator.rejoinNeededOrPending). */
void leader_check_metadata(Client *client)
{
    const JoinState *join = &java_of(client)->join;
    if (client->settings->group_protocol != PROTOCOL_CLASSIC)
        return;
    metadata_match_pattern(client);
    if (join->state == MEMBER_STABLE &&
        (client->directory.subscribed.count != client->directory.joined_topics ||
         (join->watched_topics != NULL && count_watched_partitions(client) != join->watched_partitions)))
        membership_request_rejoin(client, JOIN_METADATA_CHANGED);
}
