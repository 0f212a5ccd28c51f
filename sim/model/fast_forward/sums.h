/* The short cut for a consumer in a backlog, which plays many records or several polls as one.
 *
 * The work of many ordinary records is drawn as one sum, and they finish evenly over that time. Several full
 * polls of one partition are returned as one batch, with the time of the polls and commits that are left out
 * spread over its records. A sum ends before anything that could tell the difference: the client's next
 * heartbeat or commit, a fault, a slow or failing record, or the fetch that follows an emptied buffer. It
 * hides a long draw only where the records have waited far longer than that already.
 *
 * A client that fetches in the background gets each record as it arrives, so the partitions alternate in its
 * queue. While that queue is long it therefore HOLDS its fetches for a moment, and gets runs that can be
 * summed. */
#pragma once

#include "model/fast_forward/fast_forward.h"

LongestDraws sums_longest_draws(const Scenario *scenario, const ConsumerSpec *spec);

/* Up to which offset one sum can stand for these ordinary records; their first offset if none can. */
int64_t sums_end_of_records(const FastForward *forward, const Work *work, BatchRange range);

/* How many full polls of the `buffered` records the next batch may stand for; at least 1. */
int64_t sums_count_polls(const FastForward *forward, BatchRange buffered);

/* For a batch of so many records that stands for several polls: the time that each record bears of the polls
 * and commits that are left out. */
double sums_overhead_per_record_us(const FastForward *forward, int64_t records);

/* How long a client that has so many records queued may hold its fetches; 0 if it may not. */
Micros sums_fetch_leeway(const FastForward *forward, int64_t queued);
