/* What the logs say happened to one group: who was in it, each rebalance, what went wrong, and the trace that
 * they come to. It holds all that is needed to tell the incident and to replay it.
 *
 * Times are on the logs' common clock, but those of `events` and `result` count from `start`. Members, lives
 * and rounds refer to each other by their places in these arrays, and NOT_LOGGED stands for none. A Clue is a
 * line of a log, and so is a citation. */
#pragma once

#include "diagnose/clues/evidence.h"
#include "observe/result.h"

/* A later cause is a worse one, and those from CAUSED_BY_SLOW_PROCESSING to CAUSED_BY_CRASH are equally bad.
 */
typedef enum IncidentCause {
    CAUSED_BY_ROUTINE,
    CAUSED_BY_UNKNOWN,
    CAUSED_BY_TOPIC_CHANGE,
    CAUSED_BY_COORDINATOR,
    CAUSED_BY_SESSION_EXPIRY,
    CAUSED_BY_SLOW_PROCESSING,
    CAUSED_BY_PAUSE,
    CAUSED_BY_CRASH,
    CAUSED_BY_FENCING,
    CAUSED_BY_DOUBLE_OWNERSHIP,
} IncidentCause;

/* One consumer thread of a pod. A member whose own log is not there is known by its member id, and so is a
 * new member after each expulsion. */
typedef struct IncidentMember {
    const char *name;
    int pod; /* in the evidence */
    const char *client_id;
    const char *instance_id;
    Release client; /* all zeros if not even its family is known; its family's default unless it is logged */
    bool is_release_logged;
    FrameworkKind framework;
    const Clue *config; /* its last block of settings (clue_setting), or NULL */
    /* These two are NEVER unless its own log or the coordinator's gives them. */
    Micros session_timeout;
    Micros poll_interval; /* which is its rebalance timeout */
    int follows;          /* for one known only by its id: the member that it may well have been before */
    int last_life;
    int consumer; /* its number in the trace; none if it did not run between `start` and `end` */
} IncidentMember;

typedef enum LifeEnd {
    LIFE_GOES_ON, /* as far as the logs show */
    LIFE_CLOSED,
    LIFE_DIED,
    LIFE_OUT_OF_SIGHT, /* its member id is gone, and the process may or may not be */
} LifeEnd;

/* One run of a member's consumer, from its start to its close or death. */
typedef struct MemberLife {
    int member;
    int next;
    Micros from;
    Micros until;     /* NEVER while it goes on */
    bool was_running; /* it began before the logs, and `from` is only its first line */
    LifeEnd end;
    bool logs_joins;     /* its own log shows the generations that it joined */
    const Clue *closing; /* the first line of its close, or NULL */
    GPtrArray *clues;    /* its own and the coordinator's about it, in order of time */
} MemberLife;

/* A rebalance, or under the consumer protocol an epoch. */
typedef struct IncidentRound {
    Micros began;
    Micros joined; /* NEVER if its join phase does not end in the logs */
    Micros stable; /* NEVER if that is not logged */
    int generation;
    int members;        /* 0 if it left the group empty */
    bool is_size_exact; /* otherwise there were at least as many */
    bool is_kip848;
    bool is_inferred; /* no coordinator's log has it */
    const char *protocol;
    int leader; /* a life */

    /* Why it began, and what it last waited for. */
    TraceCause cause;
    JoinReason reason;
    Motive motive;
    int trigger; /* a life */
    bool is_trigger_inferred;
    bool is_explained;
    TraceCause end_cause;
    int awaited; /* a life */
    const Clue *opening;
    const Clue *stimulus; /* the trigger's own line, or NULL */
    const Clue *closing;
} IncidentRound;

typedef enum LoggedFault {
    FAULT_POLL_TIMEOUT,
    FAULT_LEFT_UNSAID,  /* it left without closing, and came back */
    FAULT_LATE_AT_WORK, /* it was late for a rebalance while its heartbeats went on */
    FAULT_GC_PAUSE,
    FAULT_FROZE,
    FAULT_DIED,      /* its runtime says so */
    FAULT_RESTARTED, /* it started again without having closed */
    FAULT_VANISHED,  /* its log ends, its session expired, and it was replaced or stayed away for long */

    /* A session expired, and the logs cannot tell why. */
    FAULT_UNHEARD,        /* the process ran meanwhile */
    FAULT_BUSY_OR_FROZEN, /* in a client whose handlers can stop its heartbeats */
    FAULT_FROZEN_OR_CUT,
    FAULT_NEVER_BACK,
    FAULT_UNSEEN, /* its own log is not there */

    FAULT_COORDINATOR_MOVED,
    FAULT_COORDINATOR_AWAY,
    FAULT_TOPICS_CHANGED,
    FAULT_TOPICS_GREW, /* no line says so, but more partitions were assigned */
    FAULT_FENCED,
    FAULT_TAKING_TURNS, /* two pods keep taking one static id from each other, and neither logs an error */
    FAULT_DOUBLED,
    FAULT_STOPPED, /* it closed without leaving, as a static member does, and was not back within its session
                    */

    /* The cause is unknown. */
    FAULT_LATE,      /* for a rebalance, and it may not have been running */
    FAULT_LOG_ENDS,  /* the group went on without it */
    FAULT_FORGOTTEN, /* the coordinator did not know it, and logs no removal */
    FAULT_CHURN,     /* a static id keeps changing hands, and only the coordinator's log is there */
    FAULT_FATAL,
    FAULT_UNEXPLAINED, /* a rebalance */
    FAULT_TOO_QUIET,   /* no log would show a rebalance */
    LOGGED_FAULT_COUNT,
} LoggedFault;

enum { MOST_CITED = 4 };

typedef struct IncidentFault {
    LoggedFault kind;
    int life;    /* whom it befell; none for the coordinator or a topic */
    int other;   /* the life that shared its static id or its partition */
    Micros seen; /* when it first showed */
    /* When it began and ended, as well as can be worked out. `at` is `seen` where nothing earlier is known,
     * and `until` is NEVER where no end is. */
    Micros at;
    Micros until;
    Micros removed; /* when the member lost its place, or NEVER */
    Micros timeout; /* that ran out; NEVER if it is not logged */
    const LogMoment
        *suspect;       /* for a member without a log: the last line of the one pod that fell silent then */
    bool may_be_freeze; /* it polled again as soon as it logged its poll timeout, as a process does that wakes
                         */
    bool was_retrying;  /* its framework was retrying a failed record */
    int round;
    NamedPartition partition;
    KafkaError error;
    const Clue *cited[MOST_CITED]; /* in order of time, and then NULLs */
} IncidentFault;

/* Its sizes are those that assignments show, and so may be too small where a member's log is missing. */
typedef struct IncidentTopic {
    const char *name;
    int partitions; /* 0 if only its name is logged */
    int partitions_at_start;
    Micros grew_at; /* NEVER if it did not grow */
} IncidentTopic;

/* What an episode of the result was made from. */
typedef struct EpisodeSource {
    int round;
    const Clue *clue;
} EpisodeSource;

typedef struct GroupIncident {
    const LogEvidence *evidence;
    const char *name; /* NULL if the logs do not show it */
    GPtrArray *clues; /* in order of time */
    Micros start;     /* of its logs, or of the stretch that was asked for */
    Micros end;

    IncidentCause cause;
    GArray *faults; /* of IncidentFault: those between `start` and `end`, in the order in which they showed */
    /* These are NOT_LOGGED where the logs cannot give them. */
    int rebalances;
    int session_expiries;
    int poll_timeouts;

    /* These cover all of the logs. */
    GArray *members;     /* of IncidentMember */
    GArray *lives;       /* of MemberLife */
    GArray *rounds;      /* of IncidentRound, in order of time */
    GArray *topics;      /* of IncidentTopic, in order of name */
    GPtrArray *timeouts; /* a Clue for each poll timeout */

    bool is_kip848;
    bool has_coordinator_log;
    bool has_all_holdings;     /* every member's log shows its partitions */
    Release broker;            /* all zeros unless it is logged */
    const Clue *broker_config; /* a broker's block of settings, or NULL */

    GArray *events;    /* of TraceEvent, as the observer took them */
    RunResult *result; /* it has a timeline if that was asked for */
    GArray *sources;   /* of EpisodeSource, for each of the result's episodes */
} GroupIncident;

/* An incident with nothing worked out yet. It keeps a reference to `clues`. */
GroupIncident *incident_new(const LogEvidence *evidence, const char *name, GPtrArray *clues);
void incident_free(void *data);

/* The word for it in JSON, such as "slow-processing". */
const char *incident_cause_name(IncidentCause cause);

IncidentCause fault_cause(LoggedFault kind);

/* Whether no line says so outright. */
bool fault_is_inferred(LoggedFault kind);

/* The first fault of the incident's cause, or NULL. */
const IncidentFault *incident_root(const GroupIncident *incident);

/* Returns a new array of the names of those whom the faults of that cause befell, each once. */
GPtrArray *incident_culprits(const GroupIncident *incident);

/* The name of the pod that the fault befell, or NULL if it befell none. */
const char *fault_culprit_name(const GroupIncident *incident, const IncidentFault *fault);

/* The name of the life's pod, or else of its member. */
const char *incident_culprit_name(const GroupIncident *incident, int life);

static inline IncidentMember *incident_member(const GroupIncident *incident, int number)
{
    return &g_array_index(incident->members, IncidentMember, number);
}

static inline MemberLife *incident_life(const GroupIncident *incident, int number)
{
    return &g_array_index(incident->lives, MemberLife, number);
}

static inline IncidentMember *incident_member_of(const GroupIncident *incident, int life)
{
    return incident_member(incident, incident_life(incident, life)->member);
}

static inline IncidentRound *incident_round(const GroupIncident *incident, int number)
{
    return &g_array_index(incident->rounds, IncidentRound, number);
}

static inline IncidentFault *incident_fault(const GroupIncident *incident, guint number)
{
    return &g_array_index(incident->faults, IncidentFault, number);
}

static inline bool incident_covers(const GroupIncident *incident, Micros time)
{
    return time >= incident->start && time <= incident->end;
}

/* What the member's client logs, and what its silence means. It is all zeros for an unknown client. */
const LogVocabulary *member_vocabulary(const IncidentMember *member);

/* Whether its own log shows the partitions that it gets. */
bool life_logs_holdings(const MemberLife *life);

/* Whether a member without a log of its own left, or took its static id's place again, for no logged reason.
 * The coordinator sees the same after a poll timeout as after a close. */
bool incident_has_unseen_departure(const GroupIncident *incident);
