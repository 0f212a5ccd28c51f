#include "study/check/margins.h"

#include "scenario/in_force.h"
#include "scenario/work_estimate.h"

#define LONGEST_TRIED HOUR
#define LEAST_SHARE_TRIED 1e-6 /* of the longest */
#define CLOSE_ENOUGH 1.025

static const Margin UNKNOWN = {(double)NAN, false};

typedef struct LimitSearch {
    const CheckedService *service;
    DrillKind kind;
    bool is_refused;
} LimitSearch;

static bool survives(LimitSearch *search, double length_us)
{
    g_autoptr(DrillRun) run = service_probe(search->service, search->kind, micros_round(length_us));
    search->is_refused |= !drill_was_run(run);
    return drill_was_run(run) && drill_run_expulsions(run) == 0 &&
           (search->kind != DRILL_PAUSES || run->result->metrics[METRIC_REBALANCES] == 0);
}

/* Finds the longest amount, in microseconds and up to `most`, that the probe survives. The limit is expected
 * between `low` and `high`; that range is widened until it holds the limit, and then halved. */
static Margin find_limit(const CheckedService *service, DrillKind kind, double low, double high, double most)
{
    LimitSearch search = {service, kind, false};
    bool high_fails = false;
    low = fmin(low, most);
    if (!service->runs_at_rest)
        return UNKNOWN;
    while (!survives(&search, low)) {
        if (search.is_refused)
            return UNKNOWN;
        if (low < fmax(most * LEAST_SHARE_TRIED, 1))
            return (Margin){0, false};
        high = low;
        high_fails = true;
        low /= 4;
    }
    while (!high_fails) {
        high = fmin(high, most);
        if (low >= most)
            return (Margin){most / (double)SECOND, true};
        high_fails = !survives(&search, high);
        if (!high_fails) {
            low = high;
            high *= 4;
        }
    }
    while (high > CLOSE_ENOUGH * low && high - low > 1) {
        const double middle = sqrt(low * high);
        *(survives(&search, middle) ? &low : &high) = middle;
    }
    return search.is_refused ? UNKNOWN : (Margin){low / (double)SECOND, false};
}

static bool meets_a_limit(const ConsumerSpec *spec)
{
    return spec_has_poll_limit(spec) || spec_is_limited_in_rebalance(spec);
}

/* Where no work should get a member expelled, as with workers, one try well past the limit is enough. */
static Margin find_record_limit(const CheckedService *service, DrillKind kind, double guess, double most)
{
    bool is_unlimited = true;
    for (int i = 0; i < service->calm->entry_count; i++)
        is_unlimited &= !meets_a_limit(service->calm->entries[i].spec);
    return is_unlimited ? find_limit(service, kind, 1.2 * guess, 1.2 * guess, fmin(1.2 * guess, most))
                        : find_limit(service, kind, 0.99 * guess, 1.01 * guess, most);
}

static Margin search_pause(const CheckedService *service)
{
    Micros session = NEVER;
    Micros heartbeat = 0;
    for (int i = 0; i < service->calm->entry_count; i++) {
        const ConsumerSpec *spec = service->calm->entries[i].spec;
        session = MIN(session, MIN(spec_session(service->calm, spec), spec_poll_limit(spec)));
        heartbeat = MAX(heartbeat, spec_heartbeat(service->calm, spec));
    }
    return find_limit(service, DRILL_PAUSES, 0.98 * (double)MAX(session - heartbeat, session / 20),
                      1.001 * (double)session, (double)LONGEST_TRIED);
}

static Margin search_record(const CheckedService *service)
{
    Micros limit = NEVER;
    for (int i = 0; i < service->calm->entry_count; i++)
        limit = MIN(limit, spec_poll_limit(service->calm->entries[i].spec));
    Margin margin = find_record_limit(service, DRILL_SLOW_RECORD, (double)limit, (double)LONGEST_TRIED);
    /* A client that looks only at each heartbeat lets a little more pass, by luck. */
    if (!margin.is_floor && margin.value > micros_to_seconds(limit))
        margin.value = micros_to_seconds(limit);
    return margin;
}

static Margin search_batched_record(const CheckedService *service)
{
    double guess = HUGE_VAL;
    double most = 0;
    double in_rebalance = HUGE_VAL;
    for (int i = 0; i < service->calm->entry_count; i++) {
        const ConsumerSpec *spec = service->calm->entries[i].spec;
        const double batch = (double)estimate_full_batch(service->calm, spec);
        guess = fmin(guess, (double)spec_poll_limit(spec) / batch);
        most = fmax(most, (double)LONGEST_TRIED / batch);
        if (spec_is_limited_in_rebalance(spec))
            in_rebalance = fmin(in_rebalance, micros_to_seconds(spec_poll_limit(spec)) / batch);
    }
    const Margin margin = find_record_limit(service, DRILL_SLOW_BATCH, guess, most);
    /* The probe's rebalance begins when a part of the batch is done, which lets more pass. */
    return margin.value > in_rebalance ? (Margin){in_rebalance, false} : margin;
}

static Margin search_once(CheckedService *service, DrillKind probe, Margin (*search)(const CheckedService *))
{
    const int shortfalls = service->options.budget->shortfalls;
    if (!service->is_measured[probe])
        service->margins[probe] = search(service);
    service->is_measured[probe] = true;
    service->lacks_margins |= service->options.budget->shortfalls > shortfalls;
    return service->margins[probe];
}

Margin margin_of_pause(CheckedService *service)
{
    return search_once(service, DRILL_PAUSES, search_pause);
}

Margin margin_of_record(CheckedService *service)
{
    return search_once(service, DRILL_SLOW_RECORD, search_record);
}

Margin margin_of_batched_record(CheckedService *service)
{
    return search_once(service, DRILL_SLOW_BATCH, search_batched_record);
}

double margin_of_slowdown(const CheckedService *service)
{
    double least = HUGE_VAL;
    for (int i = 0; i < service->calm->entry_count; i++) {
        const ConsumerSpec *spec = service->calm->entries[i].spec;
        const double batch_us = estimate_full_batch_us(service->calm, spec);
        if (meets_a_limit(spec) && batch_us > 0)
            least = fmin(least, (double)spec_poll_limit(spec) / batch_us);
    }
    return least;
}
