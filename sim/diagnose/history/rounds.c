#include "diagnose/history/rounds.h"

#include "diagnose/history/id_matching.h"

/* Lines that one step of the coordinator writes are no further apart than this. */
#define ONE_STEP (250 * MILLISECOND)

typedef struct RoundScan {
    GroupIncident *incident;
    const Clue *last_change; /* the latest line on a member's coming, going or subscribing */
    const Clue *last_topics;
    const char *hash; /* of the group's topics at the last epoch */
    int members;      /* under the consumer protocol, those that have come and not gone */
    bool knows_members;
    Micros first; /* of the coordinator's lines */
    Micros last;
} RoundScan;

static IncidentRound *add_round(const GroupIncident *incident, const Clue *opening)
{
    const IncidentRound round = {opening->at,
                                 NEVER,
                                 NEVER,
                                 NOT_LOGGED,
                                 NOT_LOGGED,
                                 .is_kip848 = opening->known->is_kip848,
                                 .leader = NOT_LOGGED,
                                 .reason = TRACE_UNKNOWN_REASON,
                                 .trigger = NOT_LOGGED,
                                 .awaited = NOT_LOGGED,
                                 .opening = opening};
    return incident_round(incident, (int)g_array_append_val(incident->rounds, round)->len - 1);
}

static IncidentRound *last_round(const GroupIncident *incident)
{
    return incident->rounds->len > 0 ? incident_round(incident, (int)incident->rounds->len - 1) : NULL;
}

TraceCause rounds_cause_of_trigger(LoggedTrigger trigger)
{
    static const TraceCause BY_TRIGGER[] = {[LOGGED_JOIN] = CAUSE_JOINED,
                                            [LOGGED_REJOIN] = CAUSE_REJOINED,
                                            [LOGGED_REPLACEMENT] = CAUSE_REPLACED,
                                            [LOGGED_LEAVE] = CAUSE_LEFT,
                                            [LOGGED_EXPIRY] = CAUSE_SESSION_EXPIRED,
                                            [LOGGED_LATE_JOIN] = CAUSE_JOIN_TIMED_OUT,
                                            [LOGGED_LATE_SYNC] = CAUSE_SYNC_TIMED_OUT,
                                            [LOGGED_LATE_REVOKE] = CAUSE_REVOKE_TIMED_OUT,
                                            [LOGGED_FAILED_WRITE] = CAUSE_WRITE_FAILED,
                                            [LOGGED_FULL_GROUP] = CAUSE_GROUP_FULL};
    return BY_TRIGGER[trigger];
}

TraceCause rounds_cause_of(const Clue *clue)
{
    switch (clue->kind) {
    case CLUE_MEMBER_NEW:
        return CAUSE_JOINED;
    case CLUE_MEMBER_KNOWN:
        return CAUSE_REJOINED;
    case CLUE_MEMBER_REPLACED:
        return CAUSE_REPLACED;
    case CLUE_MEMBER_LEFT:
        return CAUSE_LEFT;
    case CLUE_MEMBER_EXPIRED:
        return CAUSE_SESSION_EXPIRED;
    default:
        return rounds_cause_of_trigger(clue->known->trigger);
    }
}

/* An old coordinator gives no reason, and nor does a new epoch, but the line before may. */
static IncidentRound *begin_round(const RoundScan *scan, const Clue *clue)
{
    const IncidentRound *before = last_round(scan->incident);
    const bool was_empty = clue->generation == 0 || (before != NULL && before->members == 0);
    const bool follows_change = scan->last_change != NULL && clue->at - scan->last_change->at < ONE_STEP;
    const Clue *why = rounds_cause_of(clue) == CAUSE_NONE && follows_change ? scan->last_change : clue;
    IncidentRound *round = add_round(scan->incident, clue);
    round->cause = rounds_cause_of(why);
    round->motive = why->motive;
    round->trigger = why->life;
    round->stimulus = why != clue ? why : NULL;
    round->end_cause = was_empty && !round->is_kip848 ? CAUSE_INITIAL_DELAY : CAUSE_NONE;
    return round;
}

static void end_join(const RoundScan *scan, const Clue *clue)
{
    IncidentRound *round = last_round(scan->incident);
    if (round == NULL || round->joined != NEVER)
        round = add_round(scan->incident, clue);
    round->joined = clue->at;
    round->closing = clue;
    round->generation = clue->generation;
    round->members = clue->kind == CLUE_EMPTIED ? 0 : clue->count;
    round->is_size_exact = round->members != NOT_LOGGED;
    const Clue *change = scan->last_change;
    if (change != NULL && clue_is_removal(change) && clue->at - change->at < ONE_STEP &&
        change->at > round->began + ONE_STEP) {
        round->end_cause = rounds_cause_of(change);
        round->awaited = change->life;
    }
}

static void bump_epoch(RoundScan *scan, const Clue *clue)
{
    IncidentRound *round = begin_round(scan, clue);
    const bool has_new_topics = (scan->last_topics != NULL && clue->at - scan->last_topics->at < ONE_STEP) ||
                                (scan->hash != NULL && clue->word != NULL && clue->word != scan->hash);
    scan->knows_members |=
        clue->generation <= 2 && scan->incident->rounds->len == 1 && round->cause == CAUSE_JOINED;
    round->joined = clue->at;
    round->generation = clue->generation;
    round->members = scan->knows_members ? MAX(scan->members, 0) : NOT_LOGGED;
    round->is_size_exact = scan->knows_members;
    if (round->cause == CAUSE_NONE && has_new_topics) {
        round->cause = CAUSE_TOPIC_GREW;
        round->motive = MOTIVE_TOPICS_CHANGED;
    }
    scan->hash = clue->word;
    scan->last_change = NULL;
}

static void read_coordinator(RoundScan *scan, const Clue *clue)
{
    IncidentRound *last = last_round(scan->incident);
    const bool is_of_last = last != NULL && last->generation == clue->generation;
    scan->first = MIN(scan->first, clue->at);
    scan->last = clue->at;
    if (clue->kind == CLUE_PREPARING) {
        begin_round(scan, clue);
    } else if (clue->kind == CLUE_STABILIZED || clue->kind == CLUE_EMPTIED) {
        end_join(scan, clue);
    } else if (clue->kind == CLUE_EPOCH_BUMPED) {
        bump_epoch(scan, clue);
    } else if (clue->kind == CLUE_SYNCED && is_of_last) {
        last->stable = clue->at;
        last->leader = clue->life;
    } else if (clue->kind == CLUE_TARGET_COMPUTED && is_of_last) {
        last->closing = clue;
        last->protocol = clue->protocol;
    } else if (clue->kind == CLUE_TOPICS_SEEN) {
        scan->last_topics = clue;
    } else if (rounds_cause_of(clue) != CAUSE_NONE) {
        scan->members += (clue->kind == CLUE_MEMBER_NEW) - clue_is_removal(clue);
        /* A new member's subscription is logged after its coming, and is no second change. */
        if (clue->kind != CLUE_MEMBER_KNOWN || scan->last_change == NULL ||
            scan->last_change->life != clue->life || clue->at - scan->last_change->at > ONE_STEP)
            scan->last_change = clue;
    }
}

int rounds_find_after(const GroupIncident *incident, Micros time)
{
    int low = 0;
    for (int high = (int)incident->rounds->len; low < high;) {
        const int middle = low + (high - low) / 2;
        const IncidentRound *round = incident_round(incident, middle);
        if ((round->joined != NEVER ? round->joined : round->began) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the line shows that its member is in a generation. A framework's log has only the assignment. */
static bool shows_join(const Clue *clue)
{
    return clue->life != NOT_LOGGED && (clue->kind == CLUE_JOINED || clue->kind == CLUE_EPOCH ||
                                        (clue->kind == CLUE_ASSIGNED && clue->is_frameworks));
}

/* The round of the join among the latest few that had ended by then, or NOT_LOGGED. */
static int round_of_join(const GroupIncident *incident, const Clue *clue, bool takes_latest)
{
    enum { MOST_LOOKED_BACK = 50 };
    const int after =
        rounds_find_after(incident, clue->at + (clue->generation != NOT_LOGGED ? MINUTE : ONE_STEP));
    for (int i = after - 1; i >= 0 && i >= after - MOST_LOOKED_BACK; i--) {
        const IncidentRound *round = incident_round(incident, i);
        if (clue->generation != NOT_LOGGED
                ? round->generation == clue->generation
                : round->joined != NEVER && (takes_latest || clue->at - round->joined < 2 * SECOND))
            return i;
    }
    return NOT_LOGGED;
}

static int compare_rounds(const void *a, const void *b)
{
    const IncidentRound *left = a;
    const IncidentRound *right = b;
    return (left->began > right->began) - (left->began < right->began);
}

/* A static member that takes over its place joins a generation that is there already. So does one that was
 * busy. Only a generation's first mention makes a round. */
static void infer_rounds(const RoundScan *scan)
{
    GroupIncident *incident = scan->incident;
    g_autoptr(GArray) logged = g_steal_pointer(&incident->rounds);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    incident->rounds = g_array_new(FALSE, FALSE, sizeof(IncidentRound));
    for (guint i = 0; i < logged->len; i++)
        g_hash_table_add(known, GINT_TO_POINTER(g_array_index(logged, IncidentRound, i).generation));
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        const bool is_covered = clue->at >= scan->first && clue->at <= scan->last + 10 * SECOND;
        if (!shows_join(clue) || clue->generation == 0 || (is_covered && clue->instance != NULL) ||
            (clue->generation != NOT_LOGGED ? g_hash_table_contains(known, GINT_TO_POINTER(clue->generation))
                                            : is_covered) ||
            round_of_join(incident, clue, false) != NOT_LOGGED)
            continue;
        IncidentRound *round = add_round(incident, clue);
        round->joined = clue->at;
        round->closing = clue;
        round->generation = clue->generation;
        round->is_inferred = true;
    }
    g_array_append_vals(incident->rounds, logged->data, logged->len);
    g_array_sort(incident->rounds, compare_rounds);
}

/* Where no coordinator logs the end of a rebalance, it is the last assignment. Under the consumer protocol a
 * member keeps its old epoch while it works towards the latest. */
static void note_assignment(const GroupIncident *incident, const Clue *clue)
{
    const bool is_kip848 = incident_round(incident, clue->round)->is_kip848;
    IncidentRound *round =
        incident_round(incident, is_kip848 ? MAX(rounds_find_after(incident, clue->at) - 1, 0) : clue->round);
    if ((round->is_inferred || round->is_kip848) && clue->at >= round->joined &&
        (round->stable == NEVER || clue->at > round->stable)) {
        round->stable = clue->at;
        round->awaited = round->is_kip848 ? clue->life : round->awaited;
    }
}

static void place_joins(const GroupIncident *incident, const MemberLife *life, int *joiners)
{
    int current = NOT_LOGGED;
    for (guint i = 0; i < life->clues->len; i++) {
        Clue *clue = life->clues->pdata[i];
        const bool is_assignment = clue->kind == CLUE_HOLDS || clue->kind == CLUE_ASSIGNED;
        if (!shows_join(clue) && !is_assignment)
            continue;
        const int before = current;
        if (shows_join(clue))
            current = round_of_join(incident, clue, true);
        clue->round = current;
        if (current == NOT_LOGGED)
            continue;
        IncidentRound *round = incident_round(incident, current);
        round->protocol = round->protocol != NULL ? round->protocol : clue->protocol;
        const bool was_there = life->was_running || life->from <= round->joined;
        joiners[current] += current != before && was_there;
        if (is_assignment && (was_there || round->is_kip848))
            note_assignment(incident, clue);
    }
}

void rounds_find(GroupIncident *incident)
{
    RoundScan scan = {incident, .first = NEVER};
    for (guint i = 0; i < incident->clues->len; i++)
        if (clue_is_coordinators(((const Clue *)incident->clues->pdata[i])->kind))
            read_coordinator(&scan, incident->clues->pdata[i]);
    infer_rounds(&scan);
    g_autofree int *joiners = g_new0(int, incident->rounds->len + 1);
    for (int i = 0; i < (int)incident->lives->len; i++)
        place_joins(incident, incident_life(incident, i), joiners);
    for (int i = 0; i < (int)incident->rounds->len; i++) {
        IncidentRound *round = incident_round(incident, i);
        if (!round->is_size_exact)
            round->members = MAX(joiners[i], 1);
    }
}
