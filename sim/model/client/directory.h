/* How a client finds its way about the cluster: its metadata, and the search for its coordinator. */
#pragma once

#include "model/client/backoff.h"
#include "model/client/client.h"

/* At most one Metadata and one FindCoordinator request are in flight. */
typedef struct Directory {
    Connection *bootstrap; /* to any broker, for those two requests */
    int bootstrap_broker;
    Connection *coordinator; /* NULL while it is unknown */
    bool finding;
    bool find_has_waited; /* behind a fetch, by way of `find_backoff` */
    Backoff find_backoff;
    Leadership *leadership; /* NULL before the first metadata */
    Micros topics_as_of;    /* the time at which the topics had the sizes that the client knows */
    TopicSet subscribed; /* the topics that it names to its group; a pattern's are as it last matched them */
    int joined_topics;   /* how many of those its last JoinGroup named */
    Micros matched_at;   /* when it last matched its pattern, or NEVER */
    bool awaits_fresh_metadata;
    bool metadata_in_flight;
    Micros metadata_held_until; /* behind a fetch; NEVER unless a request is so held */
    Backoff metadata_backoff;
    Timer metadata_timer;
} Directory;

/* Sets up the directory, and sends the first Metadata request. */
void directory_init(Client *client);
void directory_clear(Client *client);

/* The network calls this when a connection breaks. `context` is the client. */
void directory_connection_reset(void *context, Connection *connection);

/* Takes the reply to a Metadata or a FindCoordinator request. */
void directory_received(Client *client, Exchange *exchange);

/* Asks for metadata as soon as the back-off allows, unless a request is in flight. */
void metadata_request(Client *client);

/* Asks for metadata without waiting for the back-off, unless a request is in flight. */
void metadata_request_now(Client *client);

/* Whether a join may go ahead as far as metadata goes. A member with a pattern needs some, and may ask for
 * fresh metadata first unless it has only just had an answer. */
bool metadata_is_fresh_for_join(Client *client);

/* Matches the client's pattern against its metadata. It does nothing without either, or if the coordinator
 * does the matching. */
void metadata_match_pattern(Client *client);

static inline bool spec_matches_own_pattern(const ConsumerSpec *spec)
{
    return spec->pattern != NULL && !spec->pattern->is_matched_by_broker;
}

/* How many partitions the topic has, by the client's metadata. */
int metadata_partitions(const Client *client, int topic);

/* Whether the coordinator is known. If it is not, this begins a search, unless one is under way or must wait
 * until `find_backoff.until`. */
bool coordinator_ensure(Client *client);

/* Takes a broker for the coordinator again, without a search. */
void coordinator_reconnect(Client *client, int broker);

/* Closes the connection to the known coordinator, and reports `why` as the error of a request of `api`. */
void coordinator_forget(Client *client, Api api, KafkaError why);
