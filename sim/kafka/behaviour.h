/* What differs between releases, by name. behaviour.c says which releases have each. */
#pragma once

#include "kafka/release.h"

#include <stddef.h>

typedef struct AssignorBehaviour {
    bool orders_by_instance_id;
    bool orders_mixed_pairs_by_member_id; /* a static member and a dynamic one */
    bool compares_claims;                 /* KIP-341; without it a stale claim is kept (KAFKA-7026) */
    bool moves_unclaimed_first;
    bool has_equal_subscription_path; /* KAFKA-9987 */
    bool ignores_older_generations;   /* all claims of a member that is behind (KAFKA-14639) */
    bool voids_double_claims;         /* KAFKA-12984 */
    bool spends_user_data;            /* reading it to compare subscriptions leaves nothing to read again */
    bool paths_share_claims;
    bool reads_subscription_generation; /* KIP-792 */
    bool loser_of_claim_stays_rival;    /* the next claim is weighed against the loser's, not the winner's */
    bool gap_of_one_is_balanced;
    bool counts_upper_quota_places;
    bool trims_by_partition_number;  /* KAFKA-16277 */
    bool checks_cooperative_result;  /* and throws on stale claims (KAFKA-13406) */
    bool extras_go_to_first_members; /* under uniform, whoever has them now */
    bool sorts_partitions;           /* where Java goes by their hashes */
    bool hears_no_claims;            /* so it is cooperative, but not sticky */
} AssignorBehaviour;

typedef struct ClientBehaviour {
    AssignorBehaviour assignor;
    bool has_heartbeat_thread; /* and a poll timeout (KIP-62) */
    bool fetch_limit_is_hard;  /* a larger record can never be read (before KIP-74) */
    bool poll_has_deadline;    /* poll(Duration); poll(long) waits for the group however long it takes */
    bool join_has_own_timeout;
    bool request_timeout_bounds_join;
    bool joins_in_two_steps; /* KIP-394 */
    bool client_id_names_group;
    bool has_lost_callback; /* KIP-429, with a callback on close */
    bool keeps_buffer_when_paused;
    bool reads_during_rebalance; /* KAFKA-8421 */
    bool join_leaves_poll_free;
    bool commit_reports_rebalance; /* RebalanceInProgressException */
    bool commit_rejection_drops_identity;
    bool ignores_outdated_errors;
    bool heartbeats_before_sync;      /* KAFKA-10134 */
    bool join_failure_drops_identity; /* KAFKA-13214 */
    bool prepares_again_after_reset;  /* KAFKA-12983 */
    bool keeps_id_on_illegal_generation;
    bool sync_rejection_drops_generation; /* KAFKA-14016 */
    bool join_commit_is_never_awaited;    /* KAFKA-14024 */
    bool join_commit_leaves_poll_free;
    bool join_commit_stops_fetching; /* KAFKA-14196 */
    bool sorts_owned_partitions;
    bool sticky_claims_carry_generation;
    bool cooperative_claims_carry_generation;
    bool subscription_carries_generation;
    bool can_skip_assignment;      /* KIP-814 */
    bool skips_buffered_brokers;   /* KAFKA-17182 */
    bool has_consumer_protocol;    /* KIP-848, past its early access */
    bool loss_stops_fetching;      /* under KIP-848, at once and not only with the lost callback */
    bool auto_commits_before_loss; /* under KIP-848, in the poll that runs the lost callback */
    /* librdkafka's own */
    bool retries_refused_join; /* a refusal by the coordinator is only reported, and is not fatal */
    bool has_main_thread;      /* which sees to the group, so librdkafka's driver runs it */
    bool auto_commits_outside_poll;
    bool has_topic_refresh_interval; /* it finds new partitions by that, and not by metadata.max.age.ms */
    bool fetches_in_background; /* into a queue of limited size, from which a poll waits for a full batch */
    bool paces_second_join_step;
    bool expires_own_session;
    bool renews_session_in_rebalance; /* REBALANCE_IN_PROGRESS counts as a good reply (librdkafka issue 3450)
                                       */
    bool auto_commits_in_rebalance;
    bool revokes_before_leaving; /* after a poll timeout, under the consumer protocol */
    /* its bindings' own */
    bool always_has_callback;     /* for rebalances, whether the application gives one or not */
    bool has_callback_on_request; /* only if the application gives a handler */
    bool unsubscribes_on_close;   /* so a static member leaves as well */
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
    bool lets_known_member_rejoin;      /* with epoch 0 (KAFKA-19233) */
    bool accepts_older_epochs;          /* KIP-1251 */
    bool can_bar_classic_members;       /* from a consumer-protocol group, if migration is disabled */
    bool classic_members_await_target;  /* in a mixed group, a raised epoch alone does not call them in */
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
