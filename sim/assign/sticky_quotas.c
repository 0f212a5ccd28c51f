/* With equal subscriptions every member ends with `lower` partitions, or one more (KAFKA-9987). */
#include "assign/sticky.h"

typedef struct Quotas {
    Draft *draft;
    Claims *claims;
    int lower;
    int upper;
    bool *kept;      /* by partition id */
    int next_free;   /* no lower id is free */
    GQueue short_of; /* members below the lower quota, by id */
    GQueue at_lower; /* members that may take one more, in turn */
    GQueue at_upper; /* members that may be robbed of one, in turn */
} Quotas;

static int compare_ranks(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    return draft->id_rank[GPOINTER_TO_INT(a)] - draft->id_rank[GPOINTER_TO_INT(b)];
}

static int compare_by_number(const void *a, const void *b, void *context)
{
    const Draft *draft = context;
    int left = *(const int *)a;
    int right = *(const int *)b;
    const TopicExtent *topics = draft->input->topics;
    int by_number =
        (left - topics[draft->topic_of[left]].first) - (right - topics[draft->topic_of[right]].first);
    return by_number != 0 ? by_number : left - right;
}

static void keep_first(Quotas *quotas, int member, int quota)
{
    Draft *draft = quotas->draft;
    if (draft->behaviour->trims_by_partition_number)
        g_array_sort_with_data(draft->lists[member], compare_by_number, draft);
    for (int place = 0; place < draft_size(draft, member); place++)
        (place < quota ? quotas->kept : quotas->claims->in_use)[draft_at(draft, member, place)] = true;
    g_array_set_size(draft->lists[member], (guint)MIN(quota, draft_size(draft, member)));
}

/* Before 3.0 every member first keeps the upper quota, and may be robbed afterwards. */
static void keep_claims(Quotas *quotas)
{
    Draft *draft = quotas->draft;
    const bool counts_places = draft->behaviour->counts_upper_quota_places;
    int upper_places = counts_places ? draft->partition_count % draft->member_count : draft->member_count;
    for (int i = 0; i < draft->member_count; i++) {
        const int member = draft->by_hash[i];
        const bool keeps_upper = upper_places > 0 && draft_size(draft, member) >= quotas->upper;
        keep_first(quotas, member, keeps_upper ? quotas->upper : quotas->lower);
        if (keeps_upper) {
            upper_places--;
            g_queue_push_tail(&quotas->at_upper, GINT_TO_POINTER(member));
        }
        if (draft_size(draft, member) <= quotas->lower)
            g_queue_push_tail(draft_size(draft, member) < quotas->lower ? &quotas->short_of
                                                                        : &quotas->at_lower,
                              GINT_TO_POINTER(member));
    }
    g_queue_sort(&quotas->short_of, compare_ranks, draft);
    if (counts_places)
        g_queue_sort(&quotas->at_lower, compare_ranks, draft);
    for (int partition = 0; partition < draft->id_limit; partition++)
        quotas->claims->in_use[partition] &= !quotas->kept[partition];
}

static bool has_free(Quotas *quotas)
{
    const Draft *draft = quotas->draft;
    while (quotas->next_free < draft->id_limit &&
           (draft->topic_of[quotas->next_free] == NOBODY || quotas->kept[quotas->next_free]))
        quotas->next_free++;
    return quotas->next_free < draft->id_limit;
}

static void give(Quotas *quotas, int member, int partition)
{
    draft_give(quotas->draft, member, partition);
    quotas->claims->holder[partition] = member;
}

static void deal_to_short_members(Quotas *quotas)
{
    while (quotas->short_of.length > 0 && has_free(quotas)) {
        int member = GPOINTER_TO_INT(g_queue_pop_head(&quotas->short_of));
        give(quotas, member, quotas->next_free++);
        g_queue_push_tail(draft_size(quotas->draft, member) < quotas->lower ? &quotas->short_of
                                                                            : &quotas->at_lower,
                          GINT_TO_POINTER(member));
    }
}

static bool rob_for_short_members(Quotas *quotas)
{
    Draft *draft = quotas->draft;
    g_queue_sort(&quotas->short_of, compare_ranks, draft);
    for (const GList *link = quotas->short_of.head; link != NULL; link = link->next) {
        while (draft_size(draft, GPOINTER_TO_INT(link->data)) < quotas->lower) {
            if (quotas->at_upper.length == 0)
                return false;
            int victim = GPOINTER_TO_INT(g_queue_pop_head(&quotas->at_upper));
            int partition = draft_at(draft, victim, 0);
            draft_take(draft, victim, partition);
            give(quotas, GPOINTER_TO_INT(link->data), partition);
            quotas->claims->in_use[partition] = true;
        }
    }
    return true;
}

static bool deal_the_surplus(Quotas *quotas)
{
    while (has_free(quotas)) {
        if (quotas->at_lower.length == 0)
            return false;
        give(quotas, GPOINTER_TO_INT(g_queue_pop_head(&quotas->at_lower)), quotas->next_free++);
    }
    return true;
}

bool sticky_fill_quotas(Draft *draft, Claims *claims)
{
    g_autofree bool *kept = g_new0(bool, (size_t)draft->id_limit);
    Quotas quotas = {.draft = draft,
                     .claims = claims,
                     .lower = draft->partition_count / draft->member_count,
                     .upper = (draft->partition_count + draft->member_count - 1) / draft->member_count,
                     .kept = kept};
    keep_claims(&quotas);
    deal_to_short_members(&quotas);
    bool complete = rob_for_short_members(&quotas) && deal_the_surplus(&quotas);
    g_queue_clear(&quotas.short_of);
    g_queue_clear(&quotas.at_lower);
    g_queue_clear(&quotas.at_upper);
    return complete;
}
