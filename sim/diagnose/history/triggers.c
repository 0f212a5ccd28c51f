#include "diagnose/history/triggers.h"

#define CLOCK_SLACK (500 * MILLISECOND)

/* A rejoin this soon after a rebalance is a part of it: a cooperative second round, or a member that missed
 * it. */
#define AFTERSHOCK (10 * SECOND)

/* Under the consumer protocol, members learn of an epoch at their heartbeats, one after another. */
#define EPOCH_SPREAD (15 * SECOND)

/* What the clients logged between the end of one join phase and the end of the next. */
typedef struct RoundSigns {
    const Clue *stimulus; /* the first line by which a member may have set it off */
    const Clue *heard;    /* the first by which one learnt of it */
    const Clue *first_join;
    const Clue *last_join;
} RoundSigns;

static int first_round_of(const MemberLife *life)
{
    for (guint i = 0; i < life->clues->len; i++)
        if (((const Clue *)life->clues->pdata[i])->round != NOT_LOGGED)
            return ((const Clue *)life->clues->pdata[i])->round;
    return NOT_LOGGED;
}

static bool is_stimulus(const GroupIncident *incident, const Clue *clue, int number, const int *first_rounds)
{
    const bool is_newcomer =
        !incident_life(incident, clue->life)->was_running && first_rounds[clue->life] == number;
    const bool is_static = incident_member_of(incident, clue->life)->instance_id != NULL;
    switch (clue->kind) {
    case CLUE_STARTED:
    case CLUE_SUBSCRIBED:
    case CLUE_JOINING:
    case CLUE_JOINED:
        return is_newcomer;
    case CLUE_POLL_TIMEOUT:
    case CLUE_LEAVING:
    case CLUE_CLOSED:
        return !is_static;
    case CLUE_EXPELLED:
    case CLUE_WILL_REJOIN:
        return true;
    default:
        return false;
    }
}

static RoundSigns read_signs(const GroupIncident *incident, int number, const int *first_rounds)
{
    const IncidentRound *round = incident_round(incident, number);
    const IncidentRound *before = number > 0 ? incident_round(incident, number - 1) : NULL;
    const Micros since = before == NULL            ? incident->start
                         : before->joined != NEVER ? before->joined
                                                   : before->began;
    const Micros from = round->is_kip848
                            ? MAX(since, round->joined - 4 * EPOCH_SPREAD) -
                                  EPOCH_SPREAD * (before != NULL && round->began - since < EPOCH_SPREAD)
                            : since;
    const Micros until = (round->joined != NEVER ? round->joined : round->began) + CLOCK_SLACK / 10;
    RoundSigns signs = {0};
    for (guint i = clues_find_time(incident->clues, from); i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (clue->at > until)
            break;
        if (clue->life == NOT_LOGGED || clue_is_coordinators(clue->kind))
            continue;
        const bool is_used = before != NULL && before->stimulus != NULL &&
                             before->stimulus->life == clue->life && clue->at < since + CLOCK_SLACK &&
                             clue->kind != CLUE_WILL_REJOIN;
        if ((signs.stimulus == NULL || (signs.stimulus->at < since && clue->at >= since)) && !is_used &&
            is_stimulus(incident, clue, number, first_rounds))
            signs.stimulus = clue;
        if (signs.heard == NULL && clue->kind == CLUE_HEARD && clue->at >= since)
            signs.heard = clue;
        if (clue->kind == CLUE_JOINING && clue->at >= since) {
            signs.first_join = signs.first_join != NULL ? signs.first_join : clue;
            signs.last_join = clue;
        }
    }
    return signs;
}

static void take_stimulus(IncidentRound *round, const Clue *clue)
{
    const bool leaves =
        clue->kind == CLUE_POLL_TIMEOUT || clue->kind == CLUE_LEAVING || clue->kind == CLUE_CLOSED;
    round->stimulus = clue;
    round->motive = clue->motive;
    round->is_trigger_inferred = round->trigger != clue->life;
    round->trigger = clue->life;
    if (round->cause == CAUSE_NONE)
        round->cause = leaves ? CAUSE_LEFT : clue->kind == CLUE_WILL_REJOIN ? CAUSE_REJOINED : CAUSE_JOINED;
}

/* Whether the life had been a member before the round. */
static bool is_returning(const GroupIncident *incident, const IncidentRound *round)
{
    const MemberLife *life = incident_life(incident, round->trigger);
    for (guint i = 0; i < life->clues->len && ((const Clue *)life->clues->pdata[i])->at <= round->began;
         i++) {
        const ClueKind kind = ((const Clue *)life->clues->pdata[i])->kind;
        if (kind == CLUE_EXPELLED || kind == CLUE_POLL_TIMEOUT || kind == CLUE_MEMBER_EXPIRED ||
            kind == CLUE_MEMBER_LEFT || kind == CLUE_MEMBER_LATE)
            return true;
    }
    return false;
}

static JoinReason reason_of(const GroupIncident *incident, const IncidentRound *round)
{
    if (round->motive == MOTIVE_SECOND_ROUND || round->motive == MOTIVE_TOPICS_CHANGED)
        return round->motive == MOTIVE_SECOND_ROUND ? JOIN_PARTITIONS_REVOKED : JOIN_METADATA_CHANGED;
    if (round->cause != CAUSE_JOINED || round->trigger == NOT_LOGGED)
        return TRACE_UNKNOWN_REASON;
    if (is_returning(incident, round))
        return JOIN_IDENTITY_LOST;
    const MemberLife *life = incident_life(incident, round->trigger);
    const ClueKind first = life->clues->len > 0 ? ((const Clue *)life->clues->pdata[0])->kind : CLUE_NONE;
    return first == CLUE_STARTED || first == CLUE_SUBSCRIBED ? JOIN_SUBSCRIBED : TRACE_UNKNOWN_REASON;
}

static void explain_round(const GroupIncident *incident, int number, const int *first_rounds)
{
    IncidentRound *round = incident_round(incident, number);
    const IncidentRound *before = number > 0 ? incident_round(incident, number - 1) : NULL;
    const RoundSigns signs = read_signs(incident, number, first_rounds);
    const Clue *stimulus = signs.stimulus;
    const Clue *first_sign = signs.heard != NULL ? signs.heard : signs.first_join;
    const Micros latest =
        round->is_inferred ? (signs.heard != NULL ? signs.heard->at : round->joined) : round->began;
    if (stimulus != NULL && stimulus->at <= latest + CLOCK_SLACK &&
        (round->cause == CAUSE_NONE || (round->cause == CAUSE_REJOINED && round->motive == MOTIVE_NONE &&
                                        stimulus->kind == CLUE_WILL_REJOIN))) {
        take_stimulus(round, stimulus);
        first_sign = stimulus;
    } else if (round->cause == CAUSE_NONE && round->is_inferred && signs.first_join != NULL &&
               (signs.heard == NULL ? before != NULL && round->joined - before->joined < AFTERSHOCK
                                    : signs.first_join->at < signs.heard->at - CLOCK_SLACK)) {
        take_stimulus(round, signs.first_join);
        round->cause = CAUSE_REJOINED;
        first_sign = signs.first_join;
    }
    if (round->is_inferred && first_sign != NULL) {
        round->began =
            CLAMP(first_sign->at, before != NULL ? MIN(before->joined, round->joined) : incident->start,
                  round->joined);
        round->opening = first_sign;
    }
    round->reason = reason_of(incident, round);
    const bool is_aftershock =
        before != NULL && round->began - MIN(before->joined, round->began) <
                              (round->cause == CAUSE_NONE ? AFTERSHOCK / 2 : AFTERSHOCK);
    const bool is_formation =
        round->end_cause == CAUSE_INITIAL_DELAY || round->generation == 1 || round->opening == round->closing;
    round->is_explained =
        (round->cause != CAUSE_NONE && (round->cause != CAUSE_REJOINED || round->motive != MOTIVE_NONE)) ||
        is_aftershock || (is_formation && (before == NULL || !round->is_inferred));
    /* A join phase ends when its last member asks to join. */
    if (round->end_cause == CAUSE_NONE && !round->is_kip848 && signs.last_join != NULL &&
        round->joined - signs.last_join->at < CLOCK_SLACK) {
        round->awaited = signs.last_join->life;
        round->end_cause = CAUSE_REJOINED;
    }
}

void triggers_find(GroupIncident *incident)
{
    g_autofree int *first_rounds = g_new(int, incident->lives->len + 1);
    for (int i = 0; i < (int)incident->lives->len; i++)
        first_rounds[i] = first_round_of(incident_life(incident, i));
    for (int i = 0; i < (int)incident->rounds->len; i++)
        explain_round(incident, i, first_rounds);
}
