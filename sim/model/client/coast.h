/* What fast-forwarding needs of a client. A coasting client sits in a poll that returns nothing and fetches
 * nothing, while the application moves its positions. Heartbeats, auto-commits and joins go on as ever. */
#pragma once

#include "model/client/client.h"

/* Whether records flow undisturbed from every partition, and would go on doing so until the next interrupt.
 */
bool client_can_coast(const Client *client);

/* Just before client_poll. False if the coordinator would not take the commits that are left out. */
bool client_coast(Client *client);

/* The poll goes on, fetching from the present positions. */
void client_stop_coasting(Client *client);

int client_partition_count(const Client *client);
int client_broker_count(const Client *client);
PartitionOffset client_position(const Client *client, int index);
void client_move_position(Client *client, int index, int64_t offset);

/* Applies the last of the per-batch commits that coasting left out. */
void client_settle_commits(Client *client);

/* Until then a poll has nothing to do but return records. It may be in the past. */
Micros client_quiet_until(const Client *client);

/* What a commitSync takes when all is well. */
Micros client_commit_round_trip(const Client *client);
