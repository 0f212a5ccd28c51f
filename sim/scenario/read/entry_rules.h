/* A client family's part in reading a consumer entry: what its real client checks as it starts, and the keys
 * of an entry that only some families take. */
#pragma once

#include "scenario/json/node.h"

typedef struct EntryRules {
    /* Checks the settings against each other, completes those that follow from others, and reads the family's
     * `entry_keys`. `spec` has its release, behaviour, settings and commit mode. Until this says otherwise,
     * the application has a rebalance callback. */
    void (*read)(const Node *entry, ConsumerSpec *spec);

    /* Warns of the release's bugs that the entry could meet and the model does not play. `spec` also has its
     * topics. It may be NULL. */
    void (*warn_of_bugs)(const Node *entry, const ConsumerSpec *spec);

    /* Refuses a loop that does not go with the family. `spec` is complete but for its `loop`. It may be NULL.
     */
    void (*check_loop)(const Node *entry, const ConsumerSpec *spec);

    /* Why it has no use for "rebalance_callback", as a clause that follows its name. It may be NULL. */
    const char *without_callback_key;

    /* Under the classic protocol it ignores group.remote.assignor, and does not refuse it. */
    bool ignores_remote_assignor;

    /* It starts whatever settings of the other protocol it is given. */
    bool takes_either_protocols_settings;
} EntryRules;

/* The member of `config` that gives the setting with that name, in whichever spelling the release takes. Of
 * two it is the later. */
Node setting_node(const Node *config, Release release, const char *name);

/* A whole number as the value of a Remedy. */
Text remedy_number(int64_t number);
