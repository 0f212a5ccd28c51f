/* The events of a trace that come of one member's own lines. */
#include "diagnose/history/rounds.h"
#include "diagnose/trace/drafts.h"
#include "diagnose/trace/logged_lineup.h"

typedef struct LifeDraft {
    const EventDrafts *drafts;
    int life;
    Micros from;
    PartitionList *held;
    bool has_been_assigned;
} LifeDraft;

static PartitionList *partitions_of(const EventDrafts *drafts, const Clue *clue)
{
    g_autoptr(PartitionList) list = partition_list_new((int)clue->partition_count);
    for (guint i = 0; i < clue->partition_count; i++) {
        const int id =
            logged_lineup_partition(drafts->lineup, *clue_partition(drafts->incident->evidence, clue, i));
        if (id != NOT_LOGGED)
            list->ids[list->count++] = id;
    }
    return partition_list_as_set(list);
}

static void change_holding(LifeDraft *draft, TraceKind kind, Micros at, PartitionList *partitions)
{
    g_autoptr(PartitionList) rest = partition_list_minus(draft->held, partitions);
    g_autoptr(PartitionList) both = partition_list_new(rest->count + partitions->count);
    for (int i = 0; i < rest->count; i++)
        both->ids[both->count++] = rest->ids[i];
    for (int i = 0; kind == TRACE_ASSIGNED && i < partitions->count; i++)
        both->ids[both->count++] = partitions->ids[i];
    partition_list_unref(draft->held);
    draft->held = partition_list_as_set(both);
    if (kind == TRACE_ASSIGNED || partitions->count > 0)
        drafts_add(draft->drafts, kind, at, draft->life)->event.partitions = partition_list_ref(partitions);
}

/* What a member gives up before it is seen to get anything, it held when its log began. */
static void add_holding(LifeDraft *draft, const Clue *clue)
{
    g_autoptr(PartitionList) named = partitions_of(draft->drafts, clue);
    const bool gains = clue->kind == CLUE_ASSIGNED || clue->kind == CLUE_HOLDS;
    if (!gains && !draft->has_been_assigned &&
        incident_life(draft->drafts->incident, draft->life)->was_running)
        change_holding(draft, TRACE_ASSIGNED, draft->from, named);
    if (clue->kind == CLUE_HOLDS) {
        g_autoptr(PartitionList) gone = partition_list_minus(draft->held, named);
        const Micros joined =
            clue->round != NOT_LOGGED ? incident_round(draft->drafts->incident, clue->round)->joined : NEVER;
        change_holding(draft, TRACE_REVOKED, CLAMP(joined, draft->from, clue->at), gone);
    }
    change_holding(draft,
                   gains                     ? TRACE_ASSIGNED
                   : clue->kind == CLUE_LOST ? TRACE_LOST
                                             : TRACE_REVOKED,
                   clue->at, named);
    draft->has_been_assigned = true;
}

/* A member that logs no assignments is taken to have one when the rebalance that it joined is over. */
static void add_unlogged_assignment(const LifeDraft *draft, Micros joining)
{
    const GroupIncident *incident = draft->drafts->incident;
    const int number = rounds_find_after(incident, joining - 1);
    const IncidentRound *round =
        number < (int)incident->rounds->len ? incident_round(incident, number) : NULL;
    const Micros at = round == NULL ? joining : round->stable != NEVER ? round->stable : round->joined;
    if (at < incident_life(incident, draft->life)->until)
        drafts_add(draft->drafts, TRACE_ASSIGNED, at, draft->life)->event.partitions = partition_list_new(0);
}

static void add_own_line(LifeDraft *draft, const Clue *clue, bool logs_holdings)
{
    if (clue->kind >= CLUE_ASSIGNED && clue->kind <= CLUE_LOST) {
        add_holding(draft, clue);
    } else if (clue->kind == CLUE_JOINING || (clue->kind == CLUE_MEMBER_NEW && !logs_holdings)) {
        drafts_add(draft->drafts, TRACE_JOINING, clue->at, draft->life);
        if (!logs_holdings)
            add_unlogged_assignment(draft, clue->at);
    } else if (clue->kind == CLUE_COMMIT_FAILED) {
        drafts_add(draft->drafts, TRACE_COMMIT_FAILED, clue->at, draft->life)->event.error =
            clue->known->error;
    }
}

static void add_life_end(const LifeDraft *draft, const MemberLife *life)
{
    const GroupIncident *incident = draft->drafts->incident;
    const Micros next = life->next != NOT_LOGGED ? incident_life(incident, life->next)->from : NEVER;
    Micros stopping = life->closing != NULL ? life->closing->at : NEVER;
    for (guint i = 0; i < life->clues->len && life->closing != NULL; i++) {
        const Clue *clue = life->clues->pdata[i];
        if (clue->kind == CLUE_MEMBER_LEFT && clue->motive != MOTIVE_POLL_TIMEOUT &&
            clue->at > life->closing->at - 5 * SECOND)
            stopping = MIN(stopping, clue->at);
    }
    if (stopping != NEVER)
        drafts_add(draft->drafts, TRACE_STOPPING, MAX(stopping, draft->from), draft->life);
    const Micros until = MIN(life->until, next - 1);
    if (until < NEVER - 1)
        drafts_add(draft->drafts,
                   life->end == LIFE_DIED && until >= incident->start ? TRACE_CRASHED : TRACE_CLOSED,
                   MAX(until, draft->from), draft->life);
}

void drafts_add_lives(const EventDrafts *drafts)
{
    const GroupIncident *incident = drafts->incident;
    for (int number = 0; number < (int)incident->lives->len; number++) {
        const MemberLife *life = incident_life(incident, number);
        if (!life_is_shown(incident, life))
            continue;
        LifeDraft draft = {drafts, number, life->was_running ? MIN(incident->start, life->from) : life->from,
                           .held = partition_list_new(0)};
        const bool logs_holdings = life_logs_holdings(life);
        drafts_add(drafts, TRACE_STARTED, draft.from, number);
        if (life->was_running)
            drafts_add(drafts, TRACE_ASSIGNED, draft.from, number)->event.partitions = partition_list_new(0);
        else if (!logs_holdings)
            add_unlogged_assignment(&draft, draft.from);
        for (guint i = 0; i < life->clues->len; i++)
            add_own_line(&draft, life->clues->pdata[i], logs_holdings);
        add_life_end(&draft, life);
        partition_list_unref(draft.held);
    }
}
