/* A consumer that has run quietly for days has no line of Kafka's in the logs at hand, and so no log shows
 * its member id. Its application's lines still stop when it does. */
#include "diagnose/clues/pods.h"
#include "diagnose/faults/faults.h"

/* Where the session timeout is not logged, it is taken to lie between these. */
#define LEAST_SESSION (6 * SECOND)
#define MOST_SESSION MINUTE

/* A silence means something only in a log that had at least this many lines in as long a time before it. */
enum { STEADY_LINES = 5 };

/* The pod's last line before it fell silent for the session that ended with the fault, or NULL. */
static const LogMoment *falls_silent(const LogPod *pod, const IncidentFault *fault)
{
    const Micros shortest = fault->timeout != NEVER ? fault->timeout : LEAST_SESSION;
    const Micros longest = fault->timeout != NEVER ? fault->timeout : MOST_SESSION;
    for (guint count = pod_count_lines_before(pod, fault->removed - shortest / 2);
         count > 0 && !pod->is_brokers; count--) {
        const LogMoment *last = &g_array_index(pod->moments, LogMoment, count - 1);
        const Micros silence = MIN(pod_line_from(pod, last->at + 1), fault->removed) - last->at;
        if (last->at < fault->removed - longest - LEAST_SESSION)
            break;
        if (silence > LEAST_SESSION / 2 &&
            count - pod_count_lines_before(pod, last->at - silence) >= STEADY_LINES)
            return last;
    }
    return NULL;
}

/* Whether the pod has a member that the logs follow through that time. `restart` becomes its first life
 * after. */
static bool is_accounted_for(const GroupIncident *incident, int pod, Micros time, const MemberLife **restart)
{
    *restart = NULL;
    for (int i = 0; i < (int)incident->lives->len; i++) {
        const MemberLife *life = incident_life(incident, i);
        if (incident_member_of(incident, i)->pod != pod)
            continue;
        if (life->was_running || life->from <= time)
            return true;
        *restart = *restart != NULL ? *restart : life;
    }
    return false;
}

static void find_suspect(const GroupIncident *incident, IncidentFault *fault)
{
    const LogMoment *suspect = NULL;
    const MemberLife *restart = NULL;
    for (int pod = 0; pod < (int)incident->evidence->pods->len; pod++) {
        const LogMoment *last = falls_silent(evidence_pod(incident->evidence, pod), fault);
        const MemberLife *next = NULL;
        if (last == NULL || is_accounted_for(incident, pod, last->at, &next))
            continue;
        if (suspect != NULL)
            return;
        suspect = last;
        restart = next;
    }
    /* A log that goes on without a start was silent only if that lasted until the session ended. */
    if (suspect == NULL ||
        (restart == NULL &&
         pod_line_from(
             evidence_pod(incident->evidence, evidence_stream(incident->evidence, suspect->stream)->pod),
             suspect->at + 1) < fault->removed - LEAST_SESSION / 2))
        return;
    fault->suspect = suspect;
    fault->at = suspect->at;
    /* An application may also be silent for a while as it first starts, but not after running for minutes. */
    const LogPod *pod =
        evidence_pod(incident->evidence, evidence_stream(incident->evidence, suspect->stream)->pod);
    if (restart != NULL && pod_line_from(pod, G_MININT64) < suspect->at - 2 * MINUTE) {
        MemberLife *life = incident_life(incident, fault->life);
        fault->kind = FAULT_RESTARTED;
        fault->until = restart->from;
        fault_cite(fault, restart->clues->pdata[0]);
        life->end = LIFE_DIED;
        life->until = fault->at;
    }
}

void faults_find_suspects(GroupIncident *incident)
{
    for (guint i = 0; i < incident->faults->len; i++) {
        IncidentFault *fault = incident_fault(incident, i);
        if (fault->kind == FAULT_UNSEEN && fault->removed != NEVER &&
            incident_life(incident, fault->life)->end != LIFE_GOES_ON)
            find_suspect(incident, fault);
    }
}
