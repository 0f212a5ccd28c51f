#include "model/fast_forward/steady_state.h"

#include "model/fast_forward/commit_flow.h"
#include "model/fast_forward/thread.h"

#include <math.h>

/* Adds the traffic of the consumer's partitions, at this moment's rates. */
static void survey_partitions(const FastForward *forward, SteadyState *state)
{
    const ForwardedThread *thread = &forward->thread;
    const ClientSettings *settings = &thread->spec->settings;
    Duty *duty = &state->duty;
    double busiest = 0; /* fetches a second for one partition */
    double busiest_work = 0;
    const int first = client_position(thread->client, 0).partition;
    for (int i = 0; i < state->partitions; i++) {
        const int partition = client_position(thread->client, i).partition;
        const TopicSpec *topic = scenario_topic_of(duty->scenario, partition);
        const double rate = arrivals_rate(forward_log(forward, partition), forward_now(forward));
        duty->rate += rate;
        duty->partitions++;
        duty->busiest_rate = fmax(duty->busiest_rate, rate);
        duty_add_work(duty, partition, rate);
        busiest_work = fmax(busiest_work,
                            rate * scenario_work_of(duty->scenario, duty->spec, partition)->ordinary.mean_us);
        duty->record_bytes = MAX(duty->record_bytes, topic->record_bytes);
        /* A record that is larger than either limit travels alone. */
        const int64_t in_partition = settings->partition_fetch_bytes / topic->record_bytes;
        const int64_t in_fetch = in_partition > 0 ? settings->fetch_max_bytes / topic->record_bytes : 0;
        duty->fetches += rate / (double)MAX(in_fetch, 1);
        busiest = fmax(busiest, rate / (double)MAX(in_partition, 1));
        state->varies |= traffic_varies(&topic->traffic);
        if (topic->traffic.even)
            state->pattern = traffic_is_weighted(&topic->traffic) ? -1 - partition : partition - first;
    }
    duty->fetches = fmax(duty->fetches, busiest);
    /* The partition that holds a handler up is the one with the most work, and not with the most records. */
    if (duty->mix.us > 0)
        duty->busiest_rate = busiest_work / duty_work_us(duty);
}

bool steady_state_assess(const FastForward *forward, SteadyState *state)
{
    const Client *client = forward->thread.client;
    const ThreadConditions conditions = forward_conditions(forward);
    if (conditions.is_stalled || conditions.is_failing || !client_can_skip(client) ||
        client_partition_count(client) == 0)
        return false;
    *state = (SteadyState){.duty = forward_duty(forward, conditions.slow_factor),
                           .partitions = client_partition_count(client),
                           .brokers = client_broker_count(client)};
    survey_partitions(forward, state);
    commit_flow_assess(forward, state);
    if (!duty_may_skip(&state->duty, &state->queueing))
        return false;
    state->tolerance = samples_rate_tolerance(&state->queueing);
    return true;
}
