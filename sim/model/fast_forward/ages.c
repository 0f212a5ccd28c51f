#include "model/fast_forward/ages.h"

#include "model/fast_forward/thread.h"

#include <math.h>

void ages_note_batch(FastForward *forward, const Batch *batch, Micros stored_at)
{
    PollSample *sample = forward_sample(forward);
    for (const BatchRange *range = batch->ranges; range < batch->ranges + batch->range_count; range++) {
        Arrivals *log = forward_log(forward, range->partition);
        const Micros first = arrivals_time(log, range->offsets.first);
        const double span_us = (double)(arrivals_time(log, range->offsets.end - 1) - first);
        const double middle_us = (double)(stored_at - first) - span_us / 2;
        const double records = (double)(range->offsets.end - range->offsets.first);
        sample->ages.records += records;
        sample->ages.us += records * middle_us;
        sample->ages.us2 += records * (middle_us * middle_us + span_us * span_us / 12);
    }
}

bool ages_decide_lag(const FastForward *forward)
{
    return forward_commits_each_batch(forward) && forward_sample(forward)->state.fate == COMMITS_STORED;
}

Micros ages_mean(const PollSample *sample)
{
    return micros_round(sample_mean_age_us(sample) + pauses_added_age_us(sample));
}

/* A queue keeps its length for about as long as its memory, so the readings in that time share a draw. */
static Micros draw_age(const FastForward *forward)
{
    const PollSample *sample = forward_sample(forward);
    const Queueing *queueing = &sample->state.queueing;
    const double memory_us = 2 * queueing->load * queueing->burst_us / pow(1 - queueing->load, 2) + 1;
    const RandomKey key = ~forward->chances.key;
    const double turn = (double)forward_now(forward) / memory_us + random_uniform(key, 0);
    const double mean_us = sample_mean_age_us(sample);
    const Distribution ages = {.mean_us = (double)ages_mean(sample),
                               .variance_us2 = sample->ages.us2 / sample->ages.records - mean_us * mean_us};
    return distribution_draw_sum(&ages, random_bits(key, 1 + (uint64_t)turn), 1);
}

double ages_draw_lag_swing(const FastForward *forward, const TopicSet *topics)
{
    if (forward->mode != POLLS_SKIPPED || !ages_decide_lag(forward))
        return 0;
    const Client *client = forward->thread.client;
    double rate = 0;
    for (int i = 0; i < client_partition_count(client); i++) {
        const int partition = client_position(client, i).partition;
        if (topic_set_has(topics, forward->thread.world->scenario->topic_of_partition[partition]))
            rate += arrivals_rate(forward_log(forward, partition), forward_now(forward));
    }
    return rate * micros_to_seconds(draw_age(forward) - forward->skip.wait);
}
