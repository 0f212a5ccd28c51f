/* Finds the times when the coordinator moved or was away. One member's lost connection is not enough, since a
 * pause, a network fault or an idle connection looks the same. */
#include "diagnose/faults/faults.h"

/* Signs no further apart than this are of one outage, and members may go on expiring for as long after it. */
#define SAME_OUTAGE MINUTE

/* All members lose a broker that goes away within this, which is more than a heartbeat interval. */
#define TOGETHER (6 * SECOND)

typedef struct OutageScan {
    GroupIncident *incident;
    const char **coordinators; /* by life: the last that it found */
    bool *has_joined;          /* by life */
} OutageScan;

/* A client that gives no cause also loses its coordinator when it wakes from a pause, and then finds itself
 * expelled. */
static bool is_loss(const GroupIncident *incident, const Clue *clue)
{
    if (clue->kind != CLUE_COORDINATOR_LOST || clue->known->error != ERROR_NONE)
        return clue->kind == CLUE_COORDINATOR_LOST || clue->kind == CLUE_COORDINATOR_DOWN;
    const GPtrArray *own = incident_life(incident, clue->life)->clues;
    for (guint i = clues_find_time(own, clue->at - SECOND);
         i < own->len && ((const Clue *)own->pdata[i])->at < clue->at + 2 * SECOND; i++) {
        const ClueKind kind = ((const Clue *)own->pdata[i])->kind;
        if (kind == CLUE_EXPELLED || kind == CLUE_SESSION_LAPSED || kind == CLUE_COMMIT_FAILED)
            return false;
    }
    return true;
}

/* Whether every pod that ran and has a log lost the coordinator then. For a lone pod, no connection must have
 * been possible. */
static bool is_lost_by_all(const OutageScan *scan, const Clue *clue)
{
    const GroupIncident *incident = scan->incident;
    g_autoptr(GHashTable) pods = g_hash_table_new(NULL, NULL);
    for (guint i = clues_find_time(incident->clues, clue->at); i < incident->clues->len; i++) {
        const Clue *other = incident->clues->pdata[i];
        if (other->at > clue->at + TOGETHER)
            break;
        if (other->life != NOT_LOGGED && is_loss(incident, other))
            g_hash_table_add(pods, GINT_TO_POINTER(incident_member_of(incident, other->life)->pod));
    }
    for (int i = 0; i < (int)incident->lives->len; i++) {
        const MemberLife *life = incident_life(incident, i);
        const int pod = incident_member_of(incident, i)->pod;
        if (pod != NOT_LOGGED && life->from < clue->at - TOGETHER && life->until > clue->at + TOGETHER &&
            !g_hash_table_contains(pods, GINT_TO_POINTER(pod)))
            return false;
    }
    return g_hash_table_size(pods) > 1 ||
           (clue->kind == CLUE_COORDINATOR_DOWN && !incident->has_coordinator_log);
}

/* A new cluster's first group is refused until the offsets topic is made, so a member must have been in. */
static LoggedFault outage_shown_by(OutageScan *scan, const Clue *clue, bool is_in_outage)
{
    if (clue->kind == CLUE_GROUP_LOADED || clue->kind == CLUE_GROUP_UNLOADED)
        return FAULT_COORDINATOR_MOVED;
    if (clue->life == NOT_LOGGED)
        return LOGGED_FAULT_COUNT;
    const char *before = scan->coordinators[clue->life];
    scan->has_joined[clue->life] |= clue->kind == CLUE_JOINED || clue->kind == CLUE_MEMBER_NEW;
    if (clue->kind == CLUE_COORDINATOR_FOUND)
        scan->coordinators[clue->life] = clue->word;
    if (!scan->has_joined[clue->life] && !incident_life(scan->incident, clue->life)->was_running)
        return LOGGED_FAULT_COUNT;
    if (clue->kind == CLUE_COORDINATOR_REFUSES ||
        (clue->kind == CLUE_COORDINATOR_FOUND && before != NULL && before != clue->word))
        return FAULT_COORDINATOR_MOVED;
    if (is_in_outage)
        return is_loss(scan->incident, clue) || clue->kind == CLUE_COORDINATOR_FOUND ? FAULT_COORDINATOR_AWAY
                                                                                     : LOGGED_FAULT_COUNT;
    return is_loss(scan->incident, clue) && is_lost_by_all(scan, clue) ? FAULT_COORDINATOR_AWAY
                                                                       : LOGGED_FAULT_COUNT;
}

/* A broker that crashes logs nothing, so the outage began when a member first lost it. */
static IncidentFault begin_outage(const GroupIncident *incident, LoggedFault kind, const Clue *clue)
{
    IncidentFault fault = fault_at(kind, clue);
    fault.life = NOT_LOGGED;
    for (guint i = clues_find_time(incident->clues, clue->at - SAME_OUTAGE);
         incident->clues->pdata[i] != clue; i++) {
        const Clue *other = incident->clues->pdata[i];
        if (other->life != NOT_LOGGED && is_loss(incident, other)) {
            fault.at = other->at;
            fault_cite(&fault, other);
            break;
        }
    }
    return fault;
}

static bool is_explained_by(const IncidentFault *fault, const IncidentFault *outage)
{
    const IncidentCause cause = fault_cause(fault->kind);
    return (cause == CAUSED_BY_SESSION_EXPIRY || cause == CAUSED_BY_UNKNOWN) &&
           fault->kind != FAULT_NEVER_BACK && fault->seen >= outage->at - TOGETHER &&
           fault->seen <= outage->until + SAME_OUTAGE;
}

void faults_find_coordinator(GroupIncident *incident)
{
    g_autofree const char **coordinators = g_new0(const char *, incident->lives->len + 1);
    g_autofree bool *has_joined = g_new0(bool, incident->lives->len + 1);
    g_autoptr(GArray) outages = g_array_new(FALSE, FALSE, sizeof(IncidentFault));
    OutageScan scan = {incident, coordinators, has_joined};
    IncidentFault *last = NULL;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        const bool is_in_outage = last != NULL && clue->at - last->until < SAME_OUTAGE;
        const LoggedFault kind = outage_shown_by(&scan, clue, is_in_outage);
        if (kind == LOGGED_FAULT_COUNT)
            continue;
        if (!is_in_outage) {
            const IncidentFault fault = begin_outage(incident, kind, clue);
            g_array_append_val(outages, fault);
            last = &g_array_index(outages, IncidentFault, outages->len - 1);
        }
        if (kind < last->kind || clue_is_coordinators(clue->kind))
            fault_cite(last, clue);
        last->kind = MIN(last->kind, kind);
        last->until = clue->at;
    }
    guint kept = 0;
    for (guint i = 0; i < incident->faults->len; i++) {
        bool is_explained = false;
        for (guint j = 0; j < outages->len && !is_explained; j++)
            is_explained =
                is_explained_by(incident_fault(incident, i), &g_array_index(outages, IncidentFault, j));
        if (!is_explained)
            *incident_fault(incident, kept++) = *incident_fault(incident, i);
    }
    g_array_set_size(incident->faults, kept);
    g_array_append_vals(incident->faults, outages->data, outages->len);
}
