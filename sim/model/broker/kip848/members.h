/* The members of a consumer-protocol group, and their timers. */
#pragma once

#include "model/broker/kip848/state.h"

/* The member has no subscription and no session yet. `instance_id` is NULL for a dynamic member. */
Kip848Member *kip848_member_new(Kip848Group *group, MemberId id, const char *instance_id);

/* Gives the member another id, as when a static member's new process takes its place. */
void kip848_member_rename(Kip848Member *member, MemberId id);

/* Takes in what a joining request says of the member. The group's epoch rises if the member is new or its
 * topics have changed. */
void kip848_member_update(Kip848Member *member, const Request *request, bool is_classic);

/* Takes in the topics that a later heartbeat names. The group's epoch rises if they have changed. */
void kip848_member_resubscribe(Kip848Member *member, Subscription *subscription);

/* Removes the member and traces that. The group's epoch rises, or else the group turns classic. `timeout`
 * is the one that the member missed, or 0. */
void kip848_member_fence(Kip848Member *member, TraceCause cause, Micros timeout);

/* Takes it out of the group without a word, and releases its partitions. */
void kip848_member_free(Kip848Member *member);

void kip848_reset_session(Kip848Member *member);

/* Whether group.consumer.max.size lets a member of that id join. It goes by member id, so a full group
 * refuses even a static member's successor. */
bool kip848_has_room(const Kip848Group *group, MemberId id);

/* Returns FENCED_INSTANCE_ID, UNKNOWN_MEMBER_ID or no error. `member` is NULL only for UNKNOWN_MEMBER_ID. */
KafkaError kip848_find_member(const Kip848Group *group, Identity identity, Kip848Member **member);
