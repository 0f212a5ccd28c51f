#include "assign/draft.h"

#include "engine/assertion.h"
#include "kafka/java_hash.h"

#include <string.h>

int *draft_new_table(int count)
{
    int *table = g_new(int, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        table[i] = NOBODY;
    return table;
}

int *draft_sorted_numbers(int count, GCompareDataFunc compare, const void *context)
{
    GArray *numbers = g_array_sized_new(FALSE, FALSE, sizeof(int), (guint)count + 1);
    for (int i = 0; i < count; i++)
        g_array_append_val(numbers, i);
    g_array_sort_with_data(numbers, compare, (void *)context);
    return (int *)(void *)g_array_free(numbers, FALSE);
}

static int compare_ids(const void *a, const void *b, void *context)
{
    const AssignMember *members = context;
    return strcmp(members[*(const int *)a].id, members[*(const int *)b].id);
}

static int compare_by_table(const void *a, const void *b, void *context)
{
    const int *table = context;
    return compare_ints(&table[*(const int *)a], &table[*(const int *)b]);
}

/* Static members come first, by instance id (MemberInfo.compareTo). */
static int compare_members(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    const AssignMember *left = &draft->input->members[*(const int *)a];
    const AssignMember *right = &draft->input->members[*(const int *)b];
    const int statics = (left->instance_id != NULL) + (right->instance_id != NULL);
    if (!draft->behaviour->orders_by_instance_id || statics == 0 ||
        (statics == 1 && draft->behaviour->orders_mixed_pairs_by_member_id))
        return strcmp(left->id, right->id);
    if (statics == 1)
        return left->instance_id == NULL ? 1 : -1;
    return strcmp(left->instance_id, right->instance_id);
}

void draft_sort_members(const Draft *draft, GArray *members)
{
    g_array_sort_with_data(members, compare_members, (void *)draft);
}

int *draft_sorted_members(const Draft *draft)
{
    return draft_sorted_numbers(draft->member_count, compare_members, draft);
}

static void order_members(Draft *draft)
{
    const int count = draft->member_count;
    g_autofree int *buckets = g_new(int, (size_t)count);
    for (int member = 0; member < count; member++) {
        const uint32_t hash = java_string_hash(draft->input->members[member].id);
        const Subscription *subscription = draft_subscription(draft, member);
        buckets[member] =
            draft->behaviour->hears_in_roster_order ? member : (int)java_hash_bucket(hash, count);
        const int remembered = MAX(subscription->sticky_generation, subscription->cooperative_generation);
        draft->shuffle_key += random_bits(hash, (uint32_t)MAX(subscription->generation, remembered));
    }
    draft->by_hash = draft_sorted_numbers(count, compare_by_table, buckets);
    draft->by_id = draft_sorted_numbers(count, compare_ids, draft->input->members);
    draft->id_rank = draft_new_table(count);
    for (int rank = 0; rank < count; rank++)
        draft->id_rank[draft->by_id[rank]] = rank;
}

static int limit_of_claims(const PartitionList *claims, int limit)
{
    for (int i = 0; i < partition_list_count(claims); i++)
        limit = MAX(limit, claims->ids[i] + 1);
    return limit;
}

static void survey_topics(Draft *draft)
{
    const AssignInput *input = draft->input;
    draft->subscribers = g_new0(int, (size_t)input->topic_count);
    draft->equal_subscriptions = true;
    for (int member = 0; member < draft->member_count; member++) {
        const TopicSet *topics = &draft_subscription(draft, member)->topics;
        draft->equal_subscriptions &= topic_set_equal(topics, &draft_subscription(draft, 0)->topics);
        for (int i = 0; i < topics->count; i++)
            draft->subscribers[topics->topics[i]]++;
    }
    const TopicExtent *last = &input->topics[input->topic_count - 1];
    draft->id_limit = last->first + last->count;
    for (int member = 0; member < draft->member_count; member++) {
        const Subscription *subscription = draft_subscription(draft, member);
        draft->id_limit = limit_of_claims(subscription->owned, draft->id_limit);
        draft->id_limit = limit_of_claims(subscription->sticky_memory, draft->id_limit);
    }
    draft->topic_of = draft_new_table(draft->id_limit);
    draft->topic_hashes = g_new0(uint32_t, (size_t)input->topic_count);
    for (int topic = 0; topic < input->topic_count; topic++) {
        draft->topic_hashes[topic] = java_string_hash(input->topics[topic].name);
        for (int i = 0; i < input->topics[topic].count && draft->subscribers[topic] > 0; i++) {
            draft->topic_of[input->topics[topic].first + i] = topic;
            draft->partition_count++;
        }
    }
}

void draft_init(Draft *draft, const AssignInput *input)
{
    *draft = (Draft){.input = input, .behaviour = input->behaviour, .member_count = input->member_count};
    order_members(draft);
    survey_topics(draft);
    draft->lists = g_new(GArray *, (size_t)draft->member_count);
    for (int member = 0; member < draft->member_count; member++)
        draft->lists[member] = g_array_new(FALSE, FALSE, sizeof(int));
}

void draft_clear(Draft *draft)
{
    for (int member = 0; member < draft->member_count; member++)
        g_array_unref(draft->lists[member]);
    g_free((void *)draft->lists);
    g_free(draft->topic_of);
    g_free(draft->subscribers);
    g_free(draft->topic_hashes);
    g_free(draft->by_id);
    g_free(draft->id_rank);
    g_free(draft->by_hash);
}

int draft_topic_of_claim(const Draft *draft, int partition)
{
    int topic = draft->topic_of[partition];
    if (topic == NOBODY)
        for (topic = draft->input->topic_count - 1; draft->input->topics[topic].first > partition;)
            topic--;
    return topic;
}

static int compare_draws(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    const uint64_t left = random_bits(draft->shuffle_key, (uint64_t)(*(const int *)a));
    const uint64_t right = random_bits(draft->shuffle_key, (uint64_t)(*(const int *)b));
    return (left > right) - (left < right);
}

void draft_shuffle(const Draft *draft, GArray *partitions)
{
    g_array_sort_with_data(partitions, compare_draws, (void *)draft);
}

typedef struct HashedPartition {
    int bucket; /* first, for compare_ints */
    int partition;
} HashedPartition;

void draft_hash_order(const Draft *draft, GArray *partitions)
{
    if (draft->behaviour->sorts_partitions) {
        g_array_sort(partitions, compare_ints);
        return;
    }
    if (draft->behaviour->shuffles_partitions) {
        draft_shuffle(draft, partitions);
        return;
    }
    g_autoptr(GArray) table = g_array_sized_new(FALSE, FALSE, sizeof(HashedPartition), partitions->len);
    for (guint i = 0; i < partitions->len; i++) {
        const int partition = g_array_index(partitions, int, i);
        const int topic = draft_topic_of_claim(draft, partition);
        const uint32_t number = (uint32_t)(partition - draft->input->topics[topic].first);
        const uint32_t hash = 31 * (31 + number) + draft->topic_hashes[topic]; /* TopicPartition.hashCode */
        const HashedPartition entry = {(int)java_hash_bucket(hash, (int)partitions->len), partition};
        g_array_append_val(table, entry);
    }
    g_array_sort(table, compare_ints);
    for (guint i = 0; i < partitions->len; i++)
        g_array_index(partitions, int, i) = g_array_index(table, HashedPartition, i).partition;
}

/* The length of the list, if it lacks the partition. */
static int place_in_list(const Draft *draft, int member, int partition)
{
    int place = 0;
    while (place < draft_size(draft, member) && draft_at(draft, member, place) != partition)
        place++;
    return place;
}

bool draft_holds(const Draft *draft, int member, int partition)
{
    return place_in_list(draft, member, partition) < draft_size(draft, member);
}

void draft_take(Draft *draft, int member, int partition)
{
    const int place = place_in_list(draft, member, partition);
    RUN_ASSERT(place < draft_size(draft, member));
    g_array_remove_index(draft->lists[member], (guint)place);
}

int draft_total_size(const Draft *draft)
{
    int total = 0;
    for (int member = 0; member < draft->member_count; member++)
        total += draft_size(draft, member);
    return total;
}

int *draft_count_copies(const Draft *draft)
{
    int *copies = g_new0(int, (size_t)draft->id_limit);
    for (int member = 0; member < draft->member_count; member++)
        for (int place = 0; place < draft_size(draft, member); place++)
            copies[draft_at(draft, member, place)]++;
    return copies;
}

bool draft_is_complete(const Draft *draft)
{
    for (int member = 0; member < draft->member_count; member++)
        for (int place = 0; place < draft_size(draft, member); place++)
            if (!draft_subscribes(draft, member, draft_topic_of_claim(draft, draft_at(draft, member, place))))
                return false;
    g_autofree int *copies = draft_count_copies(draft);
    for (int partition = 0; partition < draft->id_limit; partition++)
        if (draft->topic_of[partition] != NOBODY && copies[partition] == 0)
            return false;
    return true;
}
