#include "assign/sticky_quotas.h"

#include "assign/sticky_walks.h"

typedef struct Quotas {
    Draft *draft;
    Claims *claims;
    int lower;
    int upper;
    int *gainer;
    GArray *free; /* partitions, in the order in which they are dealt */
    guint dealt;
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
    int by_number = (left - topics[draft_topic_of_claim(draft, left)].first) -
                    (right - topics[draft_topic_of_claim(draft, right)].first);
    return by_number != 0 ? by_number : left - right;
}

static void keep_first(Quotas *quotas, int member, int quota)
{
    Draft *draft = quotas->draft;
    if (draft->behaviour->trims_by_partition_number)
        g_array_sort_with_data(draft->lists[member], compare_by_number, draft);
    for (int place = quota; place < draft_size(draft, member); place++)
        quotas->claims->in_use[draft_at(draft, member, place)] = true;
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
    if (!counts_places)
        return;
    g_queue_sort(&quotas->at_lower, compare_ranks, draft);
    g_queue_clear(&quotas->at_upper);
    if (upper_places == 0)
        g_queue_clear(&quotas->at_lower);
}

static bool has_free(const Quotas *quotas)
{
    return quotas->dealt < quotas->free->len;
}

static void deal(Quotas *quotas, int member)
{
    const int partition = g_array_index(quotas->free, int, quotas->dealt++);
    draft_give(quotas->draft, member, partition);
    if (quotas->claims->in_use[partition])
        quotas->gainer[partition] = member;
}

static void deal_to_short_members(Quotas *quotas)
{
    while (quotas->short_of.length > 0 && has_free(quotas)) {
        int member = GPOINTER_TO_INT(g_queue_pop_head(&quotas->short_of));
        deal(quotas, member);
        g_queue_push_tail(draft_size(quotas->draft, member) < quotas->lower ? &quotas->short_of
                                                                            : &quotas->at_lower,
                          GINT_TO_POINTER(member));
    }
}

/* Takes one partition from each member at the upper quota in turn, until nobody is short. It returns false
 * if those members run out. */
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
            draft_give(draft, GPOINTER_TO_INT(link->data), partition);
            quotas->gainer[partition] = GPOINTER_TO_INT(link->data);
        }
    }
    return true;
}

static bool deal_the_surplus(Quotas *quotas)
{
    while (has_free(quotas)) {
        if (quotas->at_lower.length == 0)
            return false;
        deal(quotas, GPOINTER_TO_INT(g_queue_pop_head(&quotas->at_lower)));
    }
    return true;
}

bool sticky_fill_quotas(Draft *draft, Claims *claims, int *gainer)
{
    Quotas quotas = {.draft = draft,
                     .claims = claims,
                     .lower = draft->partition_count / draft->member_count,
                     .upper = (draft->partition_count + draft->member_count - 1) / draft->member_count};
    quotas.gainer = gainer;
    keep_claims(&quotas);
    g_autoptr(GArray) all = walk_by_scarcity(draft);
    g_autoptr(GArray) unheld = walk_unheld(draft, all);
    quotas.free = unheld;
    deal_to_short_members(&quotas);
    bool complete = rob_for_short_members(&quotas) && deal_the_surplus(&quotas);
    g_queue_clear(&quotas.short_of);
    g_queue_clear(&quotas.at_lower);
    g_queue_clear(&quotas.at_upper);
    return complete;
}
