#include "kafka/subscription.h"

#include <string.h>

TopicSet pattern_topics_at(const TopicPattern *pattern, Micros time)
{
    int stage = pattern->stage_count - 1;
    while (stage > 0 && pattern->stages[stage].from > time)
        stage--;
    return pattern->stages[stage].topics;
}

Subscription *subscription_new(TopicSet topics, const AssignorList *assignors)
{
    Subscription *subscription = g_rc_box_new(Subscription);
    *subscription = (Subscription){.topics = topics,
                                   .assignors = *assignors,
                                   .generation = NO_GENERATION,
                                   .cooperative_generation = NO_GENERATION,
                                   .sticky_generation = NO_GENERATION};
    return subscription;
}

Subscription *subscription_ref(Subscription *subscription)
{
    return g_rc_box_acquire(subscription);
}

static void clear_subscription(void *data)
{
    Subscription *subscription = data;
    partition_list_unref(subscription->owned);
    partition_list_unref(subscription->sticky_memory);
}

void subscription_unref(Subscription *subscription)
{
    if (subscription != NULL)
        g_rc_box_release_full(subscription, clear_subscription);
}

bool subscription_equal(const Subscription *a, const Subscription *b)
{
    return topic_set_equal(&a->topics, &b->topics) && a->assignors.count == b->assignors.count &&
           memcmp(a->assignors.items, b->assignors.items, (size_t)a->assignors.count * sizeof(Assignor)) ==
               0 &&
           partition_list_equal(a->owned, b->owned) &&
           partition_list_equal(a->sticky_memory, b->sticky_memory) && a->generation == b->generation &&
           a->cooperative_generation == b->cooperative_generation &&
           a->sticky_generation == b->sticky_generation;
}

Subscription *subscription_for_assignor(const Subscription *subscription, Assignor assignor)
{
    Subscription *copy = g_rc_box_new(Subscription);
    *copy = *subscription;
    copy->assignors = (AssignorList){1, {assignor}};
    partition_list_ref(copy->owned);
    partition_list_ref(copy->sticky_memory);
    return copy;
}
