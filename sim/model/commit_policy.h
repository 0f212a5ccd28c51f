/* What each commit mode asks of a loop. This is the one place in the model that names the modes. */
#pragma once

#include "scenario/consumer_spec.h"

typedef struct CommitPolicy {
    bool after_batch;  /* the loop commits after each batch that is not empty */
    bool after_record; /* the loop commits after each record */
    bool waits;        /* the loop waits for the coordinator's answer */
} CommitPolicy;

static inline CommitPolicy commit_policy_of(const ConsumerSpec *spec)
{
    static const CommitPolicy policies[] = {[COMMIT_AUTO] = {0},
                                            [COMMIT_SYNC] = {.after_batch = true, .waits = true},
                                            [COMMIT_ASYNC] = {.after_batch = true},
                                            [COMMIT_RECORD] = {.after_record = true, .waits = true}};
    return policies[spec->commit];
}

/* Whether the client commits by its clock what the loop has stored, which is only what it has finished. */
static inline bool auto_commit_follows_work(const ConsumerSpec *spec)
{
    return spec->settings.auto_commit && !spec->settings.auto_offset_store;
}

/* Whether the client commits by its clock whatever polls have returned, finished or not. */
static inline bool auto_commit_follows_polls(const ConsumerSpec *spec)
{
    return spec->settings.auto_commit && spec->settings.auto_offset_store;
}
