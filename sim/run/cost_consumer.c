/* The steps that one consumer takes for records that are not skipped. */
#include "model/client/client.h"
#include "run/cost.h"

#include <math.h>

enum {
    STEPS_A_COMMIT = 3,
    STEPS_A_FULL_FETCH = 10,
    WORKERS_A_STEP = 100, /* each is asked before a commit what it still holds */
    LOOKS_A_STEP = 10,
    MOST_UNSUMMED = 100, /* records of one poll; the work of a larger batch is drawn as a sum */
};

double cost_capacity(const Duty *duty)
{
    const ConsumerSpec *spec = duty->spec;
    const double record_us = duty->shape.polls_while_working
                                 ? spec->work.ordinary.mean_us * duty->slow_factor / duty_threads(duty)
                                 : duty_full_poll_us(duty) / (double)spec->settings.max_poll_records;
    const double call_us =
        spec->dependency != NULL ? spec->dependency->takes.mean_us / duty_threads(duty) : 0;
    return (double)SECOND / fmax(record_us + call_us, 1e-3);
}

/* A consumer that keeps up polls as often as its idle time allows. The Java client waits for a fetch each
 * time, and librdkafka for a full batch or the poll's timeout. */
static double polls_a_second(const Duty *duty)
{
    const ConsumerSpec *spec = duty->spec;
    const ClientSettings *settings = &spec->settings;
    const double work_us =
        duty->shape.polls_while_working ? 0 : spec->work.ordinary.mean_us * duty->slow_factor;
    const double idle_us = fmax(0, (double)SECOND - duty->rate * work_us);
    const double filling_us = (double)(settings->fetch_min_bytes - 1) * (double)SECOND /
                              (duty->rate * (double)MAX(duty->record_bytes, 1));
    const double wait_us =
        spec->behaviour.fetches_in_background
            ? (double)POLL_TIMEOUT
            : (double)duty->latency + CLAMP(filling_us, 0, (double)settings->fetch_max_wait);
    return idle_us / fmax(wait_us + (double)duty_poll_overhead(duty), 1);
}

static double commit_steps(const Duty *duty)
{
    return STEPS_A_COMMIT + (duty->shape.polls_while_working ? duty_threads(duty) / WORKERS_A_STEP : 0);
}

/* For a poll whose records only go into a queue. */
static double queueing_poll_steps(const Duty *duty)
{
    return STEPS_A_POLL + (duty->shape.commits.after_batch ? commit_steps(duty) : 0);
}

static double count_polls(const Duty *duty, double records, bool keeps_up)
{
    const double small_polls = keeps_up && duty->rate > 0 ? records / duty->rate * polls_a_second(duty) : 0;
    return CLAMP(small_polls, records / (double)duty->spec->settings.max_poll_records, records);
}

static double cost_of_fetches(const Duty *duty, double records)
{
    const ClientSettings *settings = &duty->spec->settings;
    const double bytes = (double)MIN(settings->partition_fetch_bytes, settings->fetch_max_bytes);
    return STEPS_A_FULL_FETCH * records / fmax(1, bytes / (double)MAX(duty->record_bytes, 1));
}

double cost_of_queueing(const Duty *duty, double records)
{
    const double queued = CLAMP(records, 0, (double)duty->shape.queue_records);
    return cost_of_fetches(duty, queued) + count_polls(duty, queued, false) * queueing_poll_steps(duty);
}

double cost_of_polls(const Duty *duty, double records, bool keeps_up)
{
    const CommitPolicy policy = duty->shape.commits;
    const double polls = count_polls(duty, records, keeps_up);
    const bool commits_each_poll = policy.after_batch || policy.before_batch ||
                                   (keeps_up && duty->spec->auto_commit_time == AUTO_COMMIT_AFTER_FETCH);
    const double commits = policy.after_record ? records : commits_each_poll ? polls : 0;
    const bool sums_work = !duty->shape.polls_while_working && duty_has_light_tail(duty);
    const double one_by_one = !sums_work ? records : keeps_up ? fmin(records, MOST_UNSUMMED * polls) : 0;
    /* Such a client looks at each partition's connection whenever it wakes. */
    const double looks =
        duty->spec->behaviour.fetches_each_partition_apart ? duty->partitions / LOOKS_A_STEP : 0;
    const double poll_steps = STEPS_A_POLL * (1 + duty->shape.is_by_partition) + looks;
    return fmax(poll_steps * polls, STEPS_A_RECORD * one_by_one) + commit_steps(duty) * commits;
}

double cost_of_backlog(const Duty *duty, double records)
{
    const Micros sum = duty_longest_sum(duty);
    const double summed_polls = records / cost_capacity(duty) * (double)SECOND / (double)MAX(sum, 1);
    return cost_of_fetches(duty, records) +
           (sum > 0 ? (STEPS_A_POLL + STEPS_A_COMMIT) * summed_polls : cost_of_polls(duty, records, false));
}

/* Until its queue is full the loop polls records as they come, however far behind the workers are. After that
 * it is mostly paused, and comes back from each poll at the timeout. */
static double cost_of_filling_queue(const Duty *duty, double seconds)
{
    const double capacity = cost_capacity(duty);
    const double filling =
        fmin(seconds, (double)duty->shape.queue_records / fmax(duty->rate - capacity, 1e-9));
    const double polls =
        count_polls(duty, duty->rate * filling, true) + (seconds - filling) / micros_to_seconds(POLL_TIMEOUT);
    return polls * queueing_poll_steps(duty) + cost_of_fetches(duty, duty->rate * filling) +
           STEPS_A_RECORD * capacity * filling + cost_of_backlog(duty, capacity * (seconds - filling));
}

double cost_of_playing(const Duty *duty, double seconds)
{
    const double capacity = cost_capacity(duty);
    if (duty->rate < capacity)
        return cost_of_polls(duty, duty->rate * seconds, true);
    if (duty->shape.polls_while_working)
        return cost_of_filling_queue(duty, seconds);
    /* Until its queue is full librdkafka fetches records as they come, and polls of those are not summed. */
    const double queued =
        duty->spec->behaviour.fetches_in_background ? (double)duty->spec->settings.queued_records : 0;
    const double filling = fmin(seconds, queued / fmax(duty->rate - capacity, 1e-9));
    return cost_of_polls(duty, duty->rate * filling, false) +
           cost_of_backlog(duty, capacity * (seconds - filling));
}
