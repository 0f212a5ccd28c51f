#include "diagnose/incident.h"

static const struct FaultFacts {
    IncidentCause cause;
    bool is_inferred;
} FAULT_FACTS[LOGGED_FAULT_COUNT] = {
    [FAULT_POLL_TIMEOUT] = {CAUSED_BY_SLOW_PROCESSING, false},
    [FAULT_LEFT_UNSAID] = {CAUSED_BY_SLOW_PROCESSING, true},
    [FAULT_LATE_AT_WORK] = {CAUSED_BY_SLOW_PROCESSING, true},
    [FAULT_GC_PAUSE] = {CAUSED_BY_PAUSE, false},
    [FAULT_FROZE] = {CAUSED_BY_PAUSE, true},
    [FAULT_DIED] = {CAUSED_BY_CRASH, false},
    [FAULT_RESTARTED] = {CAUSED_BY_CRASH, true},
    [FAULT_VANISHED] = {CAUSED_BY_CRASH, true},
    [FAULT_UNHEARD] = {CAUSED_BY_SESSION_EXPIRY, false},
    [FAULT_BUSY_OR_FROZEN] = {CAUSED_BY_SESSION_EXPIRY, false},
    [FAULT_FROZEN_OR_CUT] = {CAUSED_BY_SESSION_EXPIRY, false},
    [FAULT_NEVER_BACK] = {CAUSED_BY_SESSION_EXPIRY, false},
    [FAULT_UNSEEN] = {CAUSED_BY_SESSION_EXPIRY, false},
    [FAULT_COORDINATOR_MOVED] = {CAUSED_BY_COORDINATOR, false},
    [FAULT_COORDINATOR_AWAY] = {CAUSED_BY_COORDINATOR, true},
    [FAULT_TOPICS_CHANGED] = {CAUSED_BY_TOPIC_CHANGE, false},
    [FAULT_TOPICS_GREW] = {CAUSED_BY_TOPIC_CHANGE, true},
    [FAULT_FENCED] = {CAUSED_BY_FENCING, false},
    [FAULT_TAKING_TURNS] = {CAUSED_BY_FENCING, true},
    [FAULT_DOUBLED] = {CAUSED_BY_DOUBLE_OWNERSHIP, false},
    [FAULT_STOPPED] = {CAUSED_BY_ROUTINE, false},
    [FAULT_LATE] = {CAUSED_BY_UNKNOWN, false},
    [FAULT_LOG_ENDS] = {CAUSED_BY_UNKNOWN, false},
    [FAULT_FORGOTTEN] = {CAUSED_BY_UNKNOWN, false},
    [FAULT_CHURN] = {CAUSED_BY_UNKNOWN, false},
    [FAULT_FATAL] = {CAUSED_BY_UNKNOWN, false},
    [FAULT_UNEXPLAINED] = {CAUSED_BY_UNKNOWN, false},
    [FAULT_TOO_QUIET] = {CAUSED_BY_UNKNOWN, false},
};

static void clear_life(void *life)
{
    g_ptr_array_unref(((MemberLife *)life)->clues);
}

static void clear_event(void *event)
{
    PartitionList *partitions = (PartitionList *)((TraceEvent *)event)->partitions;
    if (partitions != NULL)
        partition_list_unref(partitions);
}

GroupIncident *incident_new(const LogEvidence *evidence, const char *name, GPtrArray *clues)
{
    g_assert(clues->len > 0);
    const GroupIncident incident = {evidence,
                                    name,
                                    g_ptr_array_ref(clues),
                                    .start = ((const Clue *)clues->pdata[0])->at,
                                    .end = ((const Clue *)clues->pdata[clues->len - 1])->at,
                                    .faults = g_array_new(FALSE, FALSE, sizeof(IncidentFault)),
                                    .members = g_array_new(FALSE, FALSE, sizeof(IncidentMember)),
                                    .lives = g_array_new(FALSE, FALSE, sizeof(MemberLife)),
                                    .rounds = g_array_new(FALSE, FALSE, sizeof(IncidentRound)),
                                    .topics = g_array_new(FALSE, FALSE, sizeof(IncidentTopic)),
                                    .timeouts = g_ptr_array_new(),
                                    .events = g_array_new(FALSE, FALSE, sizeof(TraceEvent)),
                                    .sources = g_array_new(FALSE, FALSE, sizeof(EpisodeSource))};
    g_array_set_clear_func(incident.lives, clear_life);
    g_array_set_clear_func(incident.events, clear_event);
    return g_memdup2(&incident, sizeof incident);
}

void incident_free(void *data)
{
    GroupIncident *incident = data;
    g_ptr_array_unref(incident->clues);
    g_array_unref(incident->faults);
    g_array_unref(incident->members);
    g_array_unref(incident->lives);
    g_array_unref(incident->rounds);
    g_array_unref(incident->topics);
    g_ptr_array_unref(incident->timeouts);
    g_array_unref(incident->events);
    g_array_unref(incident->sources);
    g_clear_pointer(&incident->result, run_result_free);
    g_free(incident);
}

const char *incident_cause_name(IncidentCause cause)
{
    static const char *const NAMES[] = {
        [CAUSED_BY_ROUTINE] = "routine",
        [CAUSED_BY_UNKNOWN] = "unknown",
        [CAUSED_BY_TOPIC_CHANGE] = "topic-change",
        [CAUSED_BY_COORDINATOR] = "coordinator",
        [CAUSED_BY_SESSION_EXPIRY] = "session-expiry",
        [CAUSED_BY_SLOW_PROCESSING] = "slow-processing",
        [CAUSED_BY_PAUSE] = "pause",
        [CAUSED_BY_CRASH] = "crash",
        [CAUSED_BY_FENCING] = "fenced",
        [CAUSED_BY_DOUBLE_OWNERSHIP] = "double-ownership",
    };
    return NAMES[cause];
}

IncidentCause fault_cause(LoggedFault kind)
{
    return FAULT_FACTS[kind].cause;
}

bool fault_is_inferred(LoggedFault kind)
{
    return FAULT_FACTS[kind].is_inferred;
}

const IncidentFault *incident_root(const GroupIncident *incident)
{
    for (guint i = 0; i < incident->faults->len && incident->cause != CAUSED_BY_ROUTINE; i++)
        if (fault_cause(incident_fault(incident, i)->kind) == incident->cause)
            return incident_fault(incident, i);
    return NULL;
}

const char *incident_culprit_name(const GroupIncident *incident, int life)
{
    const IncidentMember *member = incident_member_of(incident, life);
    return member->pod != NOT_LOGGED ? evidence_pod(incident->evidence, member->pod)->name : member->name;
}

const char *fault_culprit_name(const GroupIncident *incident, const IncidentFault *fault)
{
    if (fault->suspect != NULL)
        return evidence_pod(incident->evidence,
                            evidence_stream(incident->evidence, fault->suspect->stream)->pod)
            ->name;
    return fault->life != NOT_LOGGED ? incident_culprit_name(incident, fault->life) : NULL;
}

GPtrArray *incident_culprits(const GroupIncident *incident)
{
    GPtrArray *culprits = g_ptr_array_new();
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < incident->faults->len && incident->cause != CAUSED_BY_ROUTINE; i++) {
        const IncidentFault *fault = incident_fault(incident, i);
        const char *names[] = {fault_culprit_name(incident, fault),
                               fault->other != NOT_LOGGED ? incident_culprit_name(incident, fault->other)
                                                          : NULL};
        for (size_t j = 0; j < G_N_ELEMENTS(names) && fault_cause(fault->kind) == incident->cause; j++)
            if (names[j] != NULL && g_hash_table_add(named, (void *)names[j]))
                g_ptr_array_add(culprits, (void *)names[j]);
    }
    return culprits;
}

const LogVocabulary *member_vocabulary(const IncidentMember *member)
{
    static const LogVocabulary NONE = {0};
    return member->client.family != NULL ? member->client.family->log->lines : &NONE;
}

bool life_logs_holdings(const MemberLife *life)
{
    for (guint i = 0; i < life->clues->len; i++) {
        const ClueKind kind = ((const Clue *)life->clues->pdata[i])->kind;
        if (kind == CLUE_ASSIGNED || kind == CLUE_HOLDS)
            return true;
    }
    return false;
}

bool incident_has_unseen_departure(const GroupIncident *incident)
{
    for (guint i = 0; i < incident->clues->len; i++) {
        const Clue *clue = incident->clues->pdata[i];
        if (((clue->kind == CLUE_MEMBER_LEFT && clue->motive == MOTIVE_NONE) ||
             clue->kind == CLUE_MEMBER_REPLACED) &&
            clue->life != NOT_LOGGED && incident_covers(incident, clue->at) &&
            incident_member_of(incident, clue->life)->pod == NOT_LOGGED)
            return true;
    }
    return false;
}
