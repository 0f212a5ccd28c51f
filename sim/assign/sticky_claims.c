/* Whose claim stands. Every ownership bug of the sticky assignors is in this step. */
#include "assign/sticky.h"

typedef enum Contest {
    KEEP_BOTH,    /* KAFKA-7026, KAFKA-12984 */
    NEWER_OR_ONE, /* the newer generation wins; on a tie, one of the two */
    NEWER_OR_NONE,
} Contest;

typedef struct Referee {
    Draft *draft;
    Claims *claims;
    bool cooperative;
    Contest contest;
    int newest_generation;
    bool newest_only;
} Referee;

static const PartitionList *claims_of(const Referee *referee, int member)
{
    const Subscription *subscription = draft_subscription(referee->draft, member);
    return referee->cooperative ? subscription->owned : subscription->sticky_memory;
}

/* A leader that is too old to send a generation does not read one either. */
static int generation_of(const Referee *referee, int member)
{
    const Subscription *subscription = draft_subscription(referee->draft, member);
    if (!referee->cooperative)
        return subscription->sticky_generation;
    if (!referee->draft->behaviour->voids_double_claims)
        return NO_GENERATION;
    return subscription->generation != NO_GENERATION ? subscription->generation
                                                     : subscription->cooperative_generation;
}

static void note_runner_up(Referee *referee, int partition, int member)
{
    int *runner_up = &referee->claims->runner_up[partition];
    if (*runner_up == NOBODY || generation_of(referee, member) > generation_of(referee, *runner_up))
        *runner_up = member;
}

static void weigh_claim(Referee *referee, int member, int partition)
{
    Claims *claims = referee->claims;
    const int generation = generation_of(referee, member);
    const int rival = claims->holder[partition];
    const int lead =
        rival == NOBODY || referee->contest == KEEP_BOTH ? 1 : generation - generation_of(referee, rival);
    if (lead > 0 || (lead == 0 && generation == NO_GENERATION))
        claims->holder[partition] = member;
    if (lead > 0)
        claims->in_use[partition] = false;
    else if (lead == 0 && referee->contest == NEWER_OR_NONE)
        claims->in_use[partition] = true;
    if (lead != 0 && rival != NOBODY && referee->contest != KEEP_BOTH)
        note_runner_up(referee, partition, lead > 0 ? rival : member);
}

static void weigh_claims_of(Referee *referee, int member)
{
    const Draft *draft = referee->draft;
    const PartitionList *list = claims_of(referee, member);
    const bool is_behind = generation_of(referee, member) < referee->newest_generation;
    referee->claims->any |= list != NULL && (list->count > 0 || !draft->behaviour->compares_claims);
    for (int i = 0; i < partition_list_count(list); i++) {
        int partition = list->ids[i];
        if (partition >= draft->id_limit || draft->topic_of[partition] == NOBODY)
            continue;
        if (is_behind && draft->behaviour->paths_share_claims)
            note_runner_up(referee, partition, member);
        if (!(is_behind && referee->newest_only))
            weigh_claim(referee, member, partition);
    }
}

static void keep_standing_claims(Referee *referee, int member, bool *placed)
{
    Draft *draft = referee->draft;
    Claims *claims = referee->claims;
    const PartitionList *list = claims_of(referee, member);
    if (referee->newest_only && generation_of(referee, member) < referee->newest_generation)
        return;
    for (int i = 0; i < partition_list_count(list); i++) {
        int partition = list->ids[i];
        if (partition >= draft->id_limit || draft->topic_of[partition] == NOBODY || claims->in_use[partition])
            continue;
        if (referee->contest != KEEP_BOTH && (claims->holder[partition] != member || placed[partition]))
            continue;
        if (!draft_subscribes(draft, member, draft->topic_of[partition])) {
            claims->dropped_unsubscribed = true;
            continue;
        }
        draft_give(draft, member, partition);
        claims->holder[partition] = member;
        placed[partition] = true;
    }
}

void claims_settle(Claims *claims, Draft *draft, bool cooperative, bool for_equal_path)
{
    const AssignorBehaviour *behaviour = draft->behaviour;
    *claims = (Claims){.holder = draft_new_table(draft->id_limit),
                       .runner_up = draft_new_table(draft->id_limit),
                       .in_use = g_new0(bool, (size_t)draft->id_limit)};
    Referee referee = {
        .draft = draft, .claims = claims, .cooperative = cooperative, .newest_generation = NO_GENERATION};
    referee.contest = behaviour->compares_claims ? NEWER_OR_ONE : KEEP_BOTH;
    if (for_equal_path || behaviour->paths_share_claims) {
        referee.contest = behaviour->voids_double_claims ? NEWER_OR_NONE : KEEP_BOTH;
        referee.newest_only = behaviour->ignores_older_generations;
    }
    for (int member = 0; member < draft->member_count; member++)
        referee.newest_generation = MAX(referee.newest_generation, generation_of(&referee, member));
    for (int i = 0; i < draft->member_count; i++)
        weigh_claims_of(&referee, draft->by_hash[i]);
    g_autofree bool *placed = g_new0(bool, (size_t)draft->id_limit);
    for (int i = 0; i < draft->member_count; i++)
        keep_standing_claims(&referee, draft->by_hash[i], placed);
    for (int partition = 0; partition < draft->id_limit; partition++)
        if (!placed[partition])
            claims->holder[partition] = NOBODY;
}

void claims_clear(Claims *claims)
{
    g_free(claims->holder);
    g_free(claims->runner_up);
    g_free(claims->in_use);
}
