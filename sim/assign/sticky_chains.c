#include "assign/sticky_chains.h"

#include "engine/assertion.h"

#include <limits.h>

/* One member's part of one pool. Topics with the same subscribers form a pool, because any partition of
 * theirs is as good as another. */
typedef struct Stake {
    int member;
    int pool;
    int claimed;
    int held;
} Stake;

/* The nodes are the members and then the pools. A chain goes from a member into a pool, and out to the next.
 */
typedef struct Exchanger {
    Draft *draft;
    const int *order;
    int pool_count;
    int *pool_of;     /* by topic */
    GArray *stakes;   /* those of one pool are together, with their members in `order` */
    int *pool_starts; /* by pool, and one more: its first stake */
    int *loads;       /* by member */
    int *costs;       /* by node: of the cheapest chain that reaches it, or INT_MAX */
    int *reached_by;  /* by node: the last stake of that chain; NOBODY where it begins */
} Exchanger;

static Stake *stake_at(const Exchanger *exchanger, int place)
{
    return &g_array_index(exchanger->stakes, Stake, place);
}

static void form_pools(Exchanger *exchanger)
{
    const Draft *draft = exchanger->draft;
    g_autoptr(GHashTable) first_topics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int topic = 0; topic < draft->input->topic_count; topic++) {
        g_autofree char *subscribers = g_strnfill((gsize)draft->member_count, 'n');
        for (int i = 0; i < draft->member_count; i++)
            subscribers[i] = draft_subscribes(draft, exchanger->order[i], topic) ? 'y' : 'n';
        const int *known = g_hash_table_lookup(first_topics, subscribers);
        exchanger->pool_of[topic] = known != NULL ? *known : exchanger->pool_count;
        if (known != NULL)
            continue;
        exchanger->pool_starts[exchanger->pool_count] = (int)exchanger->stakes->len;
        for (int i = 0; i < draft->member_count; i++) {
            const Stake stake = {.member = exchanger->order[i], .pool = exchanger->pool_count};
            if (subscribers[i] == 'y')
                g_array_append_val(exchanger->stakes, stake);
        }
        exchanger->pool_count++;
        g_hash_table_insert(first_topics, g_steal_pointer(&subscribers), &exchanger->pool_of[topic]);
    }
    exchanger->pool_starts[exchanger->pool_count] = (int)exchanger->stakes->len;
}

/* The member must subscribe to the partition's topic. */
static Stake *stake_in(const Exchanger *exchanger, int partition, int member)
{
    const int pool = exchanger->pool_of[exchanger->draft->topic_of[partition]];
    int place = exchanger->pool_starts[pool];
    while (place < exchanger->pool_starts[pool + 1] && stake_at(exchanger, place)->member != member)
        place++;
    RUN_ASSERT(place < exchanger->pool_starts[pool + 1]);
    return stake_at(exchanger, place);
}

/* Empties the lists, and returns a new table of who had each partition. */
static int *take_stakes(Exchanger *exchanger, const int *claimant)
{
    Draft *draft = exchanger->draft;
    int *holder = draft_new_table(draft->id_limit);
    for (int member = 0; member < draft->member_count; member++) {
        exchanger->loads[member] = draft_size(draft, member);
        for (int place = 0; place < draft_size(draft, member); place++) {
            const int id = draft_at(draft, member, place);
            Stake *stake = stake_in(exchanger, id, member);
            stake->held++;
            stake->claimed += claimant[id] == member;
            holder[id] = member;
        }
        g_array_set_size(draft->lists[member], 0);
    }
    return holder;
}

static bool extend_chain(Exchanger *exchanger, int from, int to, int cost, int stake)
{
    if (exchanger->costs[from] == INT_MAX || exchanger->costs[from] + cost >= exchanger->costs[to])
        return false;
    exchanger->costs[to] = exchanger->costs[from] + cost;
    exchanger->reached_by[to] = stake;
    return true;
}

/* Finds the cheapest chains that begin at a member with this load (Bellman and Ford). */
static void price_chains(Exchanger *exchanger, int load)
{
    const int members = exchanger->draft->member_count;
    const int nodes = members + exchanger->pool_count;
    for (int node = 0; node < nodes; node++) {
        exchanger->costs[node] = node < members && exchanger->loads[node] == load ? 0 : INT_MAX;
        exchanger->reached_by[node] = NOBODY;
    }
    bool cheaper = true;
    for (int pass = 0; cheaper; pass++) {
        RUN_ASSERT(pass <= nodes); /* no ring of members can save a move */
        cheaper = false;
        for (int place = 0; place < (int)exchanger->stakes->len; place++) {
            const Stake *stake = stake_at(exchanger, place);
            const int pool = members + stake->pool;
            if (stake->held > 0)
                cheaper |= extend_chain(exchanger, stake->member, pool, stake->held <= stake->claimed, place);
            cheaper |= extend_chain(exchanger, pool, stake->member, -(stake->held < stake->claimed), place);
        }
    }
}

/* The least loaded member that a chain from this load should end at, or NOBODY if no chain helps. */
static int choose_taker(const Exchanger *exchanger, int load)
{
    const int *loads = exchanger->loads;
    const int *costs = exchanger->costs;
    int taker = NOBODY;
    for (int i = 0; i < exchanger->draft->member_count; i++) {
        const int member = exchanger->order[i];
        if (costs[member] == INT_MAX || loads[member] > load - (costs[member] < 0 ? 1 : 2))
            continue;
        if (taker == NOBODY || loads[member] < loads[taker] ||
            (loads[member] == loads[taker] && costs[member] < costs[taker]))
            taker = member;
    }
    return taker;
}

static bool relieve_a_member(Exchanger *exchanger, int load)
{
    price_chains(exchanger, load);
    int member = choose_taker(exchanger, load);
    if (member == NOBODY)
        return false;
    exchanger->loads[member]++;
    while (exchanger->reached_by[member] != NOBODY) {
        Stake *taking = stake_at(exchanger, exchanger->reached_by[member]);
        Stake *giving =
            stake_at(exchanger, exchanger->reached_by[exchanger->draft->member_count + taking->pool]);
        taking->held++;
        giving->held--;
        member = giving->member;
    }
    exchanger->loads[member]--;
    return true;
}

/* The highest load below `limit` that some member has, or 0. */
static int next_load_below(const Exchanger *exchanger, int limit)
{
    int load = 0;
    for (int member = 0; member < exchanger->draft->member_count; member++)
        if (exchanger->loads[member] < limit)
            load = MAX(load, exchanger->loads[member]);
    return load;
}

/* It ends, because each chain lowers the sum of the squares of the loads, or keeps that and saves a move. */
static void use_chains(Exchanger *exchanger)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (int load = next_load_below(exchanger, INT_MAX); load > 0;
             load = next_load_below(exchanger, load))
            while (relieve_a_member(exchanger, load))
                changed = true;
    }
}

/* Gives each partition that is not yet placed to its member in `holder`, while that one's stake has room. */
static void give_back(Exchanger *exchanger, const int *holder, bool *is_placed)
{
    for (int id = exchanger->draft->id_limit - 1; id >= 0; id--) {
        Stake *stake = holder[id] != NOBODY && !is_placed[id] ? stake_in(exchanger, id, holder[id]) : NULL;
        if (stake != NULL && stake->held > 0) {
            stake->held--;
            is_placed[id] = true;
            draft_give(exchanger->draft, holder[id], id);
        }
    }
}

/* A stake is filled with its member's claims first, then with what it was dealt, and then with the rest. */
static void fill_lists(Exchanger *exchanger, const int *claimant, const int *holder)
{
    Draft *draft = exchanger->draft;
    g_autofree bool *is_placed = g_new0(bool, (size_t)draft->id_limit + 1);
    give_back(exchanger, claimant, is_placed);
    give_back(exchanger, holder, is_placed);
    g_autofree int *next = g_memdup2(exchanger->pool_starts, (size_t)exchanger->pool_count * sizeof(int));
    for (int id = 0; id < draft->id_limit; id++) {
        if (draft->topic_of[id] == NOBODY || is_placed[id])
            continue;
        int *place = &next[exchanger->pool_of[draft->topic_of[id]]];
        while (stake_at(exchanger, *place)->held == 0)
            ++*place;
        stake_at(exchanger, *place)->held--;
        draft_give(draft, stake_at(exchanger, *place)->member, id);
    }
}

void sticky_pass_along_chains(Draft *draft, const int *order, const int *claimant)
{
    const int topics = draft->input->topic_count;
    g_autofree int *pool_of = draft_new_table(topics);
    g_autoptr(GArray) stakes = g_array_new(FALSE, FALSE, sizeof(Stake));
    g_autofree int *pool_starts = draft_new_table(topics + 1);
    g_autofree int *loads = draft_new_table(draft->member_count);
    g_autofree int *costs = draft_new_table(draft->member_count + topics);
    g_autofree int *reached_by = draft_new_table(draft->member_count + topics);
    Exchanger exchanger = {draft, order, 0, pool_of, stakes, pool_starts, loads, costs, reached_by};
    form_pools(&exchanger);
    g_autofree int *holder = take_stakes(&exchanger, claimant);
    use_chains(&exchanger);
    fill_lists(&exchanger, claimant, holder);
}
