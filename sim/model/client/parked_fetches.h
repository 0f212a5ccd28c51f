/* A fetch that finds no records is parked at its broker, which serves one request of a connection at a time.
 * Whatever the client sends on that connection meanwhile has to wait. These work out for how long. */
#pragma once

#include "model/client/client.h"

/* When the broker answers the fetch that it has from this client. It is in the past if it has none. In a skip
 * or a rest, it is of the fetch that would be there. */
Micros parked_fetch_ends(const Client *client, int broker);

/* The same for a client that has read everything, whatever it has in flight. */
Micros parked_fetch_would_end(const Client *client, int broker);

/* When the last of `count` requests is answered, if each is sent from `time` on, once the one before has been
 * answered. The client fetches again at once, so each waits for another fetch. */
Micros parked_fetches_let_through(const Client *client, int broker, Micros time, int count);
