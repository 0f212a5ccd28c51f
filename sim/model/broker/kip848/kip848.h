/* The coordinator of the consumer protocol (KIP-848), after Kafka's GroupMetadataManager. There is no leader
 * and no barrier: each member moves towards its target during its own heartbeats. All of its state is in the
 * log. */
#pragma once

#include "model/broker/classic/classic.h"

typedef enum Kip848State { MEMBER_SETTLED, MEMBER_UNREVOKED, MEMBER_UNRELEASED } Kip848State;

typedef struct Kip848Member {
    struct Kip848Group *group;
    RosterEntry facts; /* its `assignment` is sorted, and is what the member may have now */
    GList place;
    bool is_classic;
    bool is_away; /* a static member that has left for now */
    int wish;     /* ServerAssignor */
    Kip848State state;
    int epoch;
    int previous_epoch;
    int counted_in; /* the last target that it was counted as reconciled to */
    PartitionList *target;
    PartitionList *revoking;
    Timer session;
    Timer deadline; /* to revoke; for a classic member, to join or to sync */
} Kip848Member;

typedef struct GroupPartitionHold {
    const Kip848Member *holder; /* has it, or has yet to revoke it */
    int since_epoch;
} GroupPartitionHold;

typedef struct Kip848Group {
    Group *group;
    Engine *engine;
    const ClusterSpec *spec;
    bool active; /* otherwise the group is classic */
    int epoch;
    int target_epoch;
    Trigger trigger; /* of the first rise since the target */
    Micros next_target_at;
    Micros next_growth_at; /* of any topic that the group reads */
    int reconciled;        /* members that are settled at the target's epoch */
    GQueue members;
    int classic_members;
    GHashTable *by_id;
    GHashTable *by_instance;
    GroupPartitionHold *holds; /* by the group's group partition */
} Kip848Group;

/* members.c */
void kip848_init(Kip848Group *group, Group *host);
void kip848_clear(Kip848Group *group);
void kip848_unload(Kip848Group *group);
void kip848_load(Kip848Group *group);
Kip848Member *kip848_member_new(Kip848Group *group, MemberId id, const char *instance_id);
void kip848_member_rename(Kip848Member *member, MemberId id);
void kip848_member_free(Kip848Member *member);
void kip848_member_fence(Kip848Member *member, TraceCause cause, Micros timeout);
void kip848_reset_session(Kip848Member *member);
bool kip848_has_room(const Kip848Group *group, MemberId id);
KafkaError kip848_find_member(const Kip848Group *group, Identity identity, Kip848Member **member);

/* Takes in what a joining request says of the member, and raises the group's epoch if that calls for it. */
void kip848_member_update(Kip848Member *member, const Request *request, bool is_classic);

/* targets.c */
void kip848_raise_epoch(Kip848Group *group, Trigger trigger);
GroupPartitionHold *kip848_hold(const Kip848Group *group, int partition);

/* Takes over both lists. */
void kip848_set_assignment(Kip848Member *member, PartitionList *assigned, PartitionList *revoking, int epoch);
bool kip848_is_reconciled(const Kip848Member *member);
bool kip848_waits_for_others(const Kip848Member *member);

/* Computes the target if that is due, and moves the member towards it. `owned` is by its own word. */
void kip848_reconcile(Kip848Member *member, const PartitionList *owned);

/* requests.c */
void kip848_heartbeat(Kip848Group *group, Exchange *exchange);
KafkaError kip848_admit_commit(Kip848Group *group, const Exchange *commit);
bool kip848_is_settled_member(const Kip848Group *group, Identity identity);

/* Sends the reply once what the request changed is in the log. */
void kip848_reply_after_write(const Kip848Group *group, Exchange *exchange);

/* migration.c */
KafkaError migration_upgrade(Kip848Group *group);

/* After a member went or was replaced. Returns whether the group is classic again. */
bool migration_downgrade_if_due(Kip848Group *group, const Trigger *rebalance);

/* JoinGroup, SyncGroup, Heartbeat and LeaveGroup of classic members. */
void migration_serve_classic(Kip848Group *group, Exchange *exchange);
