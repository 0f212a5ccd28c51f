/* The fetches of a client that has read everything. Each waits in vain for fetch.max.wait.ms and is sent
 * again, so a rest (rest.h) can work out where they stand. */
#pragma once

#include "model/client/client.h"

/* Until when every fetch is sent only to come back empty. It is in the past for a client that is not idle. */
Micros idle_fetches_last_until(const Client *client);

/* Replaces each fetch that has come back by the one that is now in flight. Each is sent again `delay` after
 * its answer, and takes `latency` each way. */
void idle_fetches_advance(Client *client, Micros latency, Micros delay);
