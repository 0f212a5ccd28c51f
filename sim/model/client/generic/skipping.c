/* The generic driver's part in fast-forward (model/client/skip_driver.h). */
#include "model/client/generic/generic.h"

static bool can_go_on_skipping(const Client *client)
{
    return phase_of(client) == PHASE_STEADY && !standing_of(client)->wants_rejoin;
}

static bool can_begin_skip(const Client *client)
{
    const Generic *generic = generic_of(client);
    for (guint i = 0; i < client->fetcher.holdings->len; i++)
        if (generic_holding(client, i)->fetchable_at > client_now(client))
            return false;
    return can_go_on_skipping(client) && generic->desk.put_off == NULL &&
           client->membership.identity.member_id != NO_MEMBER_ID;
}

/* `answer` is the earliest time at which a heartbeat that is in flight is answered. */
static Micros quiet_before_answer(const Client *client, Micros answer)
{
    const Generic *generic = generic_of(client);
    const Micros interval = client->settings->auto_commit_interval;
    if (!can_go_on_skipping(client) || generic->traits.commit.threshold > 0)
        return 0;
    if (generic_starves_loop(client))
        return NEVER;
    const bool commits_between_records =
        client->spec->auto_commit_time == AUTO_COMMIT_AFTER_FETCH && interval > 0;
    const Micros commit_due =
        commits_between_records ? generic->desk.last_sent + interval : generic->desk.clock_due;
    return MIN(generic->pulse.in_flight ? answer : generic->pulse.due, commit_due);
}

static Micros quiet_until(const Client *client)
{
    return quiet_before_answer(client, 0);
}

/* Where the background runs or fetches only between records, a sum would put off whatever it waits for. */
static Micros sums_until(const Client *client)
{
    const Micros quiet =
        quiet_before_answer(client, generic_of(client)->pulse.in_flight ? client_next_answer(client) : 0);
    if (generic_starves_loop(client) ||
        (!client->spec->handler_blocks && traits_of(client)->fetch.refetch != REFETCH_AFTER_WORK))
        return quiet;
    if (client->directory.metadata_in_flight)
        return 0;
    return timer_is_set(&client->wake) ? MIN(quiet, client->wake.due) : quiet;
}

ArrivalGap skipping_gap_around(const Client *client, Micros time)
{
    ArrivalGap gap = {client->skip.began, NEVER};
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        Arrivals *log = &client->world->logs[fetcher_holding(&client->fetcher, i)->partition];
        const int64_t count = arrivals_count(log, time);
        const Micros next = arrivals_time(log, count);
        const Micros last = count > 0 ? arrivals_time(log, count - 1) : 0;
        gap = (ArrivalGap){MAX(gap.last, last), MIN(gap.next, next)};
    }
    return gap;
}

/* Where nothing is random, ticks can fall into step with the records, and a draw would break that. */
static bool runs_like_clockwork(const Client *client)
{
    const ConsumerSpec *spec = client->spec;
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        const int partition = fetcher_holding(&client->fetcher, i)->partition;
        if (!scenario_topic_of(client->world->scenario, partition)->traffic.even)
            return false;
    }
    return spec->work.ordinary.kind == DISTRIBUTION_CONSTANT &&
           spec->batch_cost.kind == DISTRIBUTION_CONSTANT && client->link->jitter == 0;
}

/* A poll that is waiting at `time` ends with its timeout, or else with a record, whose batch comes next. */
Micros skipping_next_poll_start(Client *client, Micros time)
{
    const bool is_regular = runs_like_clockwork(client);
    const Micros rest_of_batch = is_regular ? 0 : skip_draw_poll_delay(client);
    if (rest_of_batch > 0)
        return time + rest_of_batch;
    const ConsumerSpec *spec = client->spec;
    const Micros latency = client->link->latency;
    const Micros batch =
        micros_round(spec->batch_cost.mean_us + (spec->workers > 0 ? 0 : spec->work.ordinary.mean_us));
    const ArrivalGap gap = skipping_gap_around(client, MAX(time - latency, 0));
    const Micros began = gap.last + latency + batch;
    if (began >= time && is_regular)
        return began;
    const Micros timeout =
        micros_align_up(time + 1, MIN(began, time), MAX(client->poll_timeout, MILLISECOND));
    return gap.next < timeout - latency ? gap.next + latency + batch : timeout;
}

/* At either end of a skip all that has been handed over counts as finished. */
static void skip_changed(Client *client)
{
    const bool leaves_out_commits = !client->settings->auto_commit;
    delivery_drop(client, NULL);
    fetching_abandon(client);
    for (guint i = 0; i < client->fetcher.holdings->len; i++) {
        GenericHolding *holding = generic_holding(client, i);
        handlers_free(client, holding);
        holding->finished = holding->holding.position;
        if (leaves_out_commits && !client->skip.is_on)
            holding->committed = holding->finished;
    }
    if (leaves_out_commits && client->skip.is_on && client->spec->handlers > 0)
        commits_flush(client);
    generic_of(client)->delivery.resumes_fetches = !client->skip.is_on;
    generic_wake_at(client, client_now(client));
}

const DriverFastForward GENERIC_FAST_FORWARD = {.can_begin_skip = can_begin_skip,
                                                .can_go_on_skipping = can_go_on_skipping,
                                                .skip_changed = skip_changed,
                                                .quiet_until = quiet_until,
                                                .sums_until = sums_until,
                                                .send_commits = commits_send_bulk,
                                                .give_back = delivery_give_back};
