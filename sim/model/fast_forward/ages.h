/* The AGE of a record is the time from its arrival until its commit is stored. Under a commit after each
 * batch, a consumer's lag is the records that have arrived in the last such time.
 *
 * A skip gives every record the mean age of its sample. An autoscaler acts on the highest of its readings, so
 * each of those gets ages that are drawn with the sample's variance as well. */
#pragma once

#include "model/fast_forward/fast_forward.h"

/* Adds a batch of the window, whose commit is stored at that time. */
void ages_note_batch(FastForward *forward, const Batch *batch, Micros stored_at);

/* Whether a skip of the thread is to take its wait from its sample's ages. */
bool ages_decide_lag(const FastForward *forward);

/* The mean age, with what skipped GC pauses add. */
Micros ages_mean(const PollSample *sample);

/* The records by which a skipping thread's lag in those topics differs just now from what its commits show.
 * It is 0 on average. */
double ages_draw_lag_swing(const FastForward *forward, const TopicSet *topics);
