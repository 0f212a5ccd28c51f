/* Cuts each life into absences, each of which ends when the member is back in its group. */
#include "diagnose/faults/absence.h"
#include "diagnose/faults/faults.h"
#include "diagnose/faults/gc_pauses.h"
#include "diagnose/history/rounds.h"

/* Replies to requests that were under way come in for this long after a member is back. */
#define STRAGGLERS (2 * SECOND)

typedef struct LifeScan {
    GroupIncident *incident;
    const GPtrArray *pauses;
    const MemberLife *life;
    MemberAbsence absence;
    Micros since;      /* when it last joined */
    Micros judged_at;  /* when its last absence ended, or NEVER */
    bool has_given_up; /* it was fenced or met a fatal error, which explains all that follows */
} LifeScan;

/* Whether the member logged anything while the round went on. */
static bool took_part(const MemberLife *life, const IncidentRound *round)
{
    for (guint i = clues_find_time(life->clues, round->began - SECOND); i < life->clues->len; i++) {
        const Clue *clue = life->clues->pdata[i];
        if (clue->at > round->joined + SECOND)
            break;
        if (clue->kind == CLUE_JOINING || clue->kind == CLUE_JOINED || clue->kind == CLUE_HEARD ||
            clue->kind == CLUE_LEAVING)
            return true;
    }
    return false;
}

/* The first round since its last join that only the others' logs show, and that ended without it by `until`.
 * `joined` is the round that it is in now. Under the consumer protocol a member need not see every epoch. */
static int find_missed(const LifeScan *scan, Micros until, int joined)
{
    const GroupIncident *incident = scan->incident;
    const MemberAbsence *absence = &scan->absence;
    if (absence->removal != NULL || absence->left != NULL ||
        (absence->notice == NULL && (incident->is_kip848 || !scan->life->logs_joins)))
        return NOT_LOGGED;
    for (int i = rounds_find_after(incident, scan->since); i < (int)incident->rounds->len && i != joined;
         i++) {
        const IncidentRound *round = incident_round(incident, i);
        if (round->joined > until)
            break;
        const bool is_without_it = round->is_kip848 ? round->cause == CAUSE_NONE
                                   : absence->notice != NULL
                                       ? !took_part(scan->life, round) || round->cause == CAUSE_NONE
                                       : !took_part(scan->life, round);
        if (round->is_inferred && is_without_it)
            return i;
    }
    return NOT_LOGGED;
}

static void end_absence(LifeScan *scan, const Clue *return_sign)
{
    MemberAbsence *absence = &scan->absence;
    const MemberLife *life = scan->life;
    absence->has_returned = return_sign != NULL;
    absence->back = absence->back != NULL ? absence->back : return_sign;
    const Micros next =
        life->next != NOT_LOGGED ? incident_life(scan->incident, life->next)->from : NEVER - 1;
    const Micros until = absence->notice != NULL ? absence->notice->at
                         : return_sign != NULL   ? return_sign->at
                                                 : MIN(life->until, next);
    if (scan->since != NEVER)
        absence->missed = find_missed(scan, until, return_sign != NULL ? return_sign->round : NOT_LOGGED);
    const guint faults = scan->incident->faults->len;
    if (!scan->has_given_up)
        absence_judge(scan->incident, absence, scan->pauses);
    scan->judged_at = return_sign != NULL && scan->incident->faults->len > faults ? return_sign->at : NEVER;
    scan->has_given_up = false;
    *absence = (MemberAbsence){absence->life, .last_own = absence->last_own, .missed = NOT_LOGGED};
}

/* One timeout may be logged by the client, by the coordinator, and by the application when it next polls. */
static void note_timeout(LifeScan *scan, const Clue *clue)
{
    MemberAbsence *absence = &scan->absence;
    const Clue *earlier = absence->timeout;
    const bool is_repeated = earlier != NULL && clue->elapsed != NEVER && clue->elapsed == earlier->elapsed;
    if (is_repeated && absence->back == NULL)
        absence->back = clue;
    if (earlier != NULL && !is_repeated && clue->at - earlier->at > STRAGGLERS &&
        (absence->back != NULL || !scan->life->logs_joins))
        end_absence(scan, absence->back != NULL ? absence->back : clue);
    if (absence->timeout == NULL ||
        (clue_is_coordinators(absence->timeout->kind) && !clue_is_coordinators(clue->kind)))
        absence->timeout = clue;
}

static void note_departure_line(LifeScan *scan, const Clue *clue)
{
    MemberAbsence *absence = &scan->absence;
    const bool is_out = absence->timeout != NULL || absence->left != NULL || absence->removal != NULL;
    switch (clue->kind) {
    case CLUE_POLL_TIMEOUT:
        note_timeout(scan, clue);
        break;
    case CLUE_POLLS_AGAIN:
        absence->overdue = clue;
        break;
    case CLUE_LEAVING:
    case CLUE_MEMBER_LEFT:
        if (clue->motive == MOTIVE_POLL_TIMEOUT)
            note_timeout(scan, clue);
        else if (absence->left == NULL && absence->notice == NULL)
            absence->left = clue;
        break;
    case CLUE_MEMBER_EXPIRED:
    case CLUE_MEMBER_LATE:
        if (absence->removal != NULL)
            end_absence(scan, clue);
        absence->removal = clue;
        break;
    case CLUE_SESSION_LAPSED:
    case CLUE_COORDINATOR_LOST:
        if (absence->notice == NULL && (absence->lapse == NULL || clue->at - absence->lapse->at > MINUTE))
            absence->lapse = clue;
        break;
    case CLUE_EXPELLED:
        if (absence->notice == NULL && (scan->judged_at == NEVER || clue->at - scan->judged_at > STRAGGLERS))
            absence->notice = clue;
        break;
    case CLUE_FENCED:
    case CLUE_MEMBER_FENCED:
    case CLUE_FATAL:
        scan->has_given_up |= !is_out && absence->notice == NULL;
        break;
    default:
        break;
    }
    const bool shows_poll = clue->kind == CLUE_JOINING || clue->kind == CLUE_LOST ||
                            clue->kind == CLUE_MEMBER_NEW || clue->kind == CLUE_COMMIT_FAILED ||
                            clue->kind == CLUE_MEMBER_REPLACED;
    if (is_out && shows_poll && absence->back == NULL)
        absence->back = clue;
}

static void scan_life(GroupIncident *incident, int number, const GPtrArray *pauses)
{
    const MemberLife *life = incident_life(incident, number);
    LifeScan scan = {incident,
                     pauses,
                     life,
                     {number, .missed = NOT_LOGGED},
                     .since = life->was_running ? incident->start - 1 : NEVER,
                     .judged_at = NEVER};
    for (guint i = 0; i < life->clues->len; i++) {
        const Clue *clue = life->clues->pdata[i];
        note_departure_line(&scan, clue);
        if (!clue_is_coordinators(clue->kind))
            scan.absence.last_own = clue;
        if (clue->kind == CLUE_JOINED ||
            (!life->logs_joins &&
             (clue->kind == CLUE_MEMBER_NEW || (clue->kind == CLUE_ASSIGNED && clue->is_frameworks)))) {
            /* A log that begins late does not show the rounds that its member joined before. */
            if (scan.since < incident->start && scan.absence.notice == NULL)
                scan.since = NEVER;
            end_absence(&scan, clue);
            scan.since = clue->at;
        }
    }
    if (scan.since < incident->start && scan.absence.notice == NULL)
        scan.since = NEVER;
    end_absence(&scan, NULL);
}

void faults_find_departures(GroupIncident *incident)
{
    g_autoptr(GPtrArray) pauses = gc_pauses_list(incident->evidence);
    for (int i = 0; i < (int)incident->lives->len; i++)
        scan_life(incident, i, pauses);
}
