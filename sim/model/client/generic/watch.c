/* Who notices new partitions and topics, and when. Under the consumer protocol the coordinator does. */
#include "model/client/generic/generic.h"

static Watcher watcher_of(const Client *client)
{
    return traits_of(client)->join.watcher;
}

static Micros one_period_on(const Client *client)
{
    const Micros period = client->settings->topic_refresh_interval;
    return period > 0 ? client_now(client) + period : NEVER;
}

void watch_start(Client *client)
{
    TopicWatch *watch = &generic_of(client)->watch;
    watch->refresh_due = watcher_of(client) == WATCHER_LEADER_BY_TICKS ? one_period_on(client) : NEVER;
    watch->compare_due = NEVER;
}

static int count_watched(const Client *client)
{
    const PartitionList *topics = generic_of(client)->watch.topics;
    int partitions = 0;
    for (int i = 0; i < partition_list_count(topics); i++)
        partitions += metadata_partitions(client, topics->ids[i]);
    return partitions;
}

bool watch_lead(Client *client)
{
    const GArray *roster = client->membership.roster;
    const int topic_count = client->world->scenario->topic_count;
    g_autofree bool *is_read = g_new0(bool, (size_t)topic_count);
    for (guint i = 0; i < roster->len; i++) {
        const TopicSet *theirs = &g_array_index(roster, RosterEntry, i).subscription->topics;
        for (int j = 0; j < theirs->count; j++)
            is_read[theirs->topics[j]] = true;
    }
    PartitionList *topics = generic_of(client)->watch.topics = partition_list_new(topic_count);
    for (int topic = 0; topic < topic_count; topic++)
        if (is_read[topic])
            topics->ids[topics->count++] = topic;
    return topics->count > client->directory.subscribed.count;
}

void watch_note_baseline(Client *client)
{
    generic_of(client)->watch.partitions = count_watched(client);
}

/* A member that has been given partitions which it does not know of counts them once it does. */
void watch_begin(Client *client)
{
    TopicWatch *watch = &generic_of(client)->watch;
    const Watcher watcher = watcher_of(client);
    if (watcher == WATCHER_LEADER_BY_TICKS)
        watch->compare_due = watch->topics != NULL ? one_period_on(client) : NEVER;
    if (watcher == WATCHER_LEADER || watcher == WATCHER_LEADER_BY_TICKS)
        return;
    g_clear_pointer(&watch->topics, partition_list_unref);
    if (watcher == WATCHER_ANY_BY_TICKS) {
        watch->refresh_due = one_period_on(client);
        if (watch->refresh_due == NEVER)
            return;
        metadata_request_now(client);
    }
    const TopicSet *subscribed = &client->directory.subscribed;
    watch->topics = subscribed->count > 0 ? partition_list_copy(subscribed->topics, subscribed->count) : NULL;
    watch->awaits_baseline = watcher == WATCHER_ANY_BY_TICKS || client->fetcher.leaderless > 0;
    watch_note_baseline(client);
}

void watch_metadata_updated(Client *client)
{
    TopicWatch *watch = &generic_of(client)->watch;
    if (!traits_of(client)->join.matches_pattern_once || client->directory.matched_at == NEVER)
        metadata_match_pattern(client);
    if (watch->awaits_baseline)
        watch_note_baseline(client);
    watch->awaits_baseline = false;
    watch->has_news |= watcher_of(client) != WATCHER_LEADER_BY_TICKS;
    if (phase_of(client) == PHASE_LEADING)
        joiner_assign(client);
}

void watch_serve(Client *client)
{
    TopicWatch *watch = &generic_of(client)->watch;
    if (generic_has_reached(client, watch->refresh_due)) {
        watch->refresh_due = one_period_on(client);
        metadata_request_now(client);
    }
    if (phase_of(client) != PHASE_STEADY || generic_is_kip848(client))
        return;
    if (generic_has_reached(client, watch->compare_due)) {
        watch->compare_due = one_period_on(client);
        watch->has_news = true;
        generic_wake_at(client, watch->compare_due);
    }
    if (watch->has_news && (client->directory.subscribed.count != client->directory.joined_topics ||
                            (watch->topics != NULL && count_watched(client) != watch->partitions)))
        standing_request_rejoin(client, JOIN_METADATA_CHANGED);
    watch->has_news = false;
}
