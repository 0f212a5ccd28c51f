/* When a loop commits. A framework's loop starts from what the entry's commit mode asks, and says in its
 * LoopShape what it makes of that. */
#pragma once

#include "scenario/consumer_spec.h"

typedef struct CommitPolicy {
    bool before_batch; /* the loop commits each batch before it processes it */
    bool after_batch;  /* the loop commits after each batch that is not empty */
    bool after_record; /* the loop commits after each record */
    bool waits;        /* the loop waits for the coordinator's answer */

    /* A framework may commit only now and then, by either of these or by both. Each is 0 if it does not. */
    int64_t records_apart;
    Micros time_apart;

    bool is_always_played; /* no skip stands for a commit, so each ends before the loop's next duty */
} CommitPolicy;

static inline CommitPolicy commit_policy_of(const ConsumerSpec *spec)
{
    static const CommitPolicy policies[] = {[COMMIT_AUTO] = {0},
                                            [COMMIT_SYNC] = {.after_batch = true, .waits = true},
                                            [COMMIT_ASYNC] = {.after_batch = true},
                                            [COMMIT_RECORD] = {.after_record = true, .waits = true}};
    if (spec->auto_commit_time == AUTO_COMMIT_BEFORE_WORK)
        return (CommitPolicy){.before_batch = true, .waits = true};
    return policies[spec->commit];
}

/* Whether the client commits by itself what the loop has stored, which is only what it has finished. */
static inline bool auto_commit_follows_work(const ConsumerSpec *spec)
{
    return spec->commit == COMMIT_AUTO && !spec->settings.auto_offset_store;
}

/* Whether the client commits by its clock whatever polls have returned, finished or not. */
static inline bool auto_commit_follows_polls(const ConsumerSpec *spec)
{
    return spec->settings.auto_commit && spec->settings.auto_offset_store;
}
