/* When a short cut is safe. These estimates only open and close the way; no result is computed from them. */
#include "model/app/app.h"
#include "model/client/coast.h"

#include <math.h>

#define HIGHEST_LOAD 0.97
#define LONGEST_USUAL_WAIT (2 * SECOND)
#define LONGEST_MERGE SECOND

/* The longest that the application can stay away from poll unharmed. */
static Micros time_allowed(const App *app)
{
    const ClientSettings *settings = &app->spec->settings;
    return app->spec->behaviour.has_heartbeat_thread
               ? settings->max_poll_interval
               : settings->session_timeout - settings->heartbeat_interval;
}

static bool is_harmless(const App *app, const Distribution *distribution, double draws)
{
    if (distribution->kind == DISTRIBUTION_CONSTANT)
        return true;
    /* What one run in a hundred would meet. */
    const Micros worst = distribution_quantile(distribution, 1 - 1 / CLAMP(100 * draws, 2, 1e15));
    return isfinite(distribution->variance_us2) &&
           (double)worst * app->process->slow_factor < (double)time_allowed(app) / 2;
}

bool steadiness_has_light_tail(const App *app)
{
    const Scenario *scenario = app->world->scenario;
    const Distribution *work = &app->spec->work.ordinary;
    const double most_records = (double)scenario->duration * scenario->consumer_count / MAX(work->mean_us, 1);
    return is_harmless(app, work, most_records) && is_harmless(app, &app->spec->batch_cost, most_records);
}

Micros steadiness_poll_overhead(const App *app)
{
    return micros_round(app->spec->batch_cost.mean_us * app->process->slow_factor) +
           (app->spec->commit == COMMIT_SYNC ? client_commit_round_trip(app->client) : 0);
}

/* A broker serves one request of a connection at a time, so asynchronous commits that come too close together
 * queue up without bound, and heartbeats behind them. */
static bool commits_may_queue(const App *app, double between_polls_us)
{
    const Micros write = client_commit_round_trip(app->client) - 2 * app->process->link.latency;
    return app->spec->commit == COMMIT_ASYNC && (double)write > 0.8 * between_polls_us;
}

/* Returns the share of the time that fetches would take if each were as full as it may be, with a margin. */
static double survey_partitions(const App *app, Steadiness *steadiness)
{
    const ClientSettings *settings = &app->spec->settings;
    double fetches = 0; /* a second, for all the records and for those of the busiest partition */
    double busiest = 0;
    const int first = client_position(app->client, 0).partition;
    for (int i = 0; i < steadiness->partitions; i++) {
        const int partition = client_position(app->client, i).partition;
        const TopicSpec *topic = scenario_topic_of(app->world->scenario, partition);
        const double rate = arrivals_rate(&app->world->logs[partition], world_now(app->world));
        steadiness->rate += rate;
        /* A record that is larger than either limit travels alone. */
        const int64_t in_partition = settings->partition_fetch_bytes / topic->record_bytes;
        const int64_t in_fetch = in_partition > 0 ? settings->fetch_max_bytes / topic->record_bytes : 0;
        fetches += rate / (double)MAX(in_fetch, 1);
        busiest = fmax(busiest, rate / (double)MAX(in_partition, 1));
        steadiness->varies |= traffic_varies(&topic->traffic);
        if (topic->traffic.even)
            steadiness->pattern = traffic_is_weighted(&topic->traffic) ? -1 - partition : partition - first;
    }
    const double round_trip_s = 2 * micros_to_seconds(app->process->link.latency);
    return 2 * round_trip_s * fmax(fetches, busiest);
}

/* How long a record may wait for others to fill a fetch or a batch. */
static Micros gathering_time(const App *app, double rate_per_us)
{
    const ClientSettings *settings = &app->spec->settings;
    const double batch_us =
        fmin((double)(settings->max_poll_records - 1) / rate_per_us, (double)POLL_TIMEOUT);
    return (settings->fetch_min_bytes > 1 ? settings->fetch_max_wait : 0) +
           (app->spec->behaviour.fetches_in_background ? micros_round(batch_us) : 0);
}

/* Fetching then rests for long, which a sample that begins in calm moments would miss. */
static bool may_fill_queue(const App *app, const Steadiness *steadiness)
{
    const ClientSettings *settings = &app->spec->settings;
    const double records = 4 * (steadiness->rate * micros_to_seconds(steadiness->usual_wait) + 2);
    if (!app->spec->behaviour.fetches_in_background)
        return false;
    for (int i = 0; i < steadiness->partitions; i++) {
        const TopicSpec *topic =
            scenario_topic_of(app->world->scenario, client_position(app->client, i).partition);
        if (records * (double)topic->record_bytes >= (double)settings->queued_kbytes * 1000)
            return true;
    }
    return records >= (double)settings->queued_records;
}

bool steadiness_assess(const App *app, Steadiness *steadiness)
{
    const ConsumerSpec *spec = app->spec;
    *steadiness = (Steadiness){.spec = spec,
                               .partitions = client_partition_count(app->client),
                               .brokers = client_broker_count(app->client)};
    if (steadiness->partitions == 0)
        return false;
    const double fetching = survey_partitions(app, steadiness);
    const Distribution *work = &spec->work.ordinary;
    const double work_us = work->mean_us * app->process->slow_factor + (double)app_record_overhead(app);
    const double overhead_us = (double)steadiness_poll_overhead(app);
    const double rate_per_us = steadiness->rate / (double)SECOND;
    const double polling = rate_per_us * overhead_us / (double)spec->settings.max_poll_records;
    const double working = rate_per_us * work_us / MAX(spec->workers, 1);
    steadiness->load = fetching + (spec->workers > 0 ? fmax(working, polling) : working + polling);
    /* A paused pool resumes only after a poll's timeout, and must not run dry in that time. */
    const bool starves = spec->workers > 0 && (double)spec->worker_queue < steadiness->rate / 2;
    if (steadiness->rate <= 0 || steadiness->load > HIGHEST_LOAD || starves ||
        commits_may_queue(app, 1 / rate_per_us) || !steadiness_has_light_tail(app))
        return false;

    const double variation = work->mean_us > 0 ? work->variance_us2 / (work->mean_us * work->mean_us) : 0;
    const double cycle_us = 4 * (double)app->process->link.latency + overhead_us + work_us * (1 + variation);
    const Micros gathering = gathering_time(app, rate_per_us);
    steadiness->burstiness = fmax(1, (1 + variation) / 2);
    steadiness->tolerance = regimes_tolerance(steadiness->load, rate_per_us * (cycle_us + (double)gathering));
    steadiness->usual_wait =
        micros_round(4 * cycle_us / (1 - steadiness->load)) + 2 * gathering + MILLISECOND;
    return steadiness->usual_wait <= LONGEST_USUAL_WAIT && 8 * steadiness->usual_wait < time_allowed(app) &&
           !may_fill_queue(app, steadiness);
}

/* As many full polls as end before the client has anything else to do, or a fault or a slow record comes. */
int64_t steadiness_polls_to_merge(App *app, BatchRange buffered)
{
    const Micros now = world_now(app->world);
    if (app->pool != NULL || app->stall > 0 || app->stopping || app->skipping.pace != PACE_PLAYING)
        return 1;
    const int64_t limit = app->spec->settings.max_poll_records;
    const double poll_us = (double)limit * app->spec->work.ordinary.mean_us * app->process->slow_factor +
                           (double)(limit * app_record_overhead(app) + steadiness_poll_overhead(app));
    const Micros longest = MIN(LONGEST_MERGE, time_allowed(app) / 8);
    if (2 * poll_us > (double)longest || commits_may_queue(app, poll_us))
        return 1;
    const Micros quiet_until = client_quiet_until(app->client);
    const Micros next_fault = process_next_fault(app->process);
    const Micros horizon = MIN(MIN(quiet_until, next_fault) - now, longest);
    if (2 * poll_us > (double)horizon || !steadiness_has_light_tail(app))
        return 1;
    Work *work = attempts_work(&app->process->fleet->attempts, app_reading(app, buffered.partition),
                               &buffered.offsets);
    const int64_t polls_buffered =
        (work_next_unusual(work, buffered.offsets) - buffered.offsets.first) / limit;
    return (int64_t)fmax(1, fmin((double)polls_buffered, (double)horizon / fmax(poll_us, 1e-3)));
}
