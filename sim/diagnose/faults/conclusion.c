#include "diagnose/faults/conclusion.h"

#include "diagnose/faults/faults.h"

static int compare_faults(const void *a, const void *b)
{
    const IncidentFault *left = a;
    const IncidentFault *right = b;
    return (left->seen > right->seen) - (left->seen < right->seen);
}

static int gravity_of(IncidentCause cause)
{
    return (int)(cause == CAUSED_BY_PAUSE || cause == CAUSED_BY_CRASH ? CAUSED_BY_SLOW_PROCESSING : cause);
}

/* Of causes that are equally bad, the one that struck most often is named, or else the first. */
static IncidentCause worst_cause(const GroupIncident *incident)
{
    int counts[CAUSED_BY_DOUBLE_OWNERSHIP + 1] = {0};
    for (guint i = 0; i < incident->faults->len; i++)
        counts[fault_cause(incident_fault(incident, i)->kind)]++;
    IncidentCause worst = CAUSED_BY_ROUTINE;
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentCause cause = fault_cause(incident_fault(incident, i)->kind);
        if (gravity_of(cause) > gravity_of(worst) ||
            (gravity_of(cause) == gravity_of(worst) && counts[cause] > counts[worst]))
            worst = cause;
    }
    return worst;
}

/* A gap in the generations that members logged may be a rebalance or an emptying. Under the consumer
 * protocol, several epochs may share one target assignment, which not every release logs. */
static int count_rebalances(const GroupIncident *incident)
{
    int count = 0;
    int targets = 0;
    bool is_known = incident->has_coordinator_log || incident->rounds->len > 0;
    bool has_epochs = false;
    for (int i = 0; i < (int)incident->rounds->len; i++) {
        const IncidentRound *round = incident_round(incident, i);
        if (!incident_covers(incident, round->joined) || round->members == 0)
            continue;
        has_epochs |= round->is_kip848;
        targets += round->is_kip848 && round->closing != NULL && !round->is_inferred;
        count += !round->is_kip848;
        is_known &= !round->is_inferred ||
                    (round->generation != NOT_LOGGED && !round->is_kip848 &&
                     (i == 0 || incident_round(incident, i - 1)->generation == round->generation - 1));
    }
    return is_known && (targets > 0 || !has_epochs) ? count + targets : NOT_LOGGED;
}

static int count_expiries(const GroupIncident *incident)
{
    int count = 0;
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        count += clue->kind == CLUE_MEMBER_EXPIRED && incident_covers(incident, clue->at);
    }
    for (int i = 0; i < (int)incident->rounds->len; i++)
        if (incident_round(incident, i)->is_inferred &&
            incident_covers(incident, incident_round(incident, i)->joined))
            return NOT_LOGGED;
    return incident->has_coordinator_log ? count : NOT_LOGGED;
}

/* A client that has nothing to say leaves an empty file, which is its log all the same. */
static bool has_clients_files(const LogEvidence *evidence)
{
    g_autoptr(GHashTable) brokers = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < (int)evidence->streams->len; i++) {
        const LogStream *stream = evidence_stream(evidence, i);
        if (evidence_pod(evidence, stream->pod)->is_brokers)
            g_hash_table_add(brokers, stream->file->writer);
    }
    for (guint i = 0; i < evidence->files->len; i++)
        if (!g_hash_table_contains(brokers, ((const LogFile *)evidence->files->pdata[i])->writer))
            return true;
    return false;
}

/* The coordinator does not hear of a timeout in a member that is static or already expelled, and may not hear
 * why one leaves. */
static int count_poll_timeouts(const GroupIncident *incident)
{
    bool has_own_logs = has_clients_files(incident->evidence);
    for (int i = 0; i < (int)incident->members->len; i++) {
        const int pod = incident_member(incident, i)->pod;
        const LogPod *own = pod != NOT_LOGGED ? evidence_pod(incident->evidence, pod) : NULL;
        /* Without times, a member's line and the coordinator's cannot be seen to be of one timeout. */
        if (own != NULL && (own->is_mixed || (own->is_untimed && incident->has_coordinator_log &&
                                              incident->timeouts->len > 1)))
            return NOT_LOGGED;
        has_own_logs |= pod != NOT_LOGGED;
    }
    for (guint i = 0; i < incident->clues->len && !has_own_logs; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (clue->kind == CLUE_MEMBER_EXPIRED || clue->kind == CLUE_MEMBER_LATE ||
            clue->kind == CLUE_MEMBER_REPLACED ||
            (clue->kind == CLUE_MEMBER_LEFT && clue->motive == MOTIVE_NONE))
            return NOT_LOGGED;
    }
    int count = 0;
    for (guint i = 0; i < incident->timeouts->len; i++)
        count += incident_covers(incident, ((const Clue *)incident->timeouts->pdata[i])->at);
    return count;
}

/* Silence means that all is well only in a log that would have shown a rebalance. */
static bool would_show_trouble(const GroupIncident *incident)
{
    for (int i = 0; i < (int)incident->lives->len; i++) {
        const MemberLife *life = incident_life(incident, i);
        const bool is_verbose =
            life->clues->len > 0 && ((const Clue *)life->clues->pdata[0])->kind <= CLUE_COORDINATOR_FOUND;
        if (life->logs_joins ||
            (is_verbose && member_vocabulary(incident_member_of(incident, i))->logs_joins))
            return true;
    }
    return incident->has_coordinator_log || incident->rounds->len > 0;
}

void conclusion_draw(GroupIncident *incident)
{
    guint kept = 0;
    for (guint i = 0; i < incident->faults->len; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        const Micros last = fault->until != NEVER ? MAX(fault->until, fault->seen) : fault->seen;
        if (last >= incident->start && fault->seen <= incident->end)
            *incident_fault(incident, kept++) = *fault;
    }
    g_array_set_size(incident->faults, kept);
    if (kept == 0 && !would_show_trouble(incident)) {
        IncidentFault fault = fault_at(
            FAULT_TOO_QUIET,
            incident->clues
                ->pdata[MIN(clues_find_time(incident->clues, incident->start), incident->clues->len - 1)]);
        fault.life = NOT_LOGGED;
        g_array_append_val(incident->faults, fault);
    }
    g_array_sort(incident->faults, compare_faults);
    incident->cause = worst_cause(incident);
    incident->rebalances = count_rebalances(incident);
    incident->session_expiries = count_expiries(incident);
    incident->poll_timeouts = count_poll_timeouts(incident);
}
