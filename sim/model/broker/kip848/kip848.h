/* The coordinator of the consumer protocol (KIP-848), after Kafka's GroupMetadataManager. There is no leader
 * and no barrier: each member moves towards its target during its own heartbeats. All of its state is in the
 * log. */
#pragma once

#include "model/broker/classic/classic.h"

typedef enum ModernState { MEMBER_SETTLED, MEMBER_UNREVOKED, MEMBER_UNRELEASED } ModernState;

typedef struct ModernMember {
    struct ModernGroup *group;
    RosterEntry facts; /* its `assignment` is sorted, and is what the member may have now */
    GList place;
    bool is_classic;
    bool is_away; /* a static member that has left for now */
    int wish;     /* ServerAssignor */
    ModernState state;
    int epoch;
    int previous_epoch;
    int counted_in; /* the last target that it was counted as reconciled to */
    PartitionList *target;
    PartitionList *revoking;
    Timer session;
    Timer deadline; /* to revoke; for a classic member, to join or to sync */
} ModernMember;

typedef struct LaneHold {
    const ModernMember *holder; /* has it, or has yet to revoke it */
    int since_epoch;
} LaneHold;

typedef struct ModernGroup {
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
    LaneHold *holds; /* by the group's lane */
} ModernGroup;

/* modern_members.c */
void modern_init(ModernGroup *group, Group *host);
void modern_clear(ModernGroup *group);
void modern_unload(ModernGroup *group);
void modern_load(ModernGroup *group);
ModernMember *modern_member_new(ModernGroup *group, MemberId id, const char *instance_id);
void modern_member_rename(ModernMember *member, MemberId id);
void modern_member_free(ModernMember *member);
void modern_member_fence(ModernMember *member, TraceCause cause, Micros timeout);
void modern_reset_session(ModernMember *member);
bool modern_has_room(const ModernGroup *group, MemberId id);
KafkaError modern_find_member(const ModernGroup *group, Identity identity, ModernMember **member);

/* Takes in what a joining request says of the member, and raises the group's epoch if that calls for it. */
void modern_member_update(ModernMember *member, const Request *request, bool is_classic);

/* modern_targets.c */
void modern_raise_epoch(ModernGroup *group, Trigger trigger);
LaneHold *modern_hold(const ModernGroup *group, int partition);

/* Takes over both lists. */
void modern_set_assignment(ModernMember *member, PartitionList *assigned, PartitionList *revoking, int epoch);
bool modern_is_reconciled(const ModernMember *member);
bool modern_waits_for_others(const ModernMember *member);

/* Computes the target if that is due, and moves the member towards it. `owned` is by its own word. */
void modern_reconcile(ModernMember *member, const PartitionList *owned);

/* modern_requests.c */
void modern_heartbeat(ModernGroup *group, Exchange *exchange);
KafkaError modern_admit_commit(ModernGroup *group, const Exchange *commit);
bool modern_is_settled_member(const ModernGroup *group, Identity identity);

/* Sends the reply once what the request changed is in the log. */
void modern_reply_after_write(const ModernGroup *group, Exchange *exchange);

/* migration.c */
KafkaError migration_upgrade(ModernGroup *group);

/* After a member went or was replaced. Returns whether the group is classic again. */
bool migration_downgrade_if_due(ModernGroup *group, const Trigger *rebalance);

/* JoinGroup, SyncGroup, Heartbeat and LeaveGroup of classic members. */
void migration_serve_classic(ModernGroup *group, Exchange *exchange);
