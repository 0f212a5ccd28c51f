#include "model/fast_forward/rare_draws.h"

#include "model/fast_forward/thread.h"

#include <math.h>

/* The batches before the rare one bring the consumer back to its usual cycle. */
enum { BATCHES_TO_RARE = 4 };

/* The first slow, poison, failing or rare record in the range, or its end. */
static int64_t first_rare_record(const FastForward *forward, BatchRange range)
{
    Attempts *attempts = forward->thread.attempts;
    const Reading reading = forward_reading(forward, range.partition);
    const double share = forward_sample(forward)->rare_work;
    Work *work = attempts_first_work(attempts, reading);
    range.offsets.end = work_next_unusual(work, range.offsets);
    range.offsets.end = work_next_failing(work, forward->thread.spec->failure_share, range.offsets);
    return share > 0 ? attempts_next_rare(attempts, reading, range.offsets, share) : range.offsets.end;
}

static bool has_rare_record(void *forward, BatchRange range)
{
    return first_rare_record(forward, range) < range.offsets.end;
}

Micros rare_draws_next_record(FastForward *forward, Micros until)
{
    const ForwardedThread *thread = &forward->thread;
    if (thread->held->holds_any != NULL && thread->held->holds_any(thread->loop, has_rare_record, forward))
        return 0;
    /* A search for the top draws of work looks at each record, and so needs an end. */
    const bool searches = forward_sample(forward)->rare_work > 0;
    for (int i = 0; i < client_partition_count(thread->client); i++) {
        const PartitionOffset position = client_position(thread->client, i);
        Arrivals *log = forward_log(forward, position.partition);
        const int64_t arrived = searches ? arrivals_count(log, until) : INT64_MAX;
        const int64_t end = MAX(arrived, position.offset);
        const int64_t rare =
            first_rare_record(forward, (BatchRange){position.partition, {position.offset, end}});
        const Micros rare_at = rare < end ? arrivals_time(log, rare) : NEVER;
        until = MIN(until, rare_at);
    }
    return until;
}

Micros rare_draws_next_batch(FastForward *forward)
{
    const PollSample *sample = forward_sample(forward);
    const double batches_per_us =
        (double)sample->batches / (double)sample->sampled * sample->state.duty.rate / (double)SECOND;
    const double rare_per_us = sample->rare_batch_cost * batches_per_us;
    if (rare_per_us == 0)
        return NEVER;
    const double gap_us = -log(random_next_uniform(&forward->chances)) / rare_per_us;
    return forward_now(forward) +
           micros_round(fmin(gap_us, (double)forward->thread.world->scenario->duration));
}

void rare_draws_owe_batch(FastForward *forward)
{
    forward->batches_to_rare = BATCHES_TO_RARE;
    forward->rare_share = forward_sample(forward)->rare_batch_cost;
}

/* A rare batch disturbs the consumer as a fault does. It closes any window, and so stays out of the
 * sample. */
Micros rare_draws_batch_cost(FastForward *forward, RandomStream *costs)
{
    const Distribution *cost = &forward->thread.spec->batch_cost;
    double share = random_next_uniform(costs);
    bool is_rare = false;
    if (forward->batches_to_rare > 0 && --forward->batches_to_rare == 0) {
        share = fmin(1 - (1 - share) * forward->rare_share, nextafter(1, 0));
        is_rare = true;
    } else if (forward->mode == POLLS_SAMPLED) {
        forward_sample(forward)->batches++;
        is_rare = 1 - share < forward_sample(forward)->rare_batch_cost;
    } else if (forward->pauses.awaited != NO_SAMPLE) {
        is_rare = 1 - share < forward_sample(forward)->rare_batch_cost;
    }
    if (is_rare)
        fast_forward_interrupt(forward, ASSUMED_TRAFFIC);
    return distribution_quantile(cost, share);
}
