/* The members of a classic group: their ids, their parked requests, their leader and their vote. Nothing
 * here starts a rebalance. */
#pragma once

#include "model/broker/classic/state.h"

/* Takes over the references in `facts`. The member starts as a pending id. */
ClassicMember *classic_member_new(ClassicGroup *group, RosterEntry facts);

/* Gives it a new id, whose text is `prefix`, a hyphen and a random part. Any id that it had is forgotten. */
void classic_member_issue_id(ClassicMember *member, const char *prefix);

/* Makes a member of a pending id. The first member leads, and goes on leading for as long as it stays. */
void classic_member_admit(ClassicMember *member, Subscription *subscription);

/* Adds a member that was in the log, or in a consumer-protocol group, with a fresh session. It takes its
 * own references. */
ClassicMember *classic_member_restore(ClassicGroup *group, const RosterEntry *entry,
                                      Subscription *subscription);

void classic_member_resubscribe(ClassicMember *member, Subscription *subscription);
void classic_reset_session(ClassicMember *member);

/* Takes over the request. One that was parked before is answered with REBALANCE_IN_PROGRESS. */
void classic_member_park_join(ClassicMember *member, Exchange *exchange);

/* Hands the parked join to the caller, or returns NULL if there is none. */
Exchange *classic_member_unpark_join(ClassicMember *member);

/* Fills in the reply to a join, and leaves it to the caller to send. */
void classic_fill_join_reply(const ClassicMember *member, Exchange *exchange, bool as_leader);

/* Sends the reply to a sync, with the assignment unless there is an error, and renews the session. */
void classic_answer_sync(ClassicMember *member, Exchange *exchange, KafkaError error);

/* Answers the member's parked requests with that error. */
void classic_member_turn_away(ClassicMember *member, KafkaError error);

/* Traces the removal, turns the member away, frees it, and finds another leader if it led. The caller
 * rebalances. */
void classic_member_remove(ClassicMember *member, TraceCause cause, Micros timeout);

/* Takes it out of the group without a word. */
void classic_member_free(ClassicMember *member);

/* Returns FENCED_INSTANCE_ID, UNKNOWN_MEMBER_ID or no error. `member` is set whenever the id or the
 * instance id is known, so also for a pending id and for a fenced request. */
KafkaError classic_find_member(const ClassicGroup *group, Identity identity, ClassicMember **member);

/* Finds the member with classic_find_member, and returns ILLEGAL_GENERATION if it names another
 * generation. */
KafkaError classic_find_current_member(const ClassicGroup *group, Identity identity, ClassicMember **member);

/* The first member in hash order, among those with a parked join if `joined_only`. It is NULL if there is
 * none. */
ClassicMember *classic_choose_leader(const ClassicGroup *group, bool joined_only);

/* Whether every member lists one and the same of these assignors (GroupMetadata.supportsProtocols). */
bool classic_shares_an_assignor(const ClassicGroup *group, const AssignorList *assignors);

/* The assignor that the members choose. The group is not empty. */
Assignor classic_vote(const ClassicGroup *group);

/* A new array of RosterEntry, oldest member first. */
GArray *classic_roster(const ClassicGroup *group);

/* Writes the group as it stands to the offsets log, from which a new coordinator would load it. */
void classic_store(ClassicGroup *group);
