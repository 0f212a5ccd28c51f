/* What `check` must know of a client family: the bugs of its releases, and the habits that make a setting
 * dangerous with it. The model never reads this; it plays these things by the family's behaviours and driver.
 */
#pragma once

#include "kafka/family.h"

/* What a bug does, which decides how `check` reports it and tries its fix. Beside each stands the sentence
 * that the bug's text completes. */
typedef enum BugEffect {
    BUG_LASTING_DOUBLE_OWNERSHIP, /* "In client RELEASE, ASSIGNOR TEXT." */
    BUG_PASSING_DOUBLE_OWNERSHIP, /* "In client RELEASE, ASSIGNOR TEXT." */
    BUG_COSTLY_REBALANCE,         /* "Client RELEASE TEXT." */
    BUG_OF_CROSSING_COMMIT,       /* "In RELEASE TEXT.", of a commit that crosses a rebalance */
} BugEffect;

/* A client as a service uses it, under the classic protocol. */
typedef struct ClientUse {
    Release release;
    const ClientSettings *settings;
    bool had_crossing_commit; /* in some run, a commit of this family failed with ILLEGAL_GENERATION */
} ClientUse;

typedef struct KnownBug {
    BugEffect effect;
    bool (*strikes)(const ClientUse *use);
    const char *text; /* what goes wrong, and the releases that mend it */
} KnownBug;

enum { MOST_CHANGES_IN_CURE = 2 };

/* Changes to settings that only this family has, or to keys of its entry. */
typedef struct Cure {
    struct {
        const char *key;
        const char *value; /* as after the sign of a --set; NULL takes the key away */
    } changes[MOST_CHANGES_IN_CURE];
    const char *remark; /* a sentence on what else it takes, or NULL */
} Cure;

/* What a habit costs in an ordinary deploy. */
typedef enum HabitCost {
    HABIT_REPEATS_RECORDS,
    HABIT_DELAYS_REJOIN, /* for as long as a fetch may wait */
    HABIT_FAILS_COMMITS, /* that the application makes; no setting ends that, so its cure is only a remark */
    /* These are costs of a crash of the coordinator's broker instead. */
    HABIT_FORGETS_ID,       /* so the group waits for the old one's session to end */
    HABIT_LOSES_PARTITIONS, /* if the failover outlasts its session */
    HABIT_RESTARTS,
    HABIT_COST_COUNT,
} HabitCost;

/* Something that the library does by design. `check` tells of it only if a drill shows its cost, and its cure
 * clearly lowers that. */
typedef struct KnownHabit {
    const char *key;  /* the setting that the finding is about */
    const char *text; /* sentences on what happens */
    Cure cure;
} KnownHabit;

/* Any member may be left 0. */
typedef struct ClientPitfalls {
    const KnownBug *bugs;       /* of each effect, the first that strikes is told; a row of zeros ends them */
    const char *ownership_cure; /* a sentence on the releases that are free of double ownership */

    /* Whether a move to the cooperative assignor should come with an upgrade. */
    bool (*has_cooperative_bugs)(Release release);

    /* A clause that says that its usual assignors are eager. With it, every eager list is tried against the
     * cooperative assignor, and not only a list that looks cooperative or sticky. */
    const char *eager_assignors;

    /* The second round of its cooperative rebalance is slow, so cooperation gains most where something holds
     * a rebalance up. */
    bool has_slow_second_round;

    /* When its heartbeats wait behind a queue of commits, it loses its partitions. Other clients drop the
     * connection, and keep them. */
    bool commit_queue_ends_session;

    bool cooperates_by_vote; /* if the group chooses the cooperative assignor, whatever else it lists */

    KnownHabit habits[HABIT_COST_COUNT];
    const char *join_timeout; /* a clause on what follows when a JoinGroup outlasts the request timeout */
    const char *silent_work;  /* a sentence on why no heartbeat is sent during some work */
    Cure early_commit_cure; /* without changes, automatic commits are switched off; its remark stands alone */
    const char *patience_key;  /* how long a handler may take before its partition's fetches are given up */
    const char *watch_switch;  /* the setting without which it never looks for new partitions */
    bool watches_in_two_steps; /* so that new partitions may wait for twice the interval */
    const char *handlers_key;  /* the setting that says how many handlers run at once */
} ClientPitfalls;

/* Never NULL, also for a family that names none. */
const ClientPitfalls *pitfalls_of(Release client);

/* The text of the first bug with that effect which strikes; NULL if none does. */
const char *pitfalls_find_bug(const ClientUse *use, BugEffect effect);
