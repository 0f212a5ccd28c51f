/* Fast-forward. A steady consumer plays windows of polls until its regime has sample enough, and otherwise
 * skips: it carries the wait of its oldest record, and everything that has waited longer counts as processed.
 */
#include "model/app/app.h"
#include "model/client/coast.h"

enum {
    WINDOWS_PER_BUDGET = 24,
    LEAST_SAMPLE = 200, /* nobody skips on less */
    LEAD_IN_WAITS = 4,  /* polls are played for this many usual waits before a fault */
};

#define RECHECK_WHEN_UNSTEADY (100 * MILLISECOND)

static Regime *regime_of(const App *app)
{
    return regimes_get(&app->process->fleet->regimes, app->skipping.regime);
}

void skipping_note_batch(App *app, Micros length)
{
    if (app->skipping.pace != PACE_SAMPLING)
        return;
    regime_of(app)->away_us += (double)length;
    regime_of(app)->away_squared_us2 += (double)length * (double)length;
}

static PollDelay sampled_poll_delay(const Regime *regime)
{
    const double span_us = (double)regime->sampled / regime->like.rate * (double)SECOND;
    return (PollDelay){regime->away_us / span_us, micros_round(regime->away_squared_us2 / 2 / span_us)};
}

void skipping_settle(App *app)
{
    Skipping *skipping = &app->skipping;
    if (skipping->pace != PACE_SKIPPING)
        return;
    client_settle(app->client);
    for (int i = 0; i < client_partition_count(app->client); i++) {
        const PartitionOffset position = client_position(app->client, i);
        if (position.offset > skipping->reported[i])
            app_report(app, &(TraceRecords){.kind = RECORDS_SKIPPED,
                                            .partition = position.partition,
                                            .range = {skipping->reported[i], position.offset},
                                            .last_end = world_now(app->world)});
        regime_note_skipped(regime_of(app), position.offset - skipping->reported[i]);
        skipping->reported[i] = position.offset;
    }
    /* Another consumer's window may have been cut short, or the budget may have grown. */
    if (regime_needs_sample(regime_of(app)))
        timer_set_by(app->world->engine, &skipping->end, world_now(app->world));
}

static void note_skipped_as_started(App *app)
{
    for (int i = 0; i < client_partition_count(app->client); i++) {
        const PartitionOffset position = client_position(app->client, i);
        attempts_note_started(&app->process->fleet->attempts, app_reading(app, position.partition),
                              (OffsetRange){position.offset, position.offset});
    }
}

static void end_stretch(void *owner)
{
    App *app = owner;
    Skipping *skipping = &app->skipping;
    if (skipping->pace == PACE_PLAYING)
        return;
    const bool was_skipping = skipping->pace == PACE_SKIPPING;
    skipping_settle(app);
    if (was_skipping)
        note_skipped_as_started(app);
    else
        regime_of(app)->promised -= skipping->window_records;
    timer_cancel(app->world->engine, &skipping->end);
    skipping->pace = PACE_PLAYING;
    skipping->next_check = world_now(app->world);
    client_stop_coasting(app->client);
    if (was_skipping && app->pool != NULL)
        client_return_when_empty(app->client);
}

void skipping_interrupt(App *app)
{
    end_stretch(app);
    app->skipping.last_wait = NEVER;
}

void skipping_init(App *app)
{
    app->skipping.last_wait = NEVER;
    app->skipping.next_check = app->world->exact ? NEVER : 0;
    timer_init(&app->skipping.end, end_stretch, app, NULL);
}

static Micros end_before_next_fault(const App *app)
{
    return process_next_fault(app->process) - LEAD_IN_WAITS * app->skipping.usual_wait;
}

void skipping_heed_next_fault(App *app)
{
    const Micros end = end_before_next_fault(app);
    if (app->skipping.pace != PACE_PLAYING)
        timer_set_by(app->world->engine, &app->skipping.end, MAX(end, world_now(app->world)));
}

/* When something that this consumer must play comes: a fault, a slow record or a change of traffic. */
static Micros steady_until(App *app, const Steadiness *steadiness)
{
    const Micros now = world_now(app->world);
    Micros until = end_before_next_fault(app);
    for (int i = 0; i < client_partition_count(app->client); i++) {
        const PartitionOffset position = client_position(app->client, i);
        Arrivals *log = &app->world->logs[position.partition];
        Work *work =
            attempts_first_work(&app->process->fleet->attempts, app_reading(app, position.partition));
        const int64_t unusual = work_next_unusual(work, (OffsetRange){position.offset, INT64_MAX});
        const Micros unusual_at = unusual < INT64_MAX ? arrivals_time(log, unusual) : NEVER;
        const Micros change_at = arrivals_hold_until(log, now, steadiness->tolerance);
        until = MIN(until, MIN(unusual_at, change_at));
    }
    return until;
}

static Micros oldest_wait(const App *app)
{
    Micros oldest = app->pool != NULL ? pool_oldest_arrival(app) : NEVER;
    for (int i = 0; i < client_partition_count(app->client); i++) {
        const PartitionOffset position = client_position(app->client, i);
        const Micros arrival = arrivals_time(&app->world->logs[position.partition], position.offset);
        oldest = MIN(oldest, arrival);
    }
    return MAX(world_now(app->world) - oldest, 0);
}

/* Its length is fixed beforehand: a window that ended when the queue was short would flatter the latency. */
static void open_window(App *app, Micros until)
{
    Skipping *skipping = &app->skipping;
    Regime *regime = regime_of(app);
    skipping->pace = PACE_SAMPLING;
    skipping->window_records = regime->full_budget / WINDOWS_PER_BUDGET + 1;
    regime->promised += skipping->window_records;
    const Micros length = micros_round((double)skipping->window_records / regime->like.rate * (double)SECOND);
    timer_set(app->world->engine, &skipping->end, MIN(until, world_now(app->world) + length + 1));
}

static void begin_skip(App *app, Micros until)
{
    Skipping *skipping = &app->skipping;
    skipping->pace = PACE_SKIPPING;
    skipping->reported = g_renew(int64_t, skipping->reported, (size_t)client_partition_count(app->client));
    for (int i = 0; i < client_partition_count(app->client); i++)
        skipping->reported[i] = client_position(app->client, i).offset;
    if (app->pool != NULL)
        pool_report_unfinished(app, RECORDS_SKIPPED);
    timer_set(app->world->engine, &skipping->end, until);
}

void skipping_consider(App *app)
{
    Skipping *skipping = &app->skipping;
    const Micros now = world_now(app->world);
    Steadiness steadiness;
    const Micros wait_before = skipping->last_wait;
    skipping->last_wait = NEVER;
    skipping->next_check = now + RECHECK_WHEN_UNSTEADY;
    if (app->stall > 0 || !client_can_coast(app->client) || !steadiness_assess(app, &steadiness))
        return;
    skipping->usual_wait = steadiness.usual_wait;
    skipping->next_check = now + steadiness.usual_wait;
    const Micros wait = oldest_wait(app);
    /* While the wait is still falling, the tail of a disturbance is there, and would pass for the rule. */
    skipping->last_wait = wait;
    if (wait > steadiness.usual_wait || wait_before > steadiness.usual_wait ||
        wait_before > wait + steadiness.usual_wait / 8)
        return;
    const Micros until = steady_until(app, &steadiness);
    const bool is_brief = until < now + 2 * steadiness.usual_wait;
    /* A steep curve would use up the regimes in passing. */
    if (is_brief && steadiness.varies)
        return;
    skipping->regime = regimes_find(&app->process->fleet->regimes, &steadiness, app->world->scenario);
    if (is_brief || skipping->regime == NO_REGIME)
        return;
    if (regime_needs_sample(regime_of(app)))
        open_window(app, until);
    else if (regime_of(app)->sampled >= LEAST_SAMPLE &&
             client_coast(app->client, wait, sampled_poll_delay(regime_of(app))))
        begin_skip(app, until);
    if (skipping->pace != PACE_PLAYING)
        skipping->next_check = NEVER;
}
