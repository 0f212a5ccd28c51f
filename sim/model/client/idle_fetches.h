/* The fetches of a client that has read everything. Each waits in vain for fetch.max.wait.ms and is sent
 * again, so a rest (rest.h) can work out where they stand. */
#pragma once

#include "model/client/client.h"

/* Until when every fetch is sent only to come back empty. It is in the past for a client that is not idle. */
Micros idle_fetches_last_until(const Client *client);

/* From one empty answer to the next, on average, over that link. A fetch that a timer sends is a little late
 * under jitter. */
Micros idle_fetches_cycle(const Client *client, const Link *link, bool by_timer);

/* The first answer from `time` on, in a cycle that has one at `known`. That may lie either side of it. */
static inline Micros idle_fetches_next_answer(Micros known, Micros cycle, Micros time)
{
    return time + ((known - time) % cycle + cycle) % cycle;
}

/* Replaces each fetch that has come back by the one that is now in flight. Under jitter the cycles that it
 * passes add up to a random drift. */
void idle_fetches_advance(Client *client, const Link *link, bool by_timer);
