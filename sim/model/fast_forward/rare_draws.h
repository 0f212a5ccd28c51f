/* What is too rare for a sample to stand for, and so is always played: slow, poison and failing records, and
 * the top draws of work and of batch cost (tails.h).
 *
 * A record's work is keyed by its offset, so fast-forward finds the very records that --exact meets. Batches
 * are not counted in a skip, so a rare one comes at a random time, as often as the sample's batches would
 * bring one. */
#pragma once

#include "model/fast_forward/fast_forward.h"

/* When the consumer's next rare record arrives, or `until` if that is sooner; 0 if the loop holds one. */
Micros rare_draws_next_record(FastForward *forward, Micros until);

/* Draws the time at which a skip that begins now meets a rare batch, or NEVER. */
Micros rare_draws_next_batch(FastForward *forward);

/* Makes one of the next few batches a rare one. */
void rare_draws_owe_batch(FastForward *forward);

/* Draws from `costs` the cost of the batch that a poll has just returned, before any slowness. It is for
 * a batch cost that varies. */
Micros rare_draws_batch_cost(FastForward *forward, RandomStream *costs);
