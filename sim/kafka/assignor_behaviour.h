/* How the assignors of a leader, or of a coordinator, differ from library to library and from release to
 * release. A group agrees only on an assignor's name, and the leader then runs its own variant of it. With no
 * flag raised, they are the assignors of Kafka's first Java client. */
#pragma once

#include <stdbool.h>

typedef struct AssignorBehaviour {
    /* These say how range and round robin order the members. */
    bool orders_by_instance_id;
    bool orders_mixed_pairs_by_member_id; /* it compares a static member with a dynamic one by member id */
    bool sees_last_runs_only; /* of the roster, only the last run of static members and of dynamic ones */

    /* These say how range and round robin deal the partitions. */
    bool range_spreads_surplus;      /* the longer blocks are spread out, and end with the last member */
    bool round_robin_restarts;       /* each topic begins again at its first subscriber */
    bool round_robin_sorts_as_text;  /* it deals in the order of "topic-partition", so 10 precedes 2 */
    bool round_robin_throws_on_skip; /* it fails when it meets a member that does not subscribe */

    /* These say which claims a sticky assignor believes. A claim is a member's word that it had a partition.
     */
    bool hears_no_claims;               /* it is cooperative, but not sticky */
    bool hears_in_roster_order;         /* and not in that of a Java hash table */
    bool compares_claims;               /* KIP-341; without it a stale claim is kept (KAFKA-7026) */
    bool ignores_older_generations;     /* it drops all claims of a member that is behind (KAFKA-14639) */
    bool voids_double_claims;           /* KAFKA-12984 */
    bool spends_user_data;              /* reading it to compare subscriptions leaves nothing to read again */
    bool paths_share_claims;            /* equal and unequal subscriptions have their claims read alike */
    bool reads_subscription_generation; /* KIP-792 */
    bool reads_user_data_generation; /* if the subscription has none; Java does so with voids_double_claims */
    bool loser_of_claim_stays_rival; /* the next claim is weighed against the loser's, not the winner's */
    bool tied_claims_are_void;       /* two claims of one generation, even an old one, void all others too */
    bool moves_from_last_claimant;   /* it takes the last claimant for the holder, whichever claim won */

    /* These say how a sticky assignor evens out the members' lists. */
    bool has_equal_subscription_path; /* KAFKA-9987 */
    bool finds_best_balance;          /* it passes partitions along chains of members, and moves the fewest */
    bool moves_unclaimed_first;
    bool gap_of_one_is_balanced;
    bool counts_upper_quota_places;
    bool trims_by_partition_number; /* KAFKA-16277 */
    bool sorts_partitions;          /* it takes partitions in order, and not by their hashes */
    bool shuffles_partitions;       /* it takes them in the order of a Go map, which is random */
    bool peels_lists_from_back;     /* a member gives up the partitions that it lists last */
    bool undoes_moves_in_pairs; /* where it undoes an earlier move, the overloaded member is relieved too */
    bool undoes_only_direct_moves;    /* it forgets who had a partition before its present holder */
    bool deals_from_last_partition;   /* once a claim stands, it deals the free partitions backwards */
    bool balance_check_skips_members; /* so it can stop before the lists are even */
    bool group_size_counts_as_full;   /* that check passes over a list as long as the group is large */

    /* These say what a cooperative leader does with the result. */
    bool checks_cooperative_result; /* the leader throws on stale claims (KAFKA-13406) */
    bool last_claimant_owns;        /* whatever its generation; a partition is held back from any other */
    bool returns_unknown_claims;    /* an owner keeps a partition that is newer than the leader's metadata */

    bool extras_go_to_first_members; /* uniform gives the surplus to the first members, whoever has it now */
} AssignorBehaviour;
