/* The state of a group under the classic protocol, as Kafka's GroupMetadata has it, and what must hold of
 * it. */
#pragma once

#include "model/broker/group.h"

/* A new member may wait this long in its first join, whatever its session timeout is (KAFKA-7610). */
#define FIRST_JOIN_LIMIT (5 * MINUTE)

typedef enum ClassicState {
    GROUP_EMPTY,
    GROUP_PREPARING,  /* PreparingRebalance: the join phase */
    GROUP_COMPLETING, /* CompletingRebalance: the leader's assignment is not yet written */
    GROUP_STABLE,
} ClassicState;

typedef struct ClassicMember {
    struct ClassicGroup *group;
    RosterEntry facts;
    GList place;
    bool is_pending;       /* it has an id but has yet to join with it (KIP-394) */
    bool is_new;           /* until its first join phase ends */
    bool owes_sync;        /* it has not sent SyncGroup in this generation */
    Exchange *parked_join; /* a request whose reply is held back, or NULL */
    Exchange *parked_sync;
    Timer session;
    Micros renewed_at; /* when its session last began */
    bool is_resting;   /* its session is held open (broker/resting.h) */
} ClassicMember;

/* What the offsets log holds, and so what survives a failover. */
typedef struct ClassicRecord {
    int generation;
    Assignor assignor;
    MemberId leader;
    GArray *roster;
} ClassicRecord;

typedef struct ClassicGroup {
    Group *group;
    Engine *engine;
    const ClusterSpec *spec;
    ClassicState state;
    int generation;
    Assignor assignor;
    ClassicMember *leader;
    GQueue members; /* oldest first */
    GQueue pending;
    GHashTable *by_id; /* members and pending ids */
    GHashTable *by_instance;
    int supporters[ASSIGNOR_COUNT]; /* how many members list each assignor */
    int parked_joins;
    int owed_syncs;

    Timer join_timer;
    bool in_initial_delay;
    bool grew_in_window; /* a member has come in the present window of the initial delay */
    Micros delay_budget; /* by how much the initial delay may still grow */
    Micros delay_window;
    Timer sync_timer;
    Timer write_timer;
    GArray *unwritten; /* the leader's assignment, while it is being written */
    bool write_fails;
    ClassicRecord record;
} ClassicGroup;

/* Makes one of the protocol's own changes of state, and asserts that it is legal. Loading and unloading
 * are not among them. */
void classic_set_state(ClassicGroup *group, ClassicState next);

/* Asserts what holds between events. Whatever changes the group calls this last. */
void classic_check(const ClassicGroup *group);

/* The body of the loop may free the member. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `member`
#define FOR_EACH_MEMBER(member, group)                                                                       \
    for (ClassicMember *member = classic_member_at((group)->members.head), *following = NULL;                \
         (member) != NULL && ((following = classic_member_at((member)->place.next)), true);                  \
         (member) = following)
// NOLINTEND(bugprone-macro-parentheses)

static inline ClassicMember *classic_member_at(const GList *place)
{
    return place != NULL ? place->data : NULL;
}
