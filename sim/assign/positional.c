#include "assign/positional.h"

#include "engine/assertion.h"

enum { ANY_TOPIC = -1 };

/* The roster is split wherever a static member meets a dynamic one, and each run then takes the place of the
 * last run of its kind. So members are forgotten if the two kinds alternate. */
static void keep_last_runs(const Draft *draft, GArray *members)
{
    int runs = 0;
    bool was_static = false;
    for (guint end = members->len; end > 0; end--) {
        const bool is_static =
            draft->input->members[g_array_index(members, int, end - 1)].instance_id != NULL;
        runs += runs == 0 || is_static != was_static;
        was_static = is_static;
        if (runs > 2) {
            g_array_remove_range(members, 0, end);
            return;
        }
    }
}

/* Fills `circle` with the subscribers of the topic, in the order in which they are served. */
static void seat_members(const Draft *draft, int topic, GArray *circle)
{
    g_array_set_size(circle, 0);
    for (int member = 0; member < draft->member_count; member++)
        if (topic == ANY_TOPIC || draft_subscribes(draft, member, topic))
            g_array_append_val(circle, member);
    if (draft->behaviour->sees_last_runs_only)
        keep_last_runs(draft, circle);
    draft_sort_members(draft, circle);
    RUN_ASSERT(circle->len > 0);
}

/* How many of a topic's partitions go to the seats before this one. */
static int block_start(const Draft *draft, int seat, int seats, int partitions)
{
    if (draft->behaviour->range_spreads_surplus)
        return (int)((int64_t)seat * partitions / seats);
    return seat * (partitions / seats) + MIN(seat, partitions % seats);
}

/* Shares out each topic by itself among its subscribers, in blocks or else one partition at a time. */
static void deal_by_topic(Draft *draft, bool in_blocks)
{
    g_autoptr(GArray) circle = g_array_new(FALSE, FALSE, sizeof(int));
    for (int topic = 0; topic < draft->input->topic_count; topic++) {
        const TopicExtent extent = draft->input->topics[topic];
        if (draft->subscribers[topic] == 0)
            continue;
        if (circle->len == 0 || !draft->equal_subscriptions)
            seat_members(draft, topic, circle);
        const int seats = (int)circle->len;
        for (int number = 0, seat = 0; number < extent.count; number++) {
            while (in_blocks && block_start(draft, seat + 1, seats, extent.count) <= number)
                seat++;
            draft_give(draft, g_array_index(circle, int, in_blocks ? seat : number % seats),
                       extent.first + number);
        }
    }
    RUN_ASSERT_COSTLY(draft_is_complete(draft));
}

void assign_range(Draft *draft)
{
    deal_by_topic(draft, true);
}

static int compare_labels(const void *a, const void *b, void *context)
{
    char *const *labels = context;
    return g_strcmp0(labels[*(const int *)a], labels[*(const int *)b]);
}

/* A new table of all partition ids, in the order of "topic-partition" as text. */
static int *ids_in_text_order(const Draft *draft)
{
    g_autofree char **labels = g_new0(char *, (size_t)draft->id_limit + 1);
    for (int id = 0; id < draft->id_limit; id++) {
        if (draft->topic_of[id] == NOBODY)
            continue;
        const TopicExtent *topic = &draft->input->topics[draft->topic_of[id]];
        labels[id] = g_strdup_printf("%s-%d", topic->name, id - topic->first);
    }
    int *ids = draft_sorted_numbers(draft->id_limit, compare_labels, (const void *)labels);
    for (int id = 0; id < draft->id_limit; id++)
        g_free(labels[id]);
    return ids;
}

static bool deal_with_one_cursor(Draft *draft)
{
    g_autoptr(GArray) seated = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree int *ids = draft->behaviour->round_robin_sorts_as_text ? ids_in_text_order(draft) : NULL;
    seat_members(draft, ANY_TOPIC, seated);
    const int *circle = &g_array_index(seated, int, 0);
    const int seats = (int)seated->len;
    RUN_ASSERT(seats == draft->member_count || draft->behaviour->round_robin_throws_on_skip);
    for (int i = 0, cursor = 0; i < draft->id_limit; i++) {
        const int partition = ids != NULL ? ids[i] : i;
        if (draft->topic_of[partition] == NOBODY)
            continue;
        for (; !draft_subscribes(draft, circle[cursor], draft->topic_of[partition]);
             cursor = (cursor + 1) % seats)
            if (draft->behaviour->round_robin_throws_on_skip)
                return false;
        draft_give(draft, circle[cursor], partition);
        cursor = (cursor + 1) % seats;
    }
    RUN_ASSERT_COSTLY(draft_is_complete(draft));
    return true;
}

bool assign_round_robin(Draft *draft)
{
    if (!draft->behaviour->round_robin_restarts)
        return deal_with_one_cursor(draft);
    deal_by_topic(draft, false);
    return true;
}

void assign_over_leaders_topics(Draft *draft)
{
    const TopicSet *topics = draft->input->leaders_topics;
    RUN_ASSERT(topics != NULL);
    for (int i = 0, dealt = 0; i < topics->count; i++) {
        const TopicExtent extent = draft->input->topics[topics->topics[i]];
        for (int id = extent.first; id < extent.first + extent.count; id++) {
            const int member = draft->by_id[dealt++ % draft->member_count];
            if (draft_subscribes(draft, member, topics->topics[i]))
                draft_give(draft, member, id);
        }
    }
}
