#include "model/fast_forward/duty.h"

#include "model/client/skip.h"
#include "model/fast_forward/tails.h"

#include <math.h>

#define HIGHEST_LOAD 0.97
/* The worst wait of a long run is two or three usual ones, and from a minute on a wait is told as a delay. */
#define LONGEST_USUAL_WAIT (15 * SECOND)

/* A sample times each record of some hundreds of batches. Where batches are both long and large, it is
 * cheaper to play them all, each as one sum. */
#define LONG_USUAL_WAIT (2 * SECOND)
#define MOST_RECORDS_OF_LONG_CYCLE 2000
#define LONGEST_SUM SECOND

/* The longest that the application can stay away from poll unharmed. */
static Micros time_allowed(const ConsumerSpec *spec)
{
    const ClientSettings *settings = &spec->settings;
    return spec->behaviour.has_heartbeat_thread ? settings->max_poll_interval
                                                : settings->session_timeout - settings->heartbeat_interval;
}

Micros duty_longest_harmless(const Duty *duty)
{
    return time_allowed(duty->spec) / 2;
}

static bool is_harmless(const Duty *duty, const Distribution *distribution, double draws)
{
    if (distribution->kind == DISTRIBUTION_CONSTANT)
        return true;
    /* This is the draw that one run in a hundred would meet. */
    const Micros worst = distribution_quantile(distribution, 1 - 1 / CLAMP(100 * draws, 2, 1e15));
    return isfinite(distribution->variance_us2) &&
           (double)worst * duty->slow_factor < (double)duty_longest_harmless(duty);
}

static double most_records(const Duty *duty)
{
    const Scenario *scenario = duty->scenario;
    return (double)scenario->duration * scenario->consumer_count / MAX(duty->spec->work.ordinary.mean_us, 1);
}

bool duty_has_light_tail(const Duty *duty)
{
    for (int i = 0; i < work_distribution_count(duty->spec); i++)
        if (!is_harmless(duty, work_distribution_at(duty->spec, i), most_records(duty)))
            return false;
    return is_harmless(duty, &duty->spec->batch_cost, most_records(duty));
}

/* The variation of the work that a sample stands for, or HUGE_VAL if no sample can. A tail of work may reach
 * a timeout as long as it is a long one, for then its top draws are played where --exact meets them. */
static double variation_of_distribution(const Duty *duty, const Distribution *work)
{
    enum { FEWEST_DRAWS_OF_HEAVY_TAIL = 10000 };
    if (!is_harmless(duty, &duty->spec->batch_cost, most_records(duty)))
        return HUGE_VAL;
    if (is_harmless(duty, work, most_records(duty)))
        return work->mean_us > 0 ? work->variance_us2 / (work->mean_us * work->mean_us) : 0;
    const double draws = duty_run_records(duty->scenario, duty->spec);
    return draws >= FEWEST_DRAWS_OF_HEAVY_TAIL && tail_is_long(work, draws)
               ? tail_common_variation(work, draws)
               : HUGE_VAL;
}

void duty_add_work(Duty *duty, int partition, double records)
{
    if (duty->spec->work_by_topic == NULL || records <= 0)
        return;
    const Distribution *work = &scenario_work_of(duty->scenario, duty->spec, partition)->ordinary;
    const double variation = variation_of_distribution(duty, work);
    duty->mix.records += records;
    duty->mix.us += records * work->mean_us;
    duty->mix.us2 +=
        isfinite(variation) ? records * work->mean_us * work->mean_us * (1 + variation) : HUGE_VAL;
}

static double variation_of_work(const Duty *duty)
{
    if (duty->mix.records == 0)
        return variation_of_distribution(duty, &duty->spec->work.ordinary);
    if (duty->mix.us == 0)
        return duty->mix.us2;
    return fmax(duty->mix.us2 * duty->mix.records / (duty->mix.us * duty->mix.us) - 1, 0);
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
    return duty_work_us(duty) * duty->slow_factor + (double)duty_record_overhead(duty);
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

bool duty_commits_may_queue(const Duty *duty)
{
    return commits_may_queue(duty, (double)SECOND / duty->rate, (double)SECOND / duty->rate);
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

/* A loop that has paused its fetches resumes only after a poll's timeout. So its queue must either last that
 * long, or never fill. The chance of a longer queue falls by a factor of e in (1 + variation) / 2 / headroom
 * records, and twice that is allowed for. */
static bool may_starve(const Duty *duty, const Queueing *queueing, Micros delay)
{
    enum { CYCLES_AT_ONCE = 4 };
    const double room = (double)duty->shape.queue_records;
    if (!duty->shape.polls_while_working || duty->shape.is_by_partition || room >= duty->rate / 2)
        return false;
    if (duty->spec->batch_cost.kind != DISTRIBUTION_CONSTANT)
        return true;
    const double by_chance = log(2 + most_records(duty)) * (1 + queueing->variation) / (1 - queueing->load);
    return CYCLES_AT_ONCE * queueing->cycle_records + duty->rate * micros_to_seconds(delay) + by_chance >=
           room;
}

bool duty_rides_out(const Duty *duty, const Queueing *queueing, Micros delay)
{
    const ClientSettings *settings = &duty->spec->settings;
    const Micros silence =
        MIN(settings->session_timeout - settings->heartbeat_interval, settings->max_poll_interval);
    return 8 * (queueing->usual_wait + delay) < time_allowed(duty->spec) &&
           (delay == 0 || 8 * delay < silence) && !may_fill_queue(duty, queueing->usual_wait + delay) &&
           !may_starve(duty, queueing, delay);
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
    const double work_us = record_us(duty);
    const double overhead_us = (double)duty_poll_overhead(duty);
    const double rate_per_us = duty->rate / (double)SECOND;
    /* The fetches' round trips count twice, as a margin. */
    const double fetching = 4 * micros_to_seconds(duty->latency) * duty->fetches;
    const double polling = rate_per_us * overhead_us / (double)spec->settings.max_poll_records;
    const double working = rate_per_us * work_us / duty_threads(duty);
    queueing->load =
        fetching + (duty->shape.polls_while_working ? fmax(working, polling) : working + polling);
    if (duty->rate <= 0 || queueing->load > HIGHEST_LOAD || duty->shape.is_always_played ||
        (duty_commits_may_queue(duty) && !duty->measures_commits))
        return false;
    const double variation = queueing->variation = variation_of_work(duty);
    if (!isfinite(variation))
        return false;

    queueing->burst_us = work_us * (1 + variation) / duty_threads(duty);
    const double cycle_us =
        4 * (double)duty->latency + overhead_us + work_us * (1 + variation) + commits_of_round_us(duty);
    const Micros gathering = gathering_time(spec, rate_per_us);
    queueing->cycle_records = rate_per_us * (cycle_us + (double)gathering);
    queueing->usual_wait = micros_round(4 * cycle_us / (1 - queueing->load)) + 2 * gathering + MILLISECOND;
    const Micros longest =
        queueing->cycle_records > MOST_RECORDS_OF_LONG_CYCLE ? LONG_USUAL_WAIT : LONGEST_USUAL_WAIT;
    return queueing->usual_wait <= longest && duty_rides_out(duty, queueing, 0) &&
           !may_sleep_through_fetch(duty);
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
