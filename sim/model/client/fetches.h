/* Fetches. They carry no group identity, so an expelled member reads on.
 *
 * A log is a pure function of time, so a fetch is no message. Its answer and the time at which that arrives
 * are worked out when it is sent, and again whenever the cluster or the link changes. The driver collects the
 * answer at any time from the source's `received_at` on. */
#pragma once

#include "model/client/holdings.h"

/* Puts fetched records into the driver's buffer, and moves the holding's `buffered_end` past them. */
typedef void (*Deliver)(Client *client, Holding *holding, int64_t records);

/* Sends a fetch of the broker's holdings that are marked as requested. None may be in flight to that broker.
 */
void fetches_request(Client *client, int broker);

/* Takes the answer that has arrived from the broker. Afterwards the source's `error` says how it went. */
void fetches_collect(Client *client, int broker, Deliver deliver);

/* How many records the next poll may take, when `head` comes first and has records up to `end`. */
int64_t fetches_batch_limit(const Client *client, const Holding *head, int64_t end);

/* Works out the answers in flight again, after a change of the cluster or of the link. */
void fetches_replan(Client *client);

/* These three do the same for one source, which may be a driver's own connection to that broker. */
void fetches_request_from(Client *client, FetchSource *source, int broker);
void fetches_collect_from(Client *client, FetchSource *source, int broker, Deliver deliver);
void fetches_replan_from(Client *client, FetchSource *source, int broker);

/* Forgets the fetches in flight. */
void fetches_abandon(Client *client);

/* Whether records flow from every partition, with nothing in sight that would stop them. */
bool fetches_are_healthy(const Client *client);
