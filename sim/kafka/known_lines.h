/* The lines that clients and brokers log about a group, and what each shows. A client family lists its own in
 * its ClientLog.
 *
 * A line is written as a template: its own words, with a name in braces for each part that varies. It may
 * stand anywhere in a message, and needs a run of at least eight plain characters by which it is found. Only
 * the named parts are ever taken from a log, and each takes only the characters of its kind.
 *
 *   {group} {client} {instance}   the ids of the group, the client and the static member
 *   {member} {members}            a member id; a list of them, for each of which the line holds
 *   {generation} {count}          a generation or an epoch; the number of members
 *   {session} {interval}          the session timeout, and the poll interval or rebalance timeout, in ms
 *   {elapsed}                     how long something took, or by how much it was late, in ms
 *   {protocol} {word}             an assignor's name on the wire; any other one word, such as a version
 *   {topics} {partitions}         a list of topics; one of partitions, as the vocabulary writes them
 *   {*} {=}                       any text; what stands between a key and its value in any layout */
#pragma once

#include "kafka/framework_release.h"
#include "kafka/protocol.h"

typedef enum ClueKind {
    CLUE_NONE, /* the line is known, and shows nothing */

    /* What a process logs as it starts. */
    CLUE_VERSION,
    CLUE_CONFIG,       /* the settings of a consumer or a broker follow */
    CLUE_OTHER_CONFIG, /* those of something else follow */
    CLUE_SETTING,

    /* What a client logs. */
    CLUE_STARTED,
    CLUE_SUBSCRIBED, /* a running consumer may do that again */
    CLUE_COORDINATOR_FOUND,
    CLUE_COORDINATOR_LOST,    /* with the error, if the line says why */
    CLUE_COORDINATOR_REFUSES, /* a broker has answered that it does not have the group */
    CLUE_COORDINATOR_DOWN,    /* no connection to it can be made */
    CLUE_SESSION_LAPSED,      /* by the client's own clock */
    CLUE_HEARD,               /* of a rebalance that another set off */
    CLUE_WILL_REJOIN,         /* for the line's motive */
    CLUE_JOINING,
    CLUE_JOINED,
    CLUE_NAMED,    /* it shows only the member's id */
    CLUE_EPOCH,    /* under the consumer protocol, the member has reached that epoch */
    CLUE_PLAN,     /* the leader's assignment, which shows what partitions there are */
    CLUE_ASSIGNED, /* these come on top of what it holds */
    CLUE_HOLDS,    /* these are all that it holds */
    CLUE_REVOKED,
    CLUE_LOST,
    CLUE_RETRYING, /* a record has failed, and is tried again */
    CLUE_POLL_TIMEOUT,
    CLUE_POLLS_AGAIN, /* {elapsed} after its poll timeout fell due */
    CLUE_EXPELLED,    /* it has learnt that it is no member */
    CLUE_COMMIT_FAILED,
    CLUE_FENCED,
    CLUE_FATAL,
    CLUE_LEAVING,
    CLUE_CLOSED,

    /* What the runtime under a client logs. */
    CLUE_DIED,
    CLUE_GC_PAUSE,

    /* What a coordinator logs. */
    CLUE_MEMBER_NEW,
    CLUE_MEMBER_KNOWN,
    CLUE_MEMBER_REPLACED, /* {member} is the id that is replaced */
    CLUE_MEMBER_FENCED,
    CLUE_MEMBER_AWAY, /* a static member has closed, and keeps its place */
    CLUE_MEMBER_LEFT,
    CLUE_MEMBER_EXPIRED,
    CLUE_MEMBER_LATE, /* it is removed for not joining, syncing or revoking in time */
    CLUE_PREPARING,
    CLUE_STABILIZED,
    CLUE_EMPTIED,
    CLUE_SYNCED,
    CLUE_EPOCH_BUMPED,
    CLUE_TARGET_COMPUTED,
    CLUE_TOPICS_SEEN, /* it has worked out anew what topics and partitions the group reads */
    CLUE_GROUP_UNLOADED,
    CLUE_GROUP_LOADED,
} ClueKind;

static inline bool clue_is_coordinators(ClueKind kind)
{
    return kind >= CLUE_MEMBER_NEW;
}

/* Why a client joins or leaves, by its own account. A coordinator repeats that in its log (KIP-800). */
typedef enum Motive {
    MOTIVE_NONE,
    MOTIVE_CLOSING,
    MOTIVE_POLL_TIMEOUT,
    MOTIVE_SECOND_ROUND, /* of a cooperative rebalance */
    MOTIVE_TOPICS_CHANGED,
    MOTIVE_ASKED, /* the application changed its subscription, or asked for a rebalance */
} Motive;

/* What a coordinator says has set a rebalance off, or which step a late member missed. */
typedef enum LoggedTrigger {
    LOGGED_NO_TRIGGER,
    LOGGED_JOIN,
    LOGGED_REJOIN,
    LOGGED_REPLACEMENT,
    LOGGED_LEAVE,
    LOGGED_EXPIRY,
    LOGGED_LATE_JOIN,
    LOGGED_LATE_SYNC,
    LOGGED_LATE_REVOKE,
    LOGGED_FAILED_WRITE,
    LOGGED_FULL_GROUP,
} LoggedTrigger;

typedef struct KnownLine {
    ClueKind kind;
    const char *words;   /* the template */
    const char *meaning; /* a clause that says why it happens and whether it matters */
    ClueKind also;       /* a second thing that it shows */
    KafkaError error;
    Motive motive;
    LoggedTrigger trigger;
    bool is_kip848;      /* only the consumer protocol logs it */
    bool is_any_clients; /* a producer logs it too */
} KnownLine;

/* Words that give a motive, wherever they stand in a known line of a client or a coordinator. */
typedef struct MotiveWords {
    const char *words;
    Motive motive;
} MotiveWords;

/* All that one program logs. Each array ends with a row of zeros, and any but `lines` may be NULL. */
typedef struct LogVocabulary {
    const KnownLine *lines;     /* the first that matches counts */
    const char *const *details; /* templates for parts that may stand anywhere in one of those lines */
    /* Plain words, in any case, that users ask `list` about and that add nothing to a diagnosis. */
    const KnownLine *remarks;
    /* A template for what opens every line about a group, in all but very old releases. Its parts are
     * believed before any other, and it tells the program's lines from those that only quote it. */
    const char *context;
    const MotiveWords *motives;
    const char *const *marks;   /* texts that settle whose line it is, where programs use the same words */
    const char *const *foreign; /* texts that show a line to be no consumer's */
    /* A regular expression for the next item of {partitions}. Its groups are a topic and its numbers. */
    const char *partitions;
    const char *default_client_id; /* a text in the member ids of clients that do not set client.id */
    bool dumps_settings;           /* as lines of "name = value" */
    FrameworkKind framework;       /* a framework only repeats what its client logs at a lower level */

    /* What its silence means. */
    bool logs_joins;          /* whenever it logs anything below a warning */
    Version logs_close_since; /* from then on no consumer closes without a line; 0 if any may */
    bool notices_lapse;       /* while it runs, it logs a session without an answer as soon as that is over */
    bool leaves_unsaid;       /* it may leave for a poll timeout without saying so */
    bool work_stops_heartbeats; /* a handler that does not yield silences it just as a pause does */
    const char *more_logging;   /* how to make it log its rebalances, as a phrase that follows "with" */
} LogVocabulary;

extern const LogVocabulary BROKER_LINES;

/* The frameworks and the runtimes that clients run in, and then NULL. */
extern const LogVocabulary *const HOST_LINES[];

/* The meanings that several programs' lines share. */
#define MEANS_STARTED "harmless: a consumer has started"
#define MEANS_SUBSCRIBED "harmless: the consumer says what it will read"
#define MEANS_FOUND "harmless: the member knows which broker has its group"
#define MEANS_LOST_COORDINATOR "harmless if brief: the member looks its coordinator up again"
#define MEANS_REFUSED "the group has moved or is being loaded, as when a broker restarts"
#define MEANS_DOWN "the coordinator's broker is down, or out of this member's reach"
#define MEANS_LAPSED "no heartbeat was answered for a whole session, as after a pause or a network fault"
#define MEANS_HEARD "harmless in itself: another member has set a rebalance off, and this one joins again"
#define MEANS_JOINING "harmless in itself: the member asks for its place in the next generation"
#define MEANS_JOINED "harmless: the member is in the new generation"
#define MEANS_FIRST_STEP "harmless: the first step of every dynamic member's join"
#define MEANS_ASSIGNED "harmless: the member begins to read these partitions"
#define MEANS_REVOKED "harmless: the member gives partitions up for a rebalance, or as it closes"
#define MEANS_LOST "the member was out of the group, and the next owner repeats its uncommitted work"
#define MEANS_POLL_TIMEOUT "the application stayed away from poll for longer than max.poll.interval.ms"
#define MEANS_EXPELLED "the member had been expelled, or a failover forgot its join"
#define MEANS_MISSED "the member missed a rebalance, or a commit crossed one"
#define MEANS_COMMIT_FAILED "the member was out of the group or rebalancing; the next owner repeats its work"
#define MEANS_FENCED "another process has the same group.instance.id"
#define MEANS_NO_COMMON_ASSIGNOR "the member lists no assignor that the whole group has"
#define MEANS_BAD_SESSION "session.timeout.ms is outside the broker's range"
#define MEANS_LEAVING "the member leaves, which sets a rebalance off"
#define MEANS_CLOSED "harmless: the consumer has closed in good order"
#define MEANS_TOPICS_CHANGED "topics or partitions have changed, so the member asks for a rebalance"
#define MEANS_SECOND_ROUND "harmless: the second round of a cooperative rebalance"
