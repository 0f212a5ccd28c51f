/* The commits that a skip or a sum leaves out, where they do more than store an offset.
 *
 * A coordinator writes one commit of a connection at a time, so asynchronous ones can queue up, with the
 * heartbeats behind them. A short queue is part of a sample. A long one is a fluid: it does not matter when
 * each commit joins it, as long as they all do so ahead of the next other request. So a skip or a sum then
 * sends its commits in bulk, a small part of the queue at a time. They are real requests, which take their
 * time at the coordinator, hold up heartbeats, time out and are refused like any other.
 *
 * A member that has joined a rebalance may refuse its commits itself, which makes its polls quicker. A skip
 * then stores nothing, and counts the failures.
 *
 * Each CommitFate has samples of its own, which also measure how many commits a record brings. */
#pragma once

#include "model/fast_forward/fast_forward.h"

/* Enters the fate of the thread's commits in `state`, and what follows from that for its duty. */
void commit_flow_assess(const FastForward *forward, SteadyState *state);

/* A window is about to open. */
void commit_flow_open_window(FastForward *forward);

/* Adds the commits that the thread has made since the last call to the sample of its window. */
void commit_flow_note_window(FastForward *forward);

/* A skip or a window on the thread's sample must end by then. */
Micros commit_flow_holds_until(const FastForward *forward);

/* Whether the thread's sample can stand for its commits in that state. */
bool commit_flow_may_skip(const FastForward *forward, const SteadyState *state);

/* How many commits a record brings in the thread's sample. */
double commit_flow_per_record(const FastForward *forward);

/* Sets the timer for the next bulk of a skip, or ends the skip if the queue has become short. */
void commit_flow_plan_bulk(FastForward *forward);

/* This is that timer's function. */
void commit_flow_send_bulk(void *owner);

/* How many commits the bulk of a sum may hold; 0 unless they have queued up. */
int64_t commit_flow_most_in_bulk(const FastForward *forward);

/* A sum of polls is finished. Sends the commits of all but its last, if they have queued up. */
void commit_flow_end_sum(const FastForward *forward, const Batch *batch);
