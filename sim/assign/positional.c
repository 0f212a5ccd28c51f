#include "assign/positional.h"

#include "engine/assertion.h"

#include <string.h>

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

void assign_range(Draft *draft)
{
    g_autofree int *order = draft_sorted_numbers(draft->member_count, compare_members, draft);
    for (int topic = 0; topic < draft->input->topic_count; topic++) {
        const TopicExtent extent = draft->input->topics[topic];
        const int subscribers = draft->subscribers[topic];
        for (int i = 0, served = 0, next = 0; served < subscribers && next < extent.count; i++) {
            if (!draft_subscribes(draft, order[i], topic))
                continue;
            int block = extent.count / subscribers + (served++ < extent.count % subscribers);
            while (block-- > 0)
                draft_give(draft, order[i], extent.first + next++);
        }
    }
    RUN_ASSERT_COSTLY(draft_is_complete(draft));
}

void assign_round_robin(Draft *draft)
{
    g_autofree int *order = draft_sorted_numbers(draft->member_count, compare_members, draft);
    int cursor = 0;
    for (int partition = 0; partition < draft->id_limit; partition++) {
        if (draft->topic_of[partition] == NOBODY)
            continue;
        while (!draft_subscribes(draft, order[cursor], draft->topic_of[partition]))
            cursor = (cursor + 1) % draft->member_count;
        draft_give(draft, order[cursor], partition);
        cursor = (cursor + 1) % draft->member_count;
    }
    RUN_ASSERT_COSTLY(draft_is_complete(draft));
}
