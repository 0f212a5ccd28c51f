/* The Java client as a client family: the parts of its descriptor, each of which has a file here. */
#pragma once

#include "kafka/family.h"
#include "kafka/pitfalls.h"

/* What differs between its releases, and only this folder asks for. */
typedef struct JavaBehaviour {
    bool poll_has_deadline; /* poll(Duration); poll(long) waits for the group however long it takes */
    bool has_lost_callback; /* KIP-429, which also brought a callback on close */
    bool keeps_buffer_when_paused;
    bool reads_during_rebalance; /* KAFKA-8421 */
    bool skips_buffered_brokers; /* KAFKA-17182 */
    bool closes_fetch_sessions;  /* KAFKA-7109 */

    /* These are about joining a classic group. */
    bool join_has_own_timeout;
    bool join_leaves_poll_free;
    bool heartbeats_before_sync;       /* KAFKA-10134 */
    bool prepares_again_after_reset;   /* KAFKA-12983 */
    bool join_commit_is_never_awaited; /* KAFKA-14024 */
    bool join_commit_leaves_poll_free;
    bool join_commit_stops_fetching; /* KAFKA-14196 */
    bool sorts_owned_partitions;
    bool sticky_claims_carry_generation;
    bool cooperative_claims_carry_generation;
    bool subscription_carries_generation;

    /* These are about errors under the classic protocol. */
    bool commit_reports_rebalance; /* it throws RebalanceInProgressException */
    bool commit_rejection_drops_identity;
    bool ignores_outdated_errors;     /* those about an identity that it has since replaced */
    bool join_failure_drops_identity; /* KAFKA-13214 */
    bool keeps_id_on_illegal_generation;
    bool sync_rejection_drops_generation; /* KAFKA-14016 */

    /* These are about the loss of partitions under KIP-848. */
    bool loss_stops_fetching;      /* it stops at once, and not only with the lost callback */
    bool auto_commits_before_loss; /* it commits in the poll that runs the lost callback */

    /* Under KIP-848 an empty answer does not make a poll fetch again (KAFKA-19259, KAFKA-20780). */
    bool sleeps_through_empty_fetch;
    bool any_answer_ends_turn; /* of a poll's wait; without partitions a turn is retry.backoff.ms at most */
    bool only_poll_begins_revocation;
} JavaBehaviour;

JavaBehaviour java_behaviour(Release release);

extern const ClientFamily JAVA_FAMILY;
extern const AssignorTable JAVA_ASSIGNORS;
extern const SettingTable JAVA_SETTINGS;
extern const BehaviourSpan JAVA_BEHAVIOURS[];
extern const BehaviourSpan JAVA_OWN_BEHAVIOURS[];
extern const ClientLog JAVA_LOG;
extern const ClientPitfalls JAVA_PITFALLS;
extern const struct EntryRules JAVA_ENTRY_RULES;
extern const struct Driver JAVA_DRIVER;
