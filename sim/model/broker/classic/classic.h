/* The coordinator of the classic protocol, after Kafka's GroupCoordinator. Nothing is pushed: a member hears
 * of a rebalance only in the reply to its own next request. */
#pragma once

#include "model/network.h"

typedef struct Group Group;

#define FIRST_JOIN_LIMIT (5 * MINUTE) /* KAFKA-7610 */

typedef enum ClassicState { GROUP_EMPTY, GROUP_PREPARING, GROUP_COMPLETING, GROUP_STABLE } ClassicState;

typedef struct ClassicMember {
    struct ClassicGroup *group;
    RosterEntry facts;
    GList place;
    bool is_pending; /* it has an id but has yet to join with it (KIP-394) */
    bool is_new;     /* until its first join phase ends */
    bool owes_sync;
    Exchange *parked_join;
    Exchange *parked_sync;
    Timer session;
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
    GHashTable *by_id; /* both */
    GHashTable *by_instance;
    int supporters[ASSIGNOR_COUNT];
    int parked_joins;
    int owed_syncs;

    Timer join_timer;
    bool in_initial_delay;
    bool grew_in_window;
    Micros delay_budget;
    Micros delay_window;
    Timer sync_timer;
    Timer write_timer;
    GArray *unwritten; /* the leader's roster */
    bool write_fails;
    ClassicRecord record;
} ClassicGroup;

/* store.c */
void classic_init(ClassicGroup *group, Group *host);
void classic_clear(ClassicGroup *group);
void classic_store(ClassicGroup *group);
void classic_unload(ClassicGroup *group, KafkaError for_parked_requests);
ClassicMember *classic_member_restore(ClassicGroup *group, const RosterEntry *entry,
                                      Subscription *subscription);
void classic_load(ClassicGroup *group);

/* join.c */
void classic_join(ClassicGroup *group, Exchange *exchange);

/* sync.c */
void classic_sync(ClassicGroup *group, Exchange *exchange);
void classic_await_syncs(ClassicGroup *group);
void classic_abandon_syncs(ClassicGroup *group, KafkaError error);

/* session.c */
void classic_heartbeat(ClassicGroup *group, Exchange *exchange);
void classic_leave(ClassicGroup *group, Exchange *exchange);
KafkaError classic_admit_commit(ClassicGroup *group, Identity identity);
bool classic_is_settled_member(const ClassicGroup *group, Identity identity);
void classic_reset_session(ClassicMember *member);
void classic_expire_session(void *owner);

/* rebalance.c */

/* What set a rebalance off, or let a join phase end. */
typedef struct Trigger {
    TraceCause cause;
    int consumer;
    JoinReason reason;
} Trigger;

/* Starts a rebalance, or if one is in its join phase, sees whether that can end. */
void classic_rebalance(ClassicGroup *group, Trigger trigger);
void classic_answer_join(ClassicMember *member, Exchange *exchange, bool as_leader);
Micros classic_rebalance_timeout(const ClassicGroup *group);
void classic_join_timer_fired(void *owner);

/* members.c */
ClassicMember *classic_member_new(ClassicGroup *group, RosterEntry facts);
void classic_member_issue_id(ClassicMember *member, const char *prefix);
void classic_member_admit(ClassicMember *member, Subscription *subscription);
void classic_member_resubscribe(ClassicMember *member, Subscription *subscription);
void classic_member_park_join(ClassicMember *member, Exchange *exchange);
Exchange *classic_member_unpark_join(ClassicMember *member);
void classic_member_turn_away(ClassicMember *member, KafkaError error);
void classic_member_remove(ClassicMember *member, TraceCause cause, Micros timeout);
void classic_member_free(ClassicMember *member);

/* FENCED_INSTANCE_ID or UNKNOWN_MEMBER_ID, or else the member. */
KafkaError classic_find_member(const ClassicGroup *group, Identity identity, ClassicMember **member);

/* As that, and then ILLEGAL_GENERATION. */
KafkaError classic_find_current_member(const ClassicGroup *group, Identity identity, ClassicMember **member);

/* The first in hash order, of those with a parked join if `joined_only`; NULL if there is none. */
ClassicMember *classic_choose_leader(const ClassicGroup *group, bool joined_only);
bool classic_shares_an_assignor(const ClassicGroup *group, const AssignorList *assignors);
Assignor classic_vote(const ClassicGroup *group);
GArray *classic_roster(const ClassicGroup *group);

/* The member may be freed in the body. */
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
