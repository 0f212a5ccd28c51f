/* The partitions' positions. Each starts at its committed offset, or else where auto.offset.reset says. */
#pragma once

#include "model/client/client.h"

/* Asks the known coordinator for the missing positions, unless a request is in flight or the fetcher's
 * `offsets_backoff` has not ended. */
void positions_look_up(Client *client);

/* Takes the reply to that request. It sets `fatal` if a partition has no offset and none may be chosen. */
void positions_received(Client *client, const Exchange *exchange);

/* A new commit of everything that polls have handed over, finished or not, up to the application's ceilings.
 */
Exchange *positions_commit_request(Client *client);

/* A new commit of the offsets that the application names, or of ALL_POSITIONS. */
Exchange *positions_commit_of(Client *client, OffsetList offsets);
