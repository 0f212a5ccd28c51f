/* What a member of any family knows of its place in the group, what it says when it joins or leaves, and the
 * assignment that it makes as leader. The driver decides when each of these happens. */
#pragma once

#include "model/client/client.h"

typedef struct Membership {
    Identity identity;
    JoinReason reason; /* for the next join */

    /* These are of the classic protocol. */
    Assignor assignor;          /* the one that the group chose */
    GArray *roster;             /* a leader's, from the JoinGroup reply until it has assigned */
    int cooperative_generation; /* of its last cooperative assignment */

    /* These are of the consumer protocol. */
    PartitionList *reconciling;  /* the target that it works on */
    PartitionList *acknowledged; /* the last target that it has reached */
    uint64_t resets; /* a heartbeat has this as its serial, so a reply from before a reset is known */
} Membership;

typedef enum LeaveCause { LEAVE_FOR_CLOSE, LEAVE_FOR_POLL_TIMEOUT } LeaveCause;

void joining_init(Client *client);
void joining_clear(Client *client);

/* A new JoinGroup request, which takes over `subscription`. */
Exchange *joining_request(Client *client, Subscription *subscription);

/* Under the consumer protocol a client makes up its own id, and keeps it for life (KIP-1082). */
void joining_ensure_member_id(Client *client);

/* A new ConsumerGroupHeartbeat, of a member that has an id. The caller adds the partitions that it owns. */
Exchange *joining_kip848_heartbeat(Client *client, int epoch);

/* Whether a member that goes has the coordinator take it out at once. Otherwise its place is held for it
 * until its session ends. */
bool joining_gives_up_place(const Client *client, LeaveCause cause);

/* Whether it says that it goes under the consumer protocol, as a static member does even if it keeps its
 * place. */
bool joining_announces_leave(const Client *client, LeaveCause cause);

/* The epoch of the heartbeat in which it says so. */
int joining_leave_epoch(const Client *client, LeaveCause cause);

/* Gives each entry of `roster` its assignment, by the client's own metadata. It returns what the leader
 * raises if it cannot read a subscription or its assignor fails, and otherwise ERROR_NONE. */
KafkaError joining_assign(const Client *client, GArray *roster);
