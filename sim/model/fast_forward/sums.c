#include "model/fast_forward/sums.h"

#include "model/fast_forward/commit_flow.h"
#include "model/fast_forward/tails.h"
#include "model/fast_forward/thread.h"

#include <math.h>

/* A sum of polls delays a commit by at most one part in so many of its records' wait. */
enum { WAIT_PARTS = 8 };

/* A hold of fetches moves a record's end by at most one part in so many of its wait. */
enum { HOLD_PARTS = 16 };
#define SHORTEST_HOLD (10 * MILLISECOND)
#define LONGEST_HOLD (750 * MILLISECOND)

/* Draws of work in this top share can be taken out of a sum and timed alone, as they add little to its mean.
 */
#define SHARE_TIMED_ALONE 1e-5

static Micros long_tail_reach(const Distribution *distribution, double draws)
{
    return tail_is_long(distribution, draws) ? micros_round(tail_worst_us(distribution, draws)) : 0;
}

LongestDraws sums_longest_draws(const Scenario *scenario, const ConsumerSpec *spec)
{
    const double records = duty_run_records(scenario, spec);
    LongestDraws longest = {.batch_cost = long_tail_reach(&spec->batch_cost, records)};
    for (int i = 0; i < work_distribution_count(spec); i++) {
        const Distribution *work = work_distribution_at(spec, i);
        longest.work = MAX(longest.work, long_tail_reach(work, records));
        longest.summed_work =
            MAX(longest.summed_work, micros_round(tail_worst_us(work, 1 / SHARE_TIMED_ALONE)));
    }
    return longest;
}

static Micros wait_of(const FastForward *forward, BatchRange range)
{
    return forward_now(forward) - arrivals_time(forward_log(forward, range.partition), range.offsets.first);
}

/* A sum has no single long draw in it, which matters unless the records have waited far longer already. */
static bool would_hide(const FastForward *forward, const Duty *duty, Micros longest_draw, BatchRange range)
{
    return longest_draw > 0 && (double)wait_of(forward, range) < 2 * (double)longest_draw * duty->slow_factor;
}

/* A window's polls are played in full, since they are to show how records wait. */
static bool may_sum(const FastForward *forward)
{
    return forward->is_on && forward->mode == POLLS_PLAYED;
}

int64_t sums_end_of_records(const FastForward *forward, const Work *work, BatchRange range)
{
    if (!may_sum(forward))
        return range.offsets.first;
    const ThreadConditions conditions = forward_conditions(forward);
    if (conditions.is_stalled)
        return range.offsets.first;
    const Duty duty = forward_duty(forward, conditions.slow_factor);
    const bool hides_longest = would_hide(forward, &duty, forward->longest.work, range);
    if ((hides_longest && would_hide(forward, &duty, forward->longest.summed_work, range)) ||
        !duty_has_light_tail(&duty))
        return range.offsets.first;
    return hides_longest ? work_next_in_tail(work, range.offsets, SHARE_TIMED_ALONE) : range.offsets.end;
}

static Micros next_timed_commit(const FastForward *forward)
{
    const ForwardedThread *thread = &forward->thread;
    const Micros apart = thread->shape.commits.time_apart;
    return apart > 0 ? thread->held->commit_phase(thread->loop).last_commit + apart : NEVER;
}

static Micros next_disturbance(const FastForward *forward, const ThreadConditions *conditions)
{
    Micros next = conditions->next_fault;
    for (int i = 0; i < forward->thread.spec->gc_count; i++)
        next = MIN(next, conditions->gc[i].next);
    return next;
}

/* How long the consumer can stay away from poll before anything could tell. */
static Micros time_unobserved(const FastForward *forward, Micros next_fault, BatchRange buffered)
{
    const Micros quiet_until = client_sums_until(forward->thread.client);
    const Micros duty = MIN(forward_next_duty(forward), next_timed_commit(forward));
    const Micros time = MIN(MIN(quiet_until, next_fault), duty) - forward_now(forward);
    if (forward->thread.spec->settings.auto_commit)
        return time;
    /* Summed polls commit once, which adds their length to the lag. */
    const Micros tolerated = wait_of(forward, buffered) / WAIT_PARTS;
    return MIN(time, tolerated);
}

int64_t sums_count_polls(const FastForward *forward, BatchRange buffered)
{
    if (!may_sum(forward) || forward->thread.shape.polls_while_working || forward->batches_to_rare > 0)
        return 1;
    const ThreadConditions conditions = forward_conditions(forward);
    if (conditions.is_stalled || conditions.is_failing || conditions.is_stopping)
        return 1;
    Duty duty = forward_duty(forward, conditions.slow_factor);
    duty_add_work(&duty, buffered.partition, 1);
    const double poll_us = duty_full_poll_us(&duty);
    const Micros horizon = time_unobserved(forward, next_disturbance(forward, &conditions), buffered);
    if (2 * poll_us > (double)horizon || would_hide(forward, &duty, forward->longest.batch_cost, buffered))
        return 1;
    /* Commits that go in bulk may come as fast as they like. */
    const int64_t bulk = commit_flow_most_in_bulk(forward);
    if (bulk > 0)
        duty.commit_write = 0;
    const Micros longest = duty_longest_sum(&duty);
    if (longest == 0)
        return 1;
    Work *work = attempts_work(forward->thread.attempts, forward_reading(forward, buffered.partition),
                               &buffered.offsets);
    buffered.offsets.end = work_next_failing(work, duty.spec->failure_share, buffered.offsets);
    const int64_t polls_buffered = (work_next_unusual(work, buffered.offsets) - buffered.offsets.first) /
                                   duty.spec->settings.max_poll_records;
    const int64_t commits_of_poll =
        duty.shape.commits.after_record ? duty.spec->settings.max_poll_records : 1;
    const int64_t most = bulk > 0 ? MIN(polls_buffered, bulk / commits_of_poll) : polls_buffered;
    return (int64_t)fmax(1, fmin((double)most, (double)MIN(horizon, longest) / fmax(poll_us, 1e-3)));
}

/* What arrives during a hold is worked off a partition at a time, so that work is kept brief too. */
Micros sums_fetch_leeway(const FastForward *forward, int64_t queued)
{
    const ForwardedThread *thread = &forward->thread;
    /* The length of a queue does not tell its time where the topics differ in their work. */
    if (!may_sum(forward) || thread->shape.polls_while_working || thread->spec->work_by_topic != NULL)
        return 0;
    const Duty duty = forward_duty(forward, forward_conditions(forward).slow_factor);
    const double record_us = duty_full_poll_us(&duty) / (double)thread->spec->settings.max_poll_records;
    const double part_us = (double)queued * record_us / fmax(duty.slow_factor, 1) / HOLD_PARTS;
    if (part_us < (double)SHORTEST_HOLD)
        return 0;
    double rate = 0;
    for (int i = 0; i < client_partition_count(thread->client); i++)
        rate += arrivals_rate(forward_log(forward, client_position(thread->client, i).partition),
                              forward_now(forward));
    return micros_round(fmin(part_us, (double)LONGEST_HOLD) / fmax(rate * record_us / (double)SECOND, 1));
}

/* The last poll's overhead and the last record's commit are played, and so are not counted here. */
double sums_overhead_per_record_us(const FastForward *forward, int64_t records)
{
    const int64_t limit = forward->thread.spec->settings.max_poll_records;
    SIM_ASSERT(forward_engine(forward), forward->is_on && records > limit);
    const Duty duty = forward_duty(forward, forward_conditions(forward).slow_factor);
    return (double)duty_poll_overhead(&duty) * (1 / (double)limit - 1 / (double)records) +
           (double)duty_record_overhead(&duty) * (1 - 1 / (double)records);
}
