/* What differs between releases, by name. The flags here are those that shared code asks for. What only a
 * driver needs is in a struct of its family's folder, and tables of spans say which versions have each flag.
 */
#pragma once

#include "kafka/assignor_behaviour.h"
#include "kafka/release.h"

#include <stddef.h>

typedef struct ClientBehaviour {
    AssignorBehaviour assignor;

    /* These say how it keeps its place in the group. */
    bool has_heartbeat_thread;        /* heartbeats go on between polls (KIP-62) */
    bool has_no_poll_timeout;         /* it never leaves for being slow, even if its heartbeats go on */
    bool has_consumer_protocol;       /* KIP-848, past its early access */
    bool joins_in_two_steps;          /* KIP-394 */
    bool can_skip_assignment;         /* KIP-814 */
    bool client_id_names_group;       /* the id that it makes up for itself has the group's name in it */
    bool request_timeout_bounds_join; /* a join fails after request.timeout.ms, like any other request */
    bool retries_refused_join;        /* it only reports a refusal by the coordinator, which is not fatal */
    bool expires_own_session;         /* it gives up its id when no heartbeat is answered for a session */
    bool unsubscribes_on_close;       /* a static member leaves on close too */

    /* These say how it reads and commits. */
    bool fetch_limit_is_hard;          /* a record larger than the limit can never be read (before KIP-74) */
    bool fetches_each_partition_apart; /* over a connection of its own */
    bool fetches_in_background;      /* it fills a queue of limited size, and a poll waits for a full batch */
    bool auto_commits_outside_poll;  /* a timer commits what polls have handed over, finished or not */
    bool has_topic_refresh_interval; /* that interval, and not metadata.max.age.ms, finds new partitions */

    /* These say how it subscribes by pattern. */
    bool patterns_match_prefix;          /* its own matching does not need the whole name */
    bool patterns_match_anywhere;        /* nor even its start */
    bool refreshes_before_pattern_join;  /* so that one new topic makes one rebalance (KAFKA-7126) */
    bool leaves_patterns_to_coordinator; /* under the consumer protocol it cannot match them itself */
} ClientBehaviour;

typedef struct BrokerBehaviour {
    AssignorBehaviour assignor;
    bool has_rebalance_timeout; /* KIP-62 */
    bool keeps_empty_groups;
    bool fetch_limit_is_hard;       /* before KIP-74 */
    bool limits_first_join;         /* KAFKA-7610 */
    bool requires_member_id;        /* KIP-394 */
    bool has_static_members;        /* KIP-345 */
    bool static_swap_restarts_sync; /* KAFKA-9801 */
    bool size_counts_parked_joins;
    bool accepts_heartbeat_before_sync; /* KAFKA-10134 */
    bool stores_static_swap;            /* KAFKA-10284 */
    bool expires_sync;                  /* KAFKA-12890 */
    bool can_skip_assignment;           /* KIP-814 */
    bool has_consumer_protocol;         /* KIP-848 */
    bool lets_known_member_rejoin;      /* it may join again with epoch 0 (KAFKA-19233) */
    bool accepts_older_epochs;          /* KIP-1251 */
    bool can_bar_classic_members;       /* with migration disabled, a KIP-848 group refuses them */
    bool classic_members_await_target;  /* in a mixed group, a raised epoch alone does not call them in */
    bool fences_periodically;           /* the controller looks for lapsed brokers only now and then */
} BrokerBehaviour;

/* A behaviour holds from one version up to, but not including, another. It may have several spans. A table of
 * spans ends with a row of zeros. */
typedef struct BehaviourSpan {
    size_t flag; /* the offset of its bool in a struct of flags */
    Version from;
    Version until;
    int binding; /* the only binding that has it; 0 if the library itself has it, and so every binding */
} BehaviourSpan;

#define CLIENT_FLAG(name) offsetof(ClientBehaviour, name)
#define FROM(major, minor, patch) .from = VERSION(major, minor, patch), .until = VERSION_UNENDING
#define BEFORE(major, minor, patch) .until = VERSION(major, minor, patch)

/* Raises those of `flags`, a zeroed struct, whose spans cover `release`. */
void behaviour_raise_flags(const BehaviourSpan *spans, Release release, void *flags);

/* No flag is raised for a release that is none, or is the brokers'. */
ClientBehaviour behaviour_of_client(Release release);
BrokerBehaviour behaviour_of_broker(Release release);

/* Whether two releases of one family, or of the brokers, differ in no behaviour, the family's own included.
 */
bool behaviour_is_alike(Release one, Release other);

/* The first release of the same family and binding that has the consumer protocol. It is none if none has. */
Release behaviour_first_with_consumer_protocol(Release release);
