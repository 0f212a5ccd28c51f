/* The coordinator's side of a rest (model/client/rest.h).
 *
 * A resting member sends nothing, and its session is held open. That is sound only while each heartbeat would
 * be told that all is well and each commit would be stored, so the group wakes the member before any change
 * that could alter an answer. */
#pragma once

#include "model/broker/group.h"

typedef struct RestingMember {
    /* The client fills in these. */
    void (*settle)(void *context); /* brings the commits that it has left out up to now */
    void (*wake)(void *context);   /* ends the rest, by resting_end */
    void *context;
    uint64_t rank; /* members whose heartbeats are in step send them in this order */

    /* resting_find fills in these. */
    Timer *session;
    Micros session_timeout;
    Micros *renewed_at; /* this and the next are fields of the member */
    bool *is_resting;
    PartitionList *assignment; /* that a heartbeat is answered with; NULL under the classic protocol */
    Micros steady_until;       /* from then on a heartbeat may set something off by itself */

    GList place;
} RestingMember;

/* Whether the group is stable, and has this member on a sound connection with nothing unanswered. */
bool resting_find(Group *group, Identity identity, const Connection *connection, RestingMember *resting);

/* To be called just after resting_find. `resting` stays in place until resting_end. */
void resting_begin(Group *group, RestingMember *resting);

/* The session runs again, from when it was last renewed. */
void resting_end(Group *group, RestingMember *resting);

void resting_settle_all(Group *group);

/* Wakes them by rank, since timers that are due together fire in the order in which they were set. */
void resting_wake_all(Group *group);

static inline void resting_renew_session(RestingMember *resting, Micros at)
{
    *resting->renewed_at = MAX(*resting->renewed_at, at);
}
