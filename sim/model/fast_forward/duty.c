#include "model/fast_forward/duty.h"

#include "model/client/skip.h"

#include <math.h>

#define HIGHEST_LOAD 0.97
#define LONGEST_USUAL_WAIT (2 * SECOND)
#define LONGEST_SUM SECOND

/* The longest that the application can stay away from poll unharmed. */
static Micros time_allowed(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    return spec->behaviour.has_heartbeat_thread ? settings->max_poll_interval
                                                : settings->session_timeout - settings->heartbeat_interval;
}

static bool is_harmless(const Duty *duty, const Distribution *distribution, double draws)
{
    if (distribution->kind == DISTRIBUTION_CONSTANT)
        return true;
    /* This is the draw that one run in a hundred would meet. */
    const Micros worst = distribution_quantile(distribution, 1 - 1 / CLAMP(100 * draws, 2, 1e15));
    return isfinite(distribution->variance_us2) &&
           (double)worst * duty->slow_factor < (double)time_allowed(duty->spec) / 2;
}

bool duty_has_light_tail(const Duty *duty)
{
    const Scenario *scenario = duty->scenario;
    const Distribution *work = &duty->spec->work.ordinary;
    const double most_records = (double)scenario->duration * scenario->consumer_count / MAX(work->mean_us, 1);
    return is_harmless(duty, work, most_records) && is_harmless(duty, &duty->spec->batch_cost, most_records);
}

static Micros commit_round_trip(const Duty *duty)
{
    return 2 * duty->latency + duty->commit_write;
}

Micros duty_record_overhead(const Duty *duty)
{
    const CommitPolicy *commits = &duty->shape.commits;
    const int64_t records = commits->after_record ? 1 : commits->records_apart;
    return records > 0 && commits->waits ? commit_round_trip(duty) / records : 0;
}

/* The mean time of a record, with its commit if it has one of its own. */
static double record_us(const Duty *duty)
{
    return duty->spec->work.ordinary.mean_us * duty->slow_factor + (double)duty_record_overhead(duty);
}

Micros duty_poll_overhead(const Duty *duty)
{
    const CommitPolicy commits = duty->shape.commits;
    return micros_round(duty->spec->batch_cost.mean_us * duty->slow_factor) +
           ((commits.after_batch || commits.before_batch) && commits.waits ? commit_round_trip(duty) : 0);
}

double duty_full_poll_us(const Duty *duty)
{
    return (double)duty->spec->settings.max_poll_records * record_us(duty) + (double)duty_poll_overhead(duty);
}

double duty_run_records(const Scenario *scenario, const ConsumerSpec *spec)
{
    double records = 0;
    for (int i = 0; i < spec->topics.count; i++)
        records += traffic_mass(&scenario->topics[spec->topics.topics[i]].traffic, scenario->duration);
    return records;
}

/* A broker serves one request of a connection at a time, so asynchronous commits that come too close together
 * queue up without bound, and heartbeats behind them. */
static bool commits_may_queue(const Duty *duty, double between_polls_us, double between_records_us)
{
    const CommitPolicy *commits = &duty->shape.commits;
    const double gap_us = commits->after_batch         ? between_polls_us
                          : commits->after_record      ? between_records_us
                          : commits->records_apart > 0 ? between_records_us * (double)commits->records_apart
                                                       : HUGE_VAL;
    return !commits->waits && (double)duty->commit_write > 0.8 * gap_us;
}

/* How long a record may wait for others to fill a fetch or a batch. */
static Micros gathering_time(const ConsumerSpec *spec, double rate_per_us)
{
    const ClientSettings *settings = &spec->settings;
    const double batch_us =
        fmin((double)(settings->max_poll_records - 1) / rate_per_us, (double)POLL_TIMEOUT);
    return (settings->fetch_min_bytes > 1 ? settings->fetch_max_wait : 0) +
           (spec->behaviour.fetches_in_background ? micros_round(batch_us) : 0);
}

/* Once a client's own queue is full, fetching rests for long. A sample that begins in calm moments would miss
 * that. */
static bool may_fill_queue(const Duty *duty, Micros usual_wait)
{
    const ClientSettings *settings = &duty->spec->settings;
    const double records = 4 * (duty->rate * micros_to_seconds(usual_wait) + 2);
    return duty->spec->behaviour.fetches_in_background &&
           (records * (double)duty->record_bytes >= (double)settings->queued_kbytes * 1000 ||
            records >= (double)settings->queued_records);
}

/* Such gaps in the traffic are too rare for a sample, and what follows them is too long to be missed. */
static bool may_sleep_through_fetch(const Duty *duty)
{
    enum { RECORDS_THAT_LEAVE_NO_GAP = 20 };
    return duty->rate * micros_to_seconds(duty->spec->settings.fetch_max_wait) < RECORDS_THAT_LEAVE_NO_GAP &&
           client_sleeps_through_empty_fetch(duty->spec, duty->shape.poll_timeout);
}

/* Where a partition has one thread at a time, the busiest partition may be the first to fall behind. */
double duty_threads(const Duty *duty)
{
    const double threads = duty->shape.threads;
    if (!duty->shape.is_by_partition)
        return threads;
    return CLAMP(duty->busiest_rate > 0 ? duty->rate / duty->busiest_rate : duty->partitions, 1, threads);
}

/* A handler that commits what was fetched of each partition does so once for each in a round. */
static double commits_of_round_us(const Duty *duty)
{
    if (duty->spec->auto_commit_time != AUTO_COMMIT_AFTER_FETCH)
        return 0;
    const double round_trip_us = (double)commit_round_trip(duty);
    const double busy_share = duty->rate * (round_trip_us + record_us(duty)) / (double)SECOND;
    return round_trip_us * (1 + (duty->partitions - 1) * fmin(busy_share, 1));
}

bool duty_may_skip(const Duty *duty, Queueing *queueing)
{
    const ConsumerSpec *spec = duty->spec;
    const Distribution *work = &spec->work.ordinary;
    const double work_us = record_us(duty);
    const double overhead_us = (double)duty_poll_overhead(duty);
    const double rate_per_us = duty->rate / (double)SECOND;
    /* The fetches' round trips count twice, as a margin. */
    const double fetching = 4 * micros_to_seconds(duty->latency) * duty->fetches;
    const double polling = rate_per_us * overhead_us / (double)spec->settings.max_poll_records;
    const double working = rate_per_us * work_us / duty_threads(duty);
    queueing->load =
        fetching + (duty->shape.polls_while_working ? fmax(working, polling) : working + polling);
    /* A loop that has paused its fetches resumes only after a poll's timeout, and its queue must not run dry
     * in that time. */
    const bool starves = duty->shape.polls_while_working && !duty->shape.is_by_partition &&
                         (double)duty->shape.queue_records < duty->rate / 2;
    if (duty->rate <= 0 || queueing->load > HIGHEST_LOAD || starves || duty->shape.is_always_played ||
        commits_may_queue(duty, 1 / rate_per_us, 1 / rate_per_us) || !duty_has_light_tail(duty))
        return false;

    const double variation = work->mean_us > 0 ? work->variance_us2 / (work->mean_us * work->mean_us) : 0;
    const double cycle_us =
        4 * (double)duty->latency + overhead_us + work_us * (1 + variation) + commits_of_round_us(duty);
    const Micros gathering = gathering_time(spec, rate_per_us);
    queueing->cycle_records = rate_per_us * (cycle_us + (double)gathering);
    queueing->usual_wait = micros_round(4 * cycle_us / (1 - queueing->load)) + 2 * gathering + MILLISECOND;
    return queueing->usual_wait <= LONGEST_USUAL_WAIT && 8 * queueing->usual_wait < time_allowed(spec) &&
           !may_fill_queue(duty, queueing->usual_wait) && !may_sleep_through_fetch(duty);
}

Micros duty_longest_sum(const Duty *duty)
{
    const double poll_us = duty_full_poll_us(duty);
    const Micros longest = MIN(LONGEST_SUM, time_allowed(duty->spec) / 8);
    const bool may_sum = !duty->shape.polls_while_working && !duty->shape.is_always_played &&
                         !duty->shape.commits.before_batch && 2 * poll_us <= (double)longest &&
                         !commits_may_queue(duty, poll_us, record_us(duty)) && duty_has_light_tail(duty);
    return may_sum ? longest : 0;
}
