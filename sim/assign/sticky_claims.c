#include "assign/sticky_claims.h"

typedef struct Claim {
    int member;
    int partition;
    bool stands;
} Claim;

typedef struct Claimant {
    const PartitionList *partitions;
    int generation;
    bool states_generation;
} Claimant;

typedef struct Referee {
    Draft *draft;
    Claims *claims;
    Claimant *claimants; /* by member */
    int newest_generation;
    Claim **rival; /* by partition id: the claim that the next one is weighed against */
} Referee;

/* Weighs a claim against an earlier one to the same partition. Returns the rival of the next. */
typedef Claim *Contest(Referee *referee, Claim *rival, Claim *claim);

/* A leader that is too old to send a generation does not read one either. */
static Claimant read_claimant(const Draft *draft, int member, bool cooperative)
{
    const Subscription *subscription = draft_subscription(draft, member);
    if (draft->behaviour->hears_no_claims)
        return (Claimant){.generation = NO_GENERATION};
    int generation = cooperative ? NO_GENERATION : subscription->sticky_generation;
    if (cooperative && draft->behaviour->reads_subscription_generation)
        generation = subscription->generation;
    if (cooperative &&
        (draft->behaviour->voids_double_claims || draft->behaviour->reads_user_data_generation) &&
        generation == NO_GENERATION)
        generation = subscription->cooperative_generation;
    return (Claimant){cooperative ? subscription->owned : subscription->sticky_memory, generation,
                      generation != NO_GENERATION};
}

/* The leader reads members' user data while it compares their subscriptions, and cannot read it again. So
 * the members that it met before the first different subscription lose what that data said. */
static void spend_user_data(Referee *referee, bool cooperative)
{
    const Draft *draft = referee->draft;
    const TopicSet *first = &draft_subscription(draft, draft->by_hash[0])->topics;
    for (int i = 0; topic_set_equal(first, &draft_subscription(draft, draft->by_hash[i])->topics); i++) {
        Claimant *claimant = &referee->claimants[draft->by_hash[i]];
        claimant->generation = NO_GENERATION;
        claimant->partitions = cooperative ? claimant->partitions : NULL;
    }
}

/* Of equal generations the first stays. Only Java's prefers a later member that does not state its own. */
static bool outranks(const Referee *referee, int member, int earlier)
{
    const Claimant *claimant = &referee->claimants[member];
    const int lead = claimant->generation - referee->claimants[earlier].generation;
    const AssignorBehaviour *behaviour = referee->draft->behaviour;
    return lead > 0 || (lead == 0 && !claimant->states_generation && !behaviour->paths_share_claims &&
                        !behaviour->hears_in_roster_order);
}

static void note_runner_up(Referee *referee, int partition, int member)
{
    int *runner_up = &referee->claims->runner_up[partition];
    if (*runner_up == NOBODY || outranks(referee, member, *runner_up))
        *runner_up = member;
}

/* Both claims stand, and so the partition has two owners (KAFKA-7026, KAFKA-12984). */
static Claim *keep_both(Referee *referee G_GNUC_UNUSED, Claim *rival, Claim *claim G_GNUC_UNUSED)
{
    return rival;
}

/* The claim of the newer generation stands (KIP-341). */
static Claim *keep_one(Referee *referee, Claim *rival, Claim *claim)
{
    Claim *winner = outranks(referee, claim->member, rival->member) ? claim : rival;
    Claim *loser = winner == claim ? rival : claim;
    const AssignorBehaviour *behaviour = referee->draft->behaviour;
    const int generation = referee->claimants[loser->member].generation;
    const int runner_up = referee->claims->runner_up[claim->partition];
    const bool is_tied = generation == referee->claimants[winner->member].generation;
    loser->stands = false;
    if (behaviour->tied_claims_are_void &&
        (is_tied || (runner_up != NOBODY && generation == referee->claimants[runner_up].generation)))
        referee->claims->in_use[claim->partition] = true;
    if (!is_tied || behaviour->moves_from_last_claimant)
        note_runner_up(referee, claim->partition, loser->member);
    return winner;
}

/* Two claims of one generation void each other (the fix of KAFKA-12984). */
static Claim *keep_neither(Referee *referee, Claim *rival, Claim *claim)
{
    rival->stands = claim->stands = false;
    referee->claims->in_use[claim->partition] = true;
    return claim;
}

/* The rival's generation is taken from its subscription, not from the assignor's data. A member that was
 * expelled, or is older than 3.4, has none there, and so loses to whoever comes later. */
static Claim *keep_newer(Referee *referee, Claim *rival, Claim *claim)
{
    const int lead = referee->claimants[claim->member].generation -
                     draft_subscription(referee->draft, rival->member)->generation;
    if (lead == 0)
        return keep_neither(referee, rival, claim);
    (lead > 0 ? rival : claim)->stands = false;
    return lead > 0 || referee->draft->behaviour->loser_of_claim_stays_rival ? claim : rival;
}

static Contest *contest_of(const AssignorBehaviour *behaviour, bool by_quota_rules)
{
    if (!by_quota_rules)
        return behaviour->compares_claims ? keep_one : keep_both;
    if (!behaviour->voids_double_claims)
        return keep_both;
    return behaviour->ignores_older_generations ? keep_neither : keep_newer;
}

/* The claims that get a hearing, in the order in which the leader meets them. */
static GArray *hear_claims(Referee *referee, bool newest_only)
{
    const Draft *draft = referee->draft;
    guint count = 0;
    for (int member = 0; member < draft->member_count; member++)
        count += (guint)partition_list_count(referee->claimants[member].partitions);
    GArray *heard = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Claim)), count);
    count = 0;
    for (int i = 0; i < draft->member_count; i++) {
        const int member = draft->by_hash[i];
        const PartitionList *list = referee->claimants[member].partitions;
        const bool is_behind = referee->claimants[member].generation < referee->newest_generation;
        referee->claims->any |= list != NULL && (list->count > 0 || !draft->behaviour->compares_claims);
        for (int place = 0; place < partition_list_count(list); place++) {
            const Claim claim = {member, list->ids[place], true};
            if (is_behind && draft->behaviour->paths_share_claims)
                note_runner_up(referee, claim.partition, member);
            if (!(is_behind && newest_only))
                g_array_index(heard, Claim, count++) = claim;
        }
    }
    return g_array_set_size(heard, count);
}

/* Only the old general algorithm drops a claim to a partition that is newer than the leader's metadata. */
static void place_claim(Referee *referee, const Claim *claim, bool by_quota_rules)
{
    Draft *draft = referee->draft;
    const int topic = draft_topic_of_claim(draft, claim->partition);
    if (draft->subscribers[topic] == 0 || (!by_quota_rules && draft->topic_of[claim->partition] == NOBODY))
        return;
    if (!draft_subscribes(draft, claim->member, topic)) {
        referee->claims->dropped_unsubscribed = true;
        return;
    }
    draft_give(draft, claim->member, claim->partition);
    referee->claims->holder[claim->partition] = claim->member;
}

/* The leader notes each partition's holder as it hears the claims, and does not correct that when they are
 * judged. A partition that it moves from the wrong member also stays where it was. */
static void mistake_holders(Claims *claims, const GArray *heard)
{
    for (guint i = 0; i < heard->len; i++) {
        const Claim *claim = &g_array_index(heard, Claim, i);
        if (claims->holder[claim->partition] != NOBODY)
            claims->holder[claim->partition] = claim->member;
    }
}

static void judge(Referee *referee, bool for_equal_path)
{
    const AssignorBehaviour *behaviour = referee->draft->behaviour;
    Claims *claims = referee->claims;
    const bool by_quota_rules = for_equal_path || behaviour->paths_share_claims;
    Contest *contest = contest_of(behaviour, by_quota_rules);
    g_autoptr(GArray) heard = hear_claims(referee, by_quota_rules && behaviour->ignores_older_generations);
    for (guint i = 0; i < heard->len; i++) {
        Claim *claim = &g_array_index(heard, Claim, i);
        Claim **rival = &referee->rival[claim->partition];
        if (*rival == NULL && contest == keep_one)
            g_array_append_val(claims->ranked, claim->partition);
        *rival = *rival == NULL ? claim : contest(referee, *rival, claim);
    }
    draft_hash_order(referee->draft, claims->ranked);
    for (guint i = 0; i < claims->ranked->len; i++) {
        const int partition = g_array_index(claims->ranked, int, i);
        if (claims->in_use[partition])
            claims->runner_up[partition] = NOBODY;
        else
            place_claim(referee, referee->rival[partition], by_quota_rules);
    }
    if (behaviour->moves_from_last_claimant)
        mistake_holders(claims, heard);
    for (guint i = 0; contest != keep_one && i < heard->len; i++) {
        const Claim *claim = &g_array_index(heard, Claim, i);
        if (claim->stands && !(for_equal_path && claims->in_use[claim->partition]))
            place_claim(referee, claim, by_quota_rules);
    }
}

void claims_judge(Claims *claims, Draft *draft, bool cooperative, bool for_equal_path)
{
    *claims = (Claims){.holder = draft_new_table(draft->id_limit),
                       .runner_up = draft_new_table(draft->id_limit),
                       .in_use = g_new0(bool, (size_t)draft->id_limit),
                       .ranked = g_array_new(FALSE, FALSE, sizeof(int))};
    g_autofree Claimant *claimants = g_new0(Claimant, (size_t)draft->member_count);
    g_autofree Claim **rival = g_new0(Claim *, (size_t)draft->id_limit);
    Referee referee = {draft, claims, claimants, NO_GENERATION, rival};
    for (int member = 0; member < draft->member_count; member++) {
        claimants[member] = read_claimant(draft, member, cooperative);
        referee.newest_generation = MAX(referee.newest_generation, claimants[member].generation);
    }
    if (draft->behaviour->spends_user_data && !draft->equal_subscriptions)
        spend_user_data(&referee, cooperative);
    judge(&referee, for_equal_path);
}

void claims_clear(Claims *claims)
{
    g_free(claims->holder);
    g_free(claims->runner_up);
    g_free(claims->in_use);
    g_array_unref(claims->ranked);
}
