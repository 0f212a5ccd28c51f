/* A frozen process and a dead one both log nothing, and so does a healthy one. They are told apart by what
 * comes next. One that goes on as the same consumer did not die. One whose client watches its own session
 * would have logged the lapse on time if it had been running, so a late line shows a freeze. */
#include "diagnose/faults/absence.h"

#include "diagnose/clues/pods.h"
#include "diagnose/faults/faults.h"
#include "diagnose/faults/gc_pauses.h"
#include "diagnose/history/members.h"
#include "diagnose/history/rounds.h"

/* A running client looks at its timers at least once a second. */
#define TIMER_SLACK (1200 * MILLISECOND)

/* No pause is believed to last longer than this. */
#define GONE_FOR_GOOD (5 * MINUTE)

/* Brokers allow no shorter session by default. */
#define SHORTEST_SESSION (6 * SECOND)

typedef struct Judging {
    GroupIncident *incident;
    const MemberAbsence *absence;
    const GPtrArray *pauses;
    MemberLife *life;
    const IncidentMember *member;
    const LogPod *pod; /* NULL without a log that is surely its own */
    IncidentFault fault;
} Judging;

static Micros likely_session(const IncidentMember *member)
{
    ClientSettings settings = {0};
    settings_set_defaults(release_exists(member->client) ? member->client : release_default_client(),
                          &settings);
    return member->session_timeout != NEVER ? member->session_timeout : settings.session_timeout;
}

static const Clue *find_in_pod(const LogPod *pod, ClueKind kind, Micros from, Micros until)
{
    for (guint i = pod != NULL ? clues_find_time(pod->clues, from) : 0; pod != NULL && i < pod->clues->len;
         i++) {
        const Clue *clue = pod->clues->pdata[i];
        if (clue->kind == kind || clue->at > until)
            return clue->at <= until ? clue : NULL;
    }
    return NULL;
}

static bool confirm_by_gc(Judging *judging, PauseSought sought)
{
    Micros end = 0;
    const Clue *pause =
        gc_pauses_find(judging->incident, judging->pauses, judging->absence->life, sought, &end);
    if (pause == NULL)
        return false;
    judging->fault.kind = FAULT_GC_PAUSE;
    judging->fault.at = end - pause->elapsed;
    judging->fault.until = end;
    fault_cite(&judging->fault, pause);
    return true;
}

/* How long after it fell due the client noticed its poll timeout; 0 if that is not logged. */
static Micros lateness_of_timeout(const MemberAbsence *absence)
{
    const Clue *says = absence->overdue != NULL ? absence->overdue : absence->timeout;
    if (absence->timeout == NULL || says->elapsed == NEVER)
        return 0;
    return MAX(says->elapsed - (says->at - absence->timeout->at), 0);
}

/* A client that notices its poll timeout late was not running when it fell due. */
static bool slept_through_timeout(const Judging *judging)
{
    const Micros lateness = lateness_of_timeout(judging->absence);
    const Clue *timeout = judging->absence->timeout;
    return lateness > TIMER_SLACK && judging->pod != NULL &&
           pod_line_from(judging->pod, timeout->at - lateness) >= timeout->at - TIMER_SLACK / 4;
}

static void judge_poll_timeout(Judging *judging)
{
    const MemberAbsence *absence = judging->absence;
    const Clue *timeout = absence->timeout;
    const Micros interval = judging->member->poll_interval;
    const Micros excess = lateness_of_timeout(absence);
    IncidentFault *fault = &judging->fault;
    *fault = fault_at(FAULT_POLL_TIMEOUT, timeout);
    fault->timeout = interval;
    fault->removed = absence->removal != NULL ? absence->removal->at : timeout->at;
    fault->at = interval != NEVER ? timeout->at - interval - excess : timeout->at;
    fault->until = absence->back != NULL ? absence->back->at : NEVER;
    const Micros half = interval != NEVER ? interval / 2 : SHORTEST_SESSION;
    if (confirm_by_gc(judging, (PauseSought){timeout->at - half, timeout->at, half}))
        return;
    const Clue *retry =
        find_in_pod(judging->pod, CLUE_RETRYING, fault->at - SECOND, MIN(fault->until, timeout->at + half));
    fault->was_retrying = retry != NULL;
    fault_cite(fault, retry);
    fault_cite(fault, absence->removal);
    fault_cite(fault, absence->back);
    fault->may_be_freeze = !fault->was_retrying && fault->until - timeout->at < TIMER_SLACK / 4 &&
                           timeout->elapsed == NEVER && absence->overdue == NULL;
    if (slept_through_timeout(judging)) {
        fault->kind = FAULT_FROZE;
        fault->until = timeout->at;
    }
}

/* Whether its heartbeats went on for longer than a session while the coordinator waited for it. */
static bool was_alive_when_late(const Judging *judging)
{
    const Clue *removal = judging->absence->removal;
    const int number = rounds_find_after(judging->incident, removal->at - SECOND);
    if (removal->known->trigger == LOGGED_LATE_REVOKE)
        return judging->absence->lapse == NULL;
    return removal->known->trigger == LOGGED_LATE_JOIN && number < (int)judging->incident->rounds->len &&
           removal->at - incident_round(judging->incident, number)->began > likely_session(judging->member);
}

/* The first life of another pod that began once this one had fallen silent, or NULL. */
static const MemberLife *find_replacement(const Judging *judging, Micros since)
{
    for (int i = 0; i < (int)judging->incident->lives->len; i++) {
        const MemberLife *life = incident_life(judging->incident, i);
        const int pod = incident_member_of(judging->incident, i)->pod;
        if (pod != NOT_LOGGED && pod != judging->member->pod && !life->was_running && life->from >= since &&
            pod_line_before(evidence_pod(judging->incident->evidence, pod), since) == NEVER)
            return life;
    }
    return NULL;
}

/* The consumer logged nothing more after it had lost its place. */
static LoggedFault judge_end(Judging *judging)
{
    const MemberAbsence *absence = judging->absence;
    IncidentFault *fault = &judging->fault;
    const MemberLife *next =
        judging->life->next != NOT_LOGGED ? incident_life(judging->incident, judging->life->next) : NULL;
    const Micros last_own = absence->last_own != NULL ? absence->last_own->at : judging->life->from;
    const Clue *death = find_in_pod(judging->pod, CLUE_DIED, last_own, next != NULL ? next->from : NEVER);
    fault_cite(fault, absence->last_own);
    fault_cite(fault, death);
    fault->at = death != NULL ? death->at : MAX(fault->at, last_own);
    if (next == NULL && death == NULL) {
        if (pod_line_from(judging->pod, fault->removed) != NEVER)
            return absence->removal != NULL ? FAULT_UNHEARD : FAULT_LOG_ENDS;
        const Micros last_line = pod_line_before(judging->pod, NEVER);
        fault->at = last_line != NEVER ? MAX(fault->at, last_line) : fault->at;
        next = find_replacement(
            judging, MAX(MIN(fault->at, fault->removed - likely_session(judging->member)) - SHORTEST_SESSION,
                         last_line != NEVER ? last_line : last_own));
    }
    if (next != NULL) {
        fault->at = MAX(MIN(fault->at, next->from), last_own);
        fault->until = next->from;
        fault_cite(fault, next->clues->len > 0 ? next->clues->pdata[0] : NULL);
    }
    if (death != NULL || judging->life->next != NOT_LOGGED)
        return death != NULL ? FAULT_DIED : FAULT_RESTARTED;
    if (absence->removal == NULL)
        return FAULT_LOG_ENDS;
    /* A client that logs nothing as it joins may have come back unseen. */
    return (judging->life->logs_joins || life_logs_holdings(judging->life)) &&
                   (next != NULL || judging->incident->end - fault->removed > GONE_FOR_GOOD)
               ? FAULT_VANISHED
               : FAULT_NEVER_BACK;
}

/* The consumer went on after it had lost its place. `woke` is its pod's first line since it must have been
 * silent. */
static LoggedFault judge_return(Judging *judging, Micros woke)
{
    const MemberAbsence *absence = judging->absence;
    const LogVocabulary *vocabulary = member_vocabulary(judging->member);
    const Micros removed = judging->fault.removed;
    if (vocabulary->work_stops_heartbeats ||
        (judging->member->is_release_logged &&
         !behaviour_of_client(judging->member->client).has_heartbeat_thread))
        return FAULT_BUSY_OR_FROZEN;
    if (removed == NEVER || woke == NEVER || judging->pod->is_untimed)
        return FAULT_FROZEN_OR_CUT;
    const bool logs_lapse = absence->lapse != NULL || (judging->life->logs_joins && absence->removal != NULL);
    /* Under the consumer protocol a client that is cut off says nothing until a request times out. */
    const Micros patience = !judging->incident->is_kip848
                                ? 0
                                : members_logged_length(judging->incident->evidence, judging->member->config,
                                                        CLIENT_FIELD(request_timeout));
    if (slept_through_timeout(judging) ||
        (woke > removed + TIMER_SLACK + patience && vocabulary->notices_lapse && logs_lapse)) {
        const Micros before = pod_line_before(judging->pod, woke);
        if (judging->fault.at == judging->fault.seen && slept_through_timeout(judging) &&
            judging->member->poll_interval != NEVER)
            judging->fault.at = MIN(judging->fault.seen, absence->timeout->at - lateness_of_timeout(absence) -
                                                             judging->member->poll_interval);
        judging->fault.at = before != NEVER ? MAX(judging->fault.at, before) : judging->fault.at;
        judging->fault.until = woke;
        return FAULT_FROZE;
    }
    return woke < removed - (absence->removal != NULL ? TIMER_SLACK : SHORTEST_SESSION / 2) ||
                   judging->fault.until - woke > 2 * TIMER_SLACK
               ? FAULT_UNHEARD
               : FAULT_FROZEN_OR_CUT;
}

/* Without the coordinator's log, it had lost its place by the time that the others heard of a rebalance, or
 * else by the end of one that began for another reason. */
static void begin_silence(Judging *judging)
{
    const MemberAbsence *absence = judging->absence;
    IncidentRound *missed =
        absence->missed != NOT_LOGGED ? incident_round(judging->incident, absence->missed) : NULL;
    /* A client that logs no joins seems to have missed every round, but it was in those before its lapse. */
    if (missed != NULL && absence->lapse != NULL && absence->lapse->elapsed != NEVER &&
        missed->joined < absence->lapse->at - absence->lapse->elapsed)
        missed = NULL;
    IncidentFault *fault = &judging->fault;
    *fault = fault_at(FAULT_UNSEEN, absence->removal != NULL   ? absence->removal
                                    : missed != NULL           ? missed->closing
                                    : absence->notice != NULL  ? absence->notice
                                    : absence->timeout != NULL ? absence->timeout
                                                               : absence->last_own);
    fault->timeout = judging->member->session_timeout;
    fault->round = missed != NULL ? absence->missed : NOT_LOGGED;
    if (absence->removal != NULL)
        fault->removed = absence->removal->at;
    else if (missed != NULL)
        fault->seen = fault->removed = missed->cause == CAUSE_NONE ? missed->began : missed->joined;
    if (absence->removal == NULL && missed != NULL && missed->cause == CAUSE_NONE) {
        missed->is_explained = true;
        missed->is_trigger_inferred = absence->notice != NULL;
        missed->cause = absence->notice != NULL ? CAUSE_SESSION_EXPIRED : CAUSE_NONE;
        missed->trigger = absence->notice != NULL ? absence->life : NOT_LOGGED;
        missed->stimulus = absence->notice;
    }
    fault->at = fault->seen - (fault->timeout != NEVER ? fault->timeout : 0);
    if (absence->lapse != NULL && absence->lapse->elapsed != NEVER)
        fault->at = absence->lapse->at - absence->lapse->elapsed;
    const Clue *return_sign = absence->notice != NULL ? absence->notice : absence->back;
    fault->until = return_sign != NULL ? return_sign->at : NEVER;
    fault_cite(fault, absence->lapse);
    fault_cite(fault, return_sign);
}

static void judge_silence(Judging *judging)
{
    const MemberAbsence *absence = judging->absence;
    IncidentFault *fault = &judging->fault;
    begin_silence(judging);
    const Micros surely_silent = 2 * (fault->timeout != NEVER ? fault->timeout : SHORTEST_SESSION) / 3;
    const Micros woke = judging->pod == NULL ? NEVER
                        : fault->removed != NEVER
                            ? pod_line_from(judging->pod, fault->removed - surely_silent)
                            : MIN(fault->until, absence->lapse != NULL ? absence->lapse->at : NEVER);
    const bool is_late = absence->removal != NULL && absence->removal->kind == CLUE_MEMBER_LATE;
    const bool went_on = absence->has_returned || absence->notice != NULL ||
                         (absence->last_own != NULL && absence->last_own->at > fault->removed - TIMER_SLACK);
    if ((went_on || judging->pod == NULL) &&
        confirm_by_gc(judging, (PauseSought){fault->seen - surely_silent / 2, woke, surely_silent}))
        return;
    if (is_late && was_alive_when_late(judging))
        fault->kind = FAULT_LATE_AT_WORK;
    else if (judging->pod != NULL)
        fault->kind = went_on ? judge_return(judging, woke) : judge_end(judging);
    /* One that is removed amid a revocation is told the same as if its session had expired. */
    const bool may_be_late = is_late || (absence->removal == NULL && absence->notice != NULL &&
                                         absence->notice->known->trigger == LOGGED_LATE_REVOKE);
    if (may_be_late && fault_cause(fault->kind) == CAUSED_BY_SESSION_EXPIRY)
        fault->kind = FAULT_LATE;
    if (fault->kind == FAULT_LATE || fault->kind == FAULT_LATE_AT_WORK) {
        fault->timeout = judging->member->poll_interval;
        fault->at = fault->seen - (fault->timeout != NEVER ? fault->timeout : 0);
    }
    if (absence->removal == NULL && absence->missed == NOT_LOGGED && absence->lapse == NULL && went_on &&
        judging->incident->has_coordinator_log)
        fault->kind = FAULT_FORGOTTEN;
}

/* Whether it ended without the line that its client logs at every close. */
static bool ended_unannounced(const Judging *judging)
{
    const MemberAbsence *absence = judging->absence;
    const Version since = member_vocabulary(judging->member)->logs_close_since;
    if (absence->has_returned || judging->life->closing != NULL || judging->pod == NULL ||
        absence->last_own == NULL || absence->left != NULL)
        return false;
    const Micros next = judging->life->next != NOT_LOGGED
                            ? incident_life(judging->incident, judging->life->next)->from
                            : NEVER;
    return find_in_pod(judging->pod, CLUE_DIED, absence->last_own->at, next) != NULL ||
           (next != NEVER && judging->life->logs_joins && since != 0 &&
            judging->member->client.version >= since);
}

/* Returns false if nothing went wrong. A poll timeout that is noticed together with a lapsed session is only
 * a further result of whatever stopped the heartbeats. */
static bool find_fault(Judging *judging)
{
    const MemberAbsence *absence = judging->absence;
    const Clue *timeout = absence->timeout;
    const Clue *removal = absence->removal;
    const Clue *closing = absence->has_returned ? NULL : judging->life->closing;
    const bool was_silenced =
        timeout != NULL &&
        ((removal != NULL && removal->kind == CLUE_MEMBER_EXPIRED && removal->at < timeout->at) ||
         (absence->lapse != NULL && absence->lapse->kind == CLUE_SESSION_LAPSED &&
          ABS(absence->lapse->at - timeout->at) < TIMER_SLACK));
    if (timeout != NULL && !was_silenced) {
        judge_poll_timeout(judging);
    } else if (removal != NULL && closing != NULL && closing->at < removal->at && absence->notice == NULL) {
        judging->fault = fault_at(FAULT_STOPPED, removal);
        judging->fault.at = closing->at;
        judging->fault.removed = removal->at;
        fault_cite(&judging->fault, closing);
    } else if (removal != NULL || timeout != NULL ||
               (absence->left == NULL && (absence->notice != NULL || absence->missed != NOT_LOGGED)) ||
               ended_unannounced(judging)) {
        judge_silence(judging);
    } else if (absence->left != NULL && absence->has_returned && judging->pod != NULL &&
               judging->life->logs_joins && member_vocabulary(judging->member)->leaves_unsaid) {
        judging->fault = fault_at(FAULT_LEFT_UNSAID, absence->left);
        judging->fault.timeout = judging->member->poll_interval;
        judging->fault.at -= judging->fault.timeout != NEVER ? judging->fault.timeout : 0;
        judging->fault.removed = absence->left->at;
        judging->fault.until = absence->back != NULL ? absence->back->at : NEVER;
        fault_cite(&judging->fault, absence->back);
        g_ptr_array_add(judging->incident->timeouts, (void *)absence->left);
    } else {
        return false;
    }
    return true;
}

void absence_judge(GroupIncident *incident, const MemberAbsence *absence, const GPtrArray *pauses)
{
    const IncidentMember *member = incident_member_of(incident, absence->life);
    const LogPod *pod = member->pod != NOT_LOGGED ? evidence_pod(incident->evidence, member->pod) : NULL;
    Judging judging = {incident, absence,
                       pauses,   incident_life(incident, absence->life),
                       member,   .pod = pod != NULL && !pod->is_mixed ? pod : NULL};
    if (absence->timeout != NULL)
        g_ptr_array_add(incident->timeouts, (void *)absence->timeout);
    if (!find_fault(&judging))
        return;
    IncidentFault *fault = &judging.fault;
    fault->life = absence->life;
    if (!judging.life->was_running)
        fault->at = MAX(fault->at, MIN(judging.life->from, fault->seen));
    g_array_append_vals(incident->faults, fault, 1);
    if (fault_cause(fault->kind) == CAUSED_BY_CRASH) {
        judging.life->end = LIFE_DIED;
        judging.life->until = fault->at;
    } else if (fault->kind == FAULT_NEVER_BACK || fault->kind == FAULT_LOG_ENDS) {
        judging.life->end = LIFE_OUT_OF_SIGHT;
        judging.life->until = fault->seen;
    }
}
