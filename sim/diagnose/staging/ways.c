#include "diagnose/staging/ways.h"

#include "diagnose/history/rounds.h"

/* A member that is silent for longer is taken for dead, and whoever joins then for a new process. */
#define LONGEST_SILENCE (5 * MINUTE)

bool fault_is_of_work(LoggedFault kind)
{
    return fault_cause(kind) == CAUSED_BY_SLOW_PROCESSING || kind == FAULT_LATE;
}

bool fault_is_absence(LoggedFault kind)
{
    const IncidentCause cause = fault_cause(kind);
    return fault_is_of_work(kind) || cause == CAUSED_BY_PAUSE || cause == CAUSED_BY_SESSION_EXPIRY ||
           kind == FAULT_LOG_ENDS;
}

static unsigned ways_of_coordinator(const IncidentFault *fault)
{
    for (int i = 0; i < MOST_CITED && fault->cited[i] != NULL; i++)
        if (fault->cited[i]->kind == CLUE_GROUP_UNLOADED)
            return WAY_BIT(WAY_BROKER_STOP) | WAY_BIT(WAY_OUTAGE);
    return WAY_BIT(WAY_BROKER_CRASH) | WAY_BIT(WAY_BROKER_STOP) | WAY_BIT(WAY_OUTAGE);
}

static unsigned ways_of_silence(const GroupIncident *incident, const CastFault *fault)
{
    const unsigned either = WAY_BIT(WAY_FREEZE) | WAY_BIT(WAY_CUT);
    const unsigned busy = WAY_BIT(WAY_LONG_RECORD) | WAY_BIT(WAY_SLOW_BATCH);
    switch (fault->logged->kind) {
    case FAULT_UNHEARD:
        return WAY_BIT(WAY_CUT);
    case FAULT_BUSY_OR_FROZEN:
        return busy | either;
    case FAULT_FROZEN_OR_CUT:
        return either;
    default:
        if (fault->until - fault->struck > LONGEST_SILENCE)
            return WAY_BIT(WAY_CRASH);
        return either | WAY_BIT(WAY_CRASH) |
               (member_vocabulary(incident_member_of(incident, fault->logged->life))->work_stops_heartbeats
                    ? busy
                    : 0);
    }
}

unsigned fault_ways(const GroupIncident *incident, const CastFault *fault)
{
    const IncidentFault *logged = fault->logged;
    const IncidentCause cause = fault_cause(logged->kind);
    if (cause == CAUSED_BY_COORDINATOR)
        return ways_of_coordinator(logged);
    if (fault->process == NOT_LOGGED)
        return 0;
    if (fault->is_of_work)
        return WAY_BIT(WAY_LONG_RECORD) | WAY_BIT(logged->was_retrying ? WAY_BACKOFF : WAY_SLOW_BATCH) |
               (logged->may_be_freeze || logged->kind == FAULT_LATE ? WAY_BIT(WAY_FREEZE) : 0);
    if (cause == CAUSED_BY_PAUSE)
        return WAY_BIT(WAY_FREEZE);
    if (cause == CAUSED_BY_CRASH)
        return WAY_BIT(WAY_CRASH);
    return fault_is_absence(logged->kind) ? ways_of_silence(incident, fault) : 0;
}

Micros fault_last_sign(const GroupIncident *incident, const CastFault *fault)
{
    const MemberLife *life = incident_life(incident, fault->logged->life);
    const Micros before = MIN(fault->struck, fault->logged->seen) - SECOND;
    Micros sign = life->was_running ? -NEVER : life->from;
    for (guint i = clues_find_time(life->clues, before); i > 0; i--) {
        const Clue *clue = life->clues->pdata[i - 1];
        if (clue->kind == CLUE_JOINED || clue->kind == CLUE_ASSIGNED || clue->kind == CLUE_MEMBER_NEW) {
            sign = MAX(sign, clue->at);
            break;
        }
    }
    /* A classic join phase ends only when every dynamic member that stays has joined. */
    const int number = rounds_find_after(incident, before) - 1;
    const IncidentRound *round = number >= 0 ? incident_round(incident, number) : NULL;
    if (round != NULL && !round->is_kip848 && !round->is_inferred && round->joined != NEVER &&
        incident_member(incident, life->member)->instance_id == NULL)
        sign = MAX(sign, round->joined);
    return sign;
}

void fault_bound_timeouts(ReplayCast *cast, const CastFault *fault)
{
    const IncidentFault *logged = fault->logged;
    if (fault->process == NOT_LOGGED || fault->ways == 0)
        return;
    const Micros sign = fault_last_sign(cast->incident, fault);
    const bool has_onset = logged->at < logged->seen - SECOND;
    if (fault->is_of_work) {
        cast->most_poll_interval = MIN(cast->most_poll_interval, logged->seen - sign);
    } else if (logged->removed == NEVER && fault->ways != WAY_BIT(WAY_CRASH)) {
        /* Its own client may have seen the session lapse on time, or only as it woke. */
        cast->most_session = MIN(cast->most_session, logged->seen - (has_onset ? logged->at : sign));
    } else if (logged->removed != NEVER) {
        const bool is_onset_sure = has_onset && fault->ways != WAY_BIT(WAY_CRASH);
        cast->most_session =
            MIN(cast->most_session, fault->struck - (is_onset_sure ? logged->at - SECOND / 2 : sign));
        if (has_onset)
            cast->least_session = MAX(cast->least_session, fault->struck - logged->at - SECOND / 2);
    }
}
