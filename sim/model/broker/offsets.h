/* A group's committed offsets, which both protocols share: OffsetCommit, OffsetFetch, and the commits that
 * a skip leaves out. */
#pragma once

#include "model/broker/group.h"

/* A partition with a backlog starts with offset 0 committed, and any other with none. */
void offsets_init(Group *group);
void offsets_clear(Group *group);

/* These two take over a request that has reached the loaded group. */
void offsets_commit(Group *group, Exchange *exchange);
void offsets_fetch(Group *group, Exchange *exchange);

/* Takes over a commit that was admitted while its member rested, and whose write has `delay` to go. */
void offsets_resume_write(Exchange *commit, Micros delay);

/* Stores the `partitions`, `arrived_by`, `stored_at` and `gap` of a commit that has been admitted. */
void offsets_store_timed(Group *group, int consumer, const TimedCommit *commit);

/* Works out the offsets of every TimedCommit, those of resting members too, and traces them. */
void offsets_resolve(Group *group);

/* Makes the committed offsets fit to be read: it resolves timed commits, and applies those of skipping
 * members. */
void offsets_settle(Group *group);

/* The offset as last settled, or NO_OFFSET. The partition is of a topic that the group reads. */
int64_t offsets_committed(const Group *group, int partition);

/* Whether the member is current and the group is not rebalancing, so that its commits would be accepted. */
bool offsets_is_stable_member(const Group *group, Identity identity);

/* Whether the member's commits are accepted until the group next interrupts skips. */
bool offsets_accepts_commits(const Group *group, Identity identity);

/* Enters `committer`, which stays in place until offsets_end_skip. It returns false instead unless every
 * commit of this member would be accepted, without delay, until the skip is interrupted. */
bool offsets_begin_skip(Group *group, Identity identity, SkippingCommitter *committer);
void offsets_end_skip(Group *group, SkippingCommitter *committer);

/* Stores a commit that a skipping member did not send, and would have sent at `at`. `spacing` is the time
 * between such commits, or 0 if one follows each batch. The caller keeps the exchange. */
void offsets_apply_skipped(Group *group, const Exchange *commit, Micros at, Micros spacing);
